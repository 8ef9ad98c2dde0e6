package resolve

import (
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// InNamedDependency finds a bare name in a library that one of words names. The workspace must use
// the name somewhere and import the library there, so that words which are no library cost nothing.
func InNamedDependency(files *index.Snapshot, name string, words []string) []Declaration {
	const maxUsers = 3
	r := New(files)
	users := slices.DeleteFunc(slices.Clone(index.Mentioning(files.Files(), name)), func(f *index.File) bool { return f.Language == nil })
	for source := range r.sources(users[:min(len(users), maxUsers)]) {
		r.origin = source
		for _, item := range source.Imports {
			root := item.Target
			for root != nil && root.X != nil {
				root = root.X
			}
			if root == nil || root.Op != extractors.Module || !slices.Contains(words, strings.ToLower(path.Base(root.Name))) {
				continue
			}
			members := r.membersAlong(r.module(source, root.Name), []string{name})
			if found := declarationsOf(slices.DeleteFunc(slices.Clone(members), func(v value) bool { return v.Symbol == nil || !files.InLibrary(v.Source.Path) })); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}
