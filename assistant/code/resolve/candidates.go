package resolve

import (
	"iter"
	"path"
	"slices"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// maxCandidates is how many files are parsed in search of one name.
const maxCandidates = 24

// filesInReach lists the current files within reach of from.
func (r *Resolver) filesInReach(reach extractors.Reach, from *index.Source) []*index.File {
	if reach == extractors.OwnFolder {
		return r.files.Folder(path.Dir(from.Path))
	}
	r.files.CatchUp()
	return r.files.Files()
}

// preferred returns the files that from may use, the likeliest first.
func (r *Resolver) preferred(files []*index.File, from *index.Source) []*index.File {
	return r.modulesOf(from.Language).prefer(files, from)
}

// declarers picks the files that may declare a name which from uses, the likeliest first.
func (r *Resolver) declarers(files []*index.File, from *index.Source, name string) []*index.File {
	ranked, likely := index.Declaring(files, from.Language, name)
	if system, ok := r.modulesOf(from.Language).(visibility); ok {
		return system.visibleFirst(ranked, likely, from)
	}
	return r.preferred(ranked[:likely], from)
}

// visibility is a module system that knows, with no parsing, which files a file sees.
type visibility interface {
	// visibleFirst orders files, of which the first few are likely to declare a name. It drops
	// those that are neither likely nor visible.
	visibleFirst(files []*index.File, likely int, from *index.Source) []*index.File
}

// moduleFirst moves the files whose module has this name to the front, and returns files.
func (r *Resolver) moduleFirst(files []*index.File, name string) []*index.File {
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return btoi(r.moduleName(b.Language, b.Path) == name) - btoi(r.moduleName(a.Language, a.Path) == name)
	})
	return files
}

// sources outlines the first maxCandidates files, one at a time.
func (r *Resolver) sources(files []*index.File) iter.Seq[*index.Source] {
	return func(yield func(*index.Source) bool) {
		for _, file := range files[:min(len(files), maxCandidates)] {
			if source := r.files.Source(file.Path); source != nil && !yield(source) {
				return
			}
		}
	}
}

// findInFiles parses files in order, until find succeeds in one that is part of the build.
// Failing that, it returns what it found in a file outside the build.
func (r *Resolver) findInFiles(files []*index.File, find func(*index.Source) []value) (fallback []value) {
	for source := range r.sources(files) {
		found := find(source)
		if len(found) > 0 && r.modulesOf(source.Language).inBuild(source) {
			return found
		} else if fallback == nil {
			fallback = found
		}
	}
	return fallback
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
