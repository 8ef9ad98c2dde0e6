package resolve

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// dependent returns the workspace's file whose manifests choose the libraries that from imports.
// For a library's own imports, that is the file that the question is about.
func (r *Resolver) dependent(from string) string {
	if r.inLibrary(from) && r.origin != nil {
		return r.origin.Path
	}
	name, _ := r.workspacePath(from)
	return name
}

// fromLibrary reports whether an import starts in a library. It parses nothing to find out.
func (r *Resolver) fromLibrary(source *index.Source, item extractors.Import) bool {
	start := item.Target
	for start != nil && start.Op == extractors.Member {
		start = start.X
	}
	if start == nil || start.Op != extractors.Module {
		return false
	}
	return slices.ContainsFunc(r.module(source, start.Name), func(v value) bool {
		return v.module != nil && r.inLibrary(cmp.Or(v.module.file, v.module.folder))
	})
}

// libraryFiles lists the files in a library that are likely to add members to a type that source
// declares: those beside it, and those of the module that it heads.
func (r *Resolver) libraryFiles(source *index.Source) []*index.File {
	return slices.Concat(r.files.Folder(path.Dir(source.Path)), r.files.Folder(strings.TrimSuffix(source.Path, path.Ext(source.Path))))
}

// InLibraries returns the declarations of a name in the libraries, the standard library among
// them. The name starts with an import path, as in "net/http.Server", or with a name that the
// workspace uses, as in "Command.Execute".
func InLibraries(files *index.Snapshot, qualified string) []Declaration {
	r := askingResolver(files)
	if r == nil {
		return nil
	}
	if found := r.follow(qualified, files.InLibrary); len(found) > 0 {
		return found
	}
	return r.inUnusedPackages(qualified)
}

// AsUsed follows a name such as "z.object" from what its first part means where the workspace uses that.
func (r *Resolver) AsUsed(qualified string) []Declaration {
	return r.follow(qualified, func(string) bool { return true })
}

// inUnusedPackages finds a name such as "z.object" before any file imports z. It tries the
// dependencies in package.json whose names start with the first part.
func (r *Resolver) inUnusedPackages(qualified string) []Declaration {
	export, _, _ := strings.Cut(qualified, ".")
	manifest, _ := r.files.Read("package.json") // with none, there are no dependencies
	for _, name := range gjson.Get(manifest, "[dependencies.@keys,devDependencies.@keys].@flatten").Array() {
		if export != "" && strings.HasPrefix(path.Base(name.Str), strings.ToLower(export)) {
			if found := r.follow(name.Str+"."+qualified, r.files.InLibrary); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// InDependencies is InLibraries for a name that may mean nothing. It passes over the standard
// library, and takes no more time than any question has for libraries.
func InDependencies(files *index.Snapshot, qualified string) []Declaration {
	return New(files).follow(qualified, files.InLibrary)
}

// follow finds the declarations of a qualified name in the files that are wanted.
func (r *Resolver) follow(qualified string, wanted func(path string) bool) []Declaration {
	var found referenceSet
	add := func(values []value) bool {
		found.add(slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.Symbol == nil || !wanted(v.Source.Path) }))
		return len(found.list) > 0
	}
	parts := strings.Split(strings.ReplaceAll(qualified, "::", "."), ".")
	for start := range r.asUsed(parts[0]) {
		if add(r.membersAlong(start, parts[1:])) {
			break
		}
	}
	for length := len(parts) - 1; length > 0 && len(found.list) == 0; length-- {
		for _, start := range r.asImported(strings.Join(parts[:length], ".")) {
			add(r.membersAlong(single(start), parts[length:]))
		}
	}
	declarations := make([]Declaration, len(found.list))
	for i, reference := range found.list {
		declarations[i] = reference.Declaration
	}
	return declarations
}

// LibraryPath returns the folder, or else the file, of the library that an import path names. It may return "".
func LibraryPath(files *index.Snapshot, importPath string) string {
	r := askingResolver(files)
	if r == nil {
		return ""
	}
	for _, v := range r.asImported(importPath) {
		at := r.modulesOf(v.module.importer.Language).extent(v.module)
		if name, _ := r.workspacePath(at); r.inLibrary(at) {
			return name
		}
	}
	return ""
}

// askingResolver returns a resolver for a caller that has asked for a library, or nil if libraries are off.
func askingResolver(files *index.Snapshot) *Resolver {
	if files.Libraries() == nil {
		return nil
	}
	files.CatchUp()
	files.WaitForLibraries()
	r := New(files)
	r.standard = true
	return r
}

// membersAlong follows names from a module, a type or a value.
func (r *Resolver) membersAlong(values []value, names []string) []value {
	for _, name := range names {
		values = flatMap(flatMap(values, r.typeOf), func(v value) []value { return r.member(v, name, nil) })
	}
	return values
}

// asUsed yields what a name means at its first uses in the workspace.
func (r *Resolver) asUsed(name string) iter.Seq[[]value] {
	const usesPerFile = 3
	return func(yield func([]value) bool) {
		files := slices.DeleteFunc(index.Mentioning(r.files.Files(), name), func(f *index.File) bool { return f.Language == nil })
		for source := range r.sources(files) {
			r.origin = source
			if !yield(r.namedImport(source, name, extractors.Outwards)) {
				return
			}
			tried := 0
			for at := range Occurrences(source.Text, name) {
				for _, use := range source.Analyze(at).Uses {
					if use.End == at.End && use.Contains(at) && !yield(r.eval(use.Expr, r.scopeOf(Declaration{source, source.Enclosing(at)}))) {
						return
					}
				}
				tried++
				if tried == usesPerFile {
					break
				}
			}
		}
	}
}

// asImported returns the modules that an import path would lead to, in each language of the workspace.
func (r *Resolver) asImported(importPath string) (modules []value) {
	if importPath == "" || strings.HasPrefix(importPath, ".") || path.IsAbs(importPath) {
		return nil
	}
	for _, source := range r.importers(importPath) {
		r.origin = source
		// Some languages write a library's name as any other name, and not as a path.
		names := strings.Split(strings.ReplaceAll(importPath, "-", "_"), ".")
		candidates := slices.Concat(r.module(source, importPath), r.membersAlong(r.global(source, names[0]), names[1:]))
		modules = append(modules, slices.DeleteFunc(candidates, func(v value) bool { return v.category != imported })...)
	}
	return modules
}

// importers picks a file in each language from which to follow an import path. One that mentions
// the path is best, since a workspace may hold projects with different libraries.
func (r *Resolver) importers(importPath string) (sources []*index.Source) {
	all := r.files.Files()
	for _, file := range slices.Concat(index.Mentioning(all, path.Base(importPath)), all) {
		if file.Language != nil && !slices.ContainsFunc(sources, func(s *index.Source) bool { return s.Language.Related(file.Language) }) {
			sources = append(sources, &index.Source{Path: file.Path, File: &extractors.File{Language: file.Language}})
		}
	}
	return sources
}
