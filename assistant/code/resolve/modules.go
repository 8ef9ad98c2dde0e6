package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// moduleSystem is how a language finds code in other files. Each implementation has a file of its
// own, embeds baseModules, and overrides the methods in which its language differs.
type moduleSystem interface {
	// locate resolves an import path that is written in the file at the absolute path from.
	// It returns nil if the path leads to nothing that the resolver can see.
	locate(from, target string) *module
	// member finds what a module offers under a name.
	member(m *module, name string) []value
	// extent is the absolute path of the folder, or else the file, that holds all of a module.
	extent(m *module) string
	// moduleName is the name by which other files import the file at this workspace path.
	moduleName(file string) string

	// sibling finds a name that source sees with no import, because it is in the same package.
	sibling(source *index.Source, name string) []value
	// global finds a name that no declaration, sibling or named import explains.
	global(source *index.Source, name string) []value

	// merged finds a member that another file adds to a type by declaring that type again.
	merged(t value, name string) []value

	// prefer returns the files that from may use, the likeliest first.
	prefer(files []*index.File, from *index.Source) []*index.File
	// inBuild reports whether source is built together with the file that the question is about.
	inBuild(source *index.Source) bool
	// possibleUsers lists the files that may use target from outside its folder.
	possibleUsers(target Declaration) []*index.File
}

func newModuleSystems(r *Resolver) map[extractors.Modules]moduleSystem {
	base := baseModules{tree: r.tree, resolver: r}
	return map[extractors.Modules]moduleSystem{
		extractors.FilePaths:      filePaths{base},
		extractors.GoModules:      newGoModules(base),
		extractors.PythonPackages: pythonPackages{base},
		extractors.NodeModules:    &nodeModules{baseModules: base, inBlocks: map[blockKey]memo{}},
		extractors.RustCrates:     &rustCrates{baseModules: base},
		extractors.Includes:       newIncludes(base),
		extractors.Namespaces:     namespaces{base},
	}
}

// modulesOf returns a language's module system. A file in no known language is found by its path.
func (r *Resolver) modulesOf(language *extractors.Language) moduleSystem {
	if language == nil {
		return r.systems[extractors.FilePaths]
	}
	return r.systems[language.Modules]
}

// module is what an import path leads to: a file, a folder or a namespace.
type module struct {
	file, folder string // absolute paths
	namespace    string
	importer     *index.Source
	fallback     *module // has what this module lacks, as a library has what its stubs leave out
}

// fileModule returns the module that is this file, or nil for "".
func fileModule(file string) *module {
	if file == "" {
		return nil
	}
	return &module{file: file}
}

// module resolves an import path as written in source.
func (r *Resolver) module(source *index.Source, target string) []value {
	key := lookupKey{source: source, name: target}
	if known, ok := r.modules[key]; ok {
		return known
	}
	found := moduleValue(r.modulesOf(source.Language).locate(r.absPath(source.Path), target), source)
	if found == nil {
		found = single(value{category: external, isType: true})
	}
	r.modules[key] = found
	return found
}

// moduleValue is a module as importer sees it. A nil module gives no value.
func moduleValue(m *module, importer *index.Source) []value {
	if m == nil {
		return nil
	}
	m.importer = importer
	return single(value{category: imported, module: m})
}

// moduleMember finds what a module offers under a name. from is where the name is written, or nil.
func (r *Resolver) moduleMember(m *module, name string, from *scope) []value {
	found := r.modulesOf(m.importer.Language).member(m, name)
	if len(found) == 0 && from != nil && !r.moduleInWorkspace(m) {
		return single(value{category: external, isType: true, typeName: name})
	}
	return found
}

// moduleInWorkspace reports whether all of a module is in the workspace. A namespace never is, because a
// library may add to it.
func (t tree) moduleInWorkspace(m *module) bool { return t.inWorkspace(cmp.Or(m.file, m.folder)) }

// moduleName is the name by which other files import the file at this workspace path.
func (r *Resolver) moduleName(language *extractors.Language, file string) string {
	return r.modulesOf(language).moduleName(file)
}

// baseModules has the behaviour that most module systems share: a module is a file, and a file
// sees only what it imports.
type baseModules struct {
	tree
	resolver *Resolver
}

// member finds an export of the module's file, or else a member of its default export.
func (b baseModules) member(m *module, name string) []value {
	r, source := b.resolver, b.source(m.file)
	if source == nil {
		return nil
	}
	if found := r.exported(source, name); len(found) > 0 || name == extractors.Default {
		return found
	}
	defaults := flatMap(r.exported(source, extractors.Default), r.typeOf)
	return flatMap(defaults, func(v value) []value { return r.members(v, name) })
}

func (baseModules) extent(m *module) string { return cmp.Or(m.folder, m.file) }

func (baseModules) moduleName(file string) string { return fileStem(file) }

func (baseModules) sibling(*index.Source, string) []value { return nil }

func (baseModules) global(*index.Source, string) []value { return nil }

func (baseModules) merged(value, string) []value { return nil }

// prefer puts tests last, and otherwise the nearest file first.
func (baseModules) prefer(files []*index.File, from *index.Source) []*index.File {
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return cmp.Or(btoi(index.IsTest(a.Path))-btoi(index.IsTest(b.Path)), index.Distance(a.Path, from.Path)-index.Distance(b.Path, from.Path))
	})
	return files
}

func (baseModules) inBuild(*index.Source) bool { return true }

// possibleUsers lists the files that mention target. If there are many, a file must also mention
// target's holder or its module.
func (b baseModules) possibleUsers(target Declaration) []*index.File {
	const many = 40
	files := index.Mentioning(b.files.Files(), target.Name)
	if len(files) <= many {
		return files
	}
	return index.Mentioning(files, cmp.Or(target.Holder(), b.resolver.moduleName(target.Source.Language, target.Source.Path)))
}

// stemOrFolder is a file's stem, or its folder's name if the file is the folder's entry point.
func (t tree) stemOrFolder(file, entryStem string) string {
	if stem := fileStem(file); stem != entryStem {
		return stem
	}
	return t.folderName(file)
}

// folderName is the name of the folder that holds a file of the workspace, which may be the root.
func (t tree) folderName(file string) string { return path.Base(path.Dir(t.absPath(file))) }

// fileStem is a file's name up to its first dot.
func fileStem(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}
