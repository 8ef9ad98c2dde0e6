package history

import "aiserve/assistant/workspace"

// relocate replaces the absolute paths in an entry that has just been read.
func (s *Store) relocate(entry Entry) {
	if s.CurrentPath == nil {
		return
	}
	current := func(path string) string { return s.CurrentPath(path, entry.Head().At) }
	switch entry := entry.(type) {
	case *Question:
		entry.Root = current(entry.Root)
		for i, root := range entry.Roots {
			entry.Roots[i] = current(root)
		}
		if location := entry.Asked.Location; location != nil {
			location.URI = relocateURI(location.URI, current)
		}
	case *Local:
		entry.Root = current(entry.Root)
	case *Edit:
		entry.Root = current(entry.Root)
	case *Proposal:
		entry.Root = current(entry.Root)
	case *Diff:
		entry.Root = current(entry.Root)
	}
}

// relocateURI keeps the editor's spelling of a file that has not moved. That spelling may lead
// through a link, and roots are real paths, so the real path is tried too.
func relocateURI(uri string, current func(string) string) string {
	for _, resolve := range []func(string) string{workspace.PathOf, workspace.KeyOf} {
		path := resolve(uri)
		if moved := current(path); moved != path {
			return workspace.URIOf(moved)
		}
	}
	return uri
}
