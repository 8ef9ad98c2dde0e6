package resolve

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// maxCandidates is how many files are parsed in search of one name.
const maxCandidates = 24

// within lists the files that a reach covers, as they are now.
func (r *Resolver) within(reach extractors.Reach, from *index.Source) []*index.File {
	if reach == extractors.OwnFolder {
		return r.files.Folder(path.Dir(from.Path))
	}
	r.files.CatchUp()
	return r.files.Files()
}

// preferred puts first the files that from is most likely built with.
func (r *Resolver) preferred(files []*index.File, from *index.Source) []*index.File {
	files = slices.Clone(files)
	if from.Language.Modules == extractors.GoModules {
		files = slices.DeleteFunc(files, func(f *index.File) bool {
			return strings.HasSuffix(f.Path, "_test.go") && (!strings.HasSuffix(from.Path, "_test.go") || path.Dir(f.Path) != path.Dir(from.Path))
		})
		slices.SortStableFunc(files, func(a, b *index.File) int {
			return btoi(r.built(b.Path, "")) - btoi(r.built(a.Path, ""))
		})
		return files
	}
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return cmp.Or(btoi(index.IsTest(a.Path))-btoi(index.IsTest(b.Path)), index.Distance(a.Path, from.Path)-index.Distance(b.Path, from.Path))
	})
	return files
}

func (r *Resolver) sources(files []*index.File) iter.Seq[*index.Source] {
	return func(yield func(*index.Source) bool) {
		for _, file := range files[:min(len(files), maxCandidates)] {
			if source := r.files.Source(file.Path); source != nil && !yield(source) {
				return
			}
		}
	}
}

// firstOf parses files in order, until find succeeds in one that is built for this platform.
func (r *Resolver) firstOf(files []*index.File, find func(*index.Source) []value) (fallback []value) {
	for source := range r.sources(files) {
		found := find(source)
		if len(found) > 0 && (source.Language.Modules != extractors.GoModules || r.built(source.Path, source.Text)) {
			return found
		} else if fallback == nil {
			fallback = found
		}
	}
	return fallback
}

// inFolder finds a top-level name in a package that is a folder.
func (r *Resolver) inFolder(dir, name string, from *index.Source) []value {
	if dir == path.Dir(from.Path) {
		return r.amongFiles(r.files.Folder(dir), name, from)
	}
	// Each candidate is read again, so only a name that is not found needs every file to be checked.
	if found := r.amongFiles(r.files.AsSwept(dir), name, from); len(found) > 0 {
		return found
	}
	return r.amongFiles(r.files.Importable(dir), name, from)
}

// amongFiles finds a top-level name in the files of one folder.
func (r *Resolver) amongFiles(files []*index.File, name string, from *index.Source) []value {
	ranked, _ := index.Declaring(files, from.Language, name)
	return r.firstOf(r.preferred(ranked, from), func(source *index.Source) []value {
		beside := path.Dir(source.Path) == path.Dir(from.Path)
		if beside && !strings.HasSuffix(from.Namespace, "_test") && source.Namespace != from.Namespace || !beside && source.Namespace == "main" {
			return nil
		}
		return r.topLevel(source, name)
	})
}

// inNamespace finds a name among the files that declare themselves in a namespace.
func (r *Resolver) inNamespace(namespace, name string, from *index.Source) []value {
	files := r.within(extractors.Workspace, from)
	if namespace != "" {
		files = index.Mentioning(files, strings.Split(namespace, ".")...)
	}
	ranked, likely := index.Declaring(files, from.Language, name)
	ranked = ranked[:likely]
	slices.SortStableFunc(ranked, func(a, b *index.File) int {
		return btoi(r.moduleName(b.Path) == name) - btoi(r.moduleName(a.Path) == name)
	})
	return r.firstOf(ranked, func(source *index.Source) []value {
		return slices.DeleteFunc(r.topLevel(source, name), func(v value) bool {
			return v.Symbol == nil || v.Kind == extractors.Namespace || source.NamespaceOf(v.Symbol) != namespace
		})
	})
}

// moduleName is the name by which other files import the one at this path.
func (t tree) moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" || name == "__init__" || name == "mod" || name == "init" || path.Ext(file) == ".go" {
		return path.Base(path.Dir(t.pathOf(file)))
	}
	return name
}
