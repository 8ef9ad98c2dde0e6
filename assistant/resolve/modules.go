package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/index"
	"aiserve/extractors"
)

// module is what an import path leads to: a file, a folder or a namespace.
type module struct {
	file, folder string
	namespace    string
	importer     *index.Source
}

// module resolves an import path as written in source.
func (r *Resolver) module(source *index.Source, target string) []value {
	key := lookup{source: source, name: target}
	if known, ok := r.modules[key]; ok {
		return known
	}
	var found module
	switch source.Language.Modules {
	case extractors.GoModules:
		found.folder = r.goPackage(source.Path, target)
	case extractors.PythonPackages:
		found = r.pythonModule(source.Path, target)
	case extractors.NodeModules:
		found.file = r.nodeModule(source.Path, target)
	case extractors.RustCrates:
		found.file = r.rustModule(source.Path, target)
	case extractors.Namespaces:
		found.namespace = target
	case extractors.FilePaths:
		found.file = r.includedFile(source, target)
	}
	r.modules[key] = moduleValue(found, source)
	return r.modules[key]
}

func moduleValue(found module, importer *index.Source) []value {
	if found == (module{}) && importer.Language.Modules != extractors.Namespaces {
		return only(value{form: foreign, named: true})
	}
	found.importer = importer
	return only(value{form: imported, module: &found})
}

// moduleMember finds what a module offers under a name. from is where the name is written, or nil.
func (r *Resolver) moduleMember(m *module, name string, from *scope) (found []value) {
	switch m.importer.Language.Modules {
	case extractors.GoModules:
		return r.inFolder(m.folder, name, m.importer)
	case extractors.Namespaces:
		if found = r.inNamespace(m.namespace, name, m.importer); len(found) == 0 && from != nil {
			return only(value{form: foreign, named: true})
		}
		return found
	}
	if source := r.files.Source(m.file); m.file != "" && source != nil {
		if found = r.exported(source, name); len(found) == 0 && name != extractors.Default {
			own := each(r.exported(source, extractors.Default), r.typeOf)
			found = each(own, func(v value) []value { return r.members(v, name) })
		}
	}
	if len(found) == 0 && m.folder != "" {
		if inner := r.pythonAt(path.Join(m.folder, name)); inner != (module{}) {
			return moduleValue(inner, m.importer)
		}
	}
	return found
}

// firstFile returns the first of names that exists, or "".
func (r *Resolver) firstFile(base string, endings ...string) string {
	for _, ending := range endings {
		if name := path.Clean(base + ending); r.files.IsFile(name) {
			return name
		}
	}
	return ""
}

// nearestWithSuffix finds, among all files whose path ends in suffix, the nearest to from.
func (r *Resolver) nearestWithSuffix(from, suffix string) string {
	names := r.files.WithSuffix(suffix)
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int { return cmp.Or(index.Distance(a, from)-index.Distance(b, from), len(a)-len(b)) })
}

// upwards yields the folders above a file, nearest first, down to ".".
func upwards(file string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for dir := path.Dir(file); yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// read returns a project file such as go.mod, or "".
func (r *Resolver) read(name string) string {
	text, known := r.manifest[name]
	if !known {
		text, _ = r.files.Read(name)
		r.manifest[name] = text
	}
	return text
}

// includedFile resolves #include, require and source: beside the file, else anywhere in the workspace.
func (r *Resolver) includedFile(source *index.Source, target string) string {
	if i := strings.LastIndexAny(target, "$)}"); i >= 0 { // "$(dirname "$0")/lib.sh"
		_, target, _ = strings.Cut(target[i:], "/")
	}
	extension := path.Ext(source.Path)
	endings := []string{"", extension, "/init" + extension}
	if found := r.firstFile(path.Join(path.Dir(source.Path), target), endings...); found != "" && found != source.Path {
		return found
	}
	for _, ending := range endings {
		if found := r.nearestWithSuffix(source.Path, strings.TrimLeft(path.Clean(target), "./")+ending); found != "" && found != source.Path {
			return found
		}
	}
	return ""
}

func (r *Resolver) pythonModule(from, target string) module {
	name := strings.TrimLeft(target, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(target) - len(name); dots > 0 {
		return r.pythonAt(path.Join(path.Dir(from), strings.Repeat("../", dots-1), relative))
	}
	top, rest, _ := strings.Cut(relative, "/")
	for dir := range upwards(from) {
		if r.files.IsFile(path.Join(dir, "__init__.py")) {
			if dir == "." && top == path.Base(r.files.Root) { // the root is the package itself
				return r.pythonAt(path.Join(".", rest))
			}
			if dir != "." {
				continue // a package's own modules are not on the search path
			}
		}
		for _, base := range []string{dir, path.Join(dir, "src"), path.Join(dir, "lib")} {
			if found := r.pythonAt(path.Join(base, relative)); found != (module{}) {
				return found
			}
		}
	}
	// Another project in the same repository.
	for _, marker := range r.files.WithSuffix(top + "/__init__.py") {
		if base := path.Dir(path.Dir(marker)); !r.files.IsFile(path.Join(base, "__init__.py")) && !index.IsTest(marker) {
			return r.pythonAt(path.Join(base, relative))
		}
	}
	return module{}
}

func (r *Resolver) pythonAt(base string) module {
	if file := r.firstFile(base, "/__init__.py", "/__init__.pyi"); file != "" {
		return module{file: file, folder: base}
	}
	if file := r.firstFile(base, ".py", ".pyi"); file != "" {
		return module{file: file}
	}
	if r.files.IsFolder(base) {
		return module{folder: base}
	}
	return module{}
}
