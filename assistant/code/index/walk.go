package index

import (
	"iter"
	"slices"

	"aiserve/assistant/workspace"
)

// Walk yields the user's own files under a folder, a level at a time. exhausted is asked before each folder.
func Walk(view *workspace.View, top string, exhausted func() bool) iter.Seq[[]workspace.Entry] {
	top, err := view.Resolve(top, true)
	return workspace.Descend(top, func(dir string) (files []workspace.Entry, folders []string) {
		if err != nil || exhausted() {
			return nil, nil
		}
		entries, _ := view.Entries(dir) // an unreadable folder is an empty one
		entries = usersOwn(dir, entries)
		for _, entry := range entries {
			if entry.IsDir() {
				folders = append(folders, entry.Path)
			}
		}
		return slices.DeleteFunc(entries, workspace.Entry.IsDir), folders
	})
}

// usersOwn keeps a folder's readable entries, without what tools have put there.
func usersOwn(dir string, entries []workspace.Entry) []workspace.Entry {
	entries = slices.DeleteFunc(entries, func(entry workspace.Entry) bool {
		name := entry.Name()
		return !entry.Readable() || entry.IsDir() && (name == "node_modules" || name == "__pycache__" || name[0] == '.' && name != ".github" && name != ".ci")
	})
	if dir != "." && slices.ContainsFunc(entries, func(e workspace.Entry) bool { return e.Name() == "pyvenv.cfg" || e.Name() == "CACHEDIR.TAG" }) {
		return nil
	}
	return entries
}
