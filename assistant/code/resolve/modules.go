package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// module is what an import path leads to: a file, a folder or a namespace.
type module struct {
	file, folder string // paths in the tree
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
	from := r.pathOf(source.Path)
	switch source.Language.Modules {
	case extractors.GoModules:
		found.folder = r.goPackage(from, target)
	case extractors.PythonPackages:
		found = r.pythonModule(from, target)
	case extractors.NodeModules:
		found.file = r.nodeModule(from, target)
	case extractors.RustCrates:
		found.file = r.rustModule(from, target)
	case extractors.Namespaces:
		found.namespace = target
	case extractors.FilePaths:
		found.file = r.includedFile(from, target)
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
		dir, _ := r.nameOf(m.folder)
		return r.inFolder(dir, name, m.importer)
	case extractors.Namespaces:
		if found = r.inNamespace(m.namespace, name, m.importer); len(found) == 0 && from != nil {
			return only(value{form: foreign, named: true})
		}
		return found
	}
	if source := r.source(m.file); source != nil {
		if found = r.exported(source, name); len(found) == 0 && name != extractors.Default {
			own := each(r.exported(source, extractors.Default), r.typeOf)
			found = each(own, func(v value) []value { return r.members(v, name) })
		}
	}
	if len(found) > 0 {
		return found
	}
	var inner module
	outside := !r.holds(cmp.Or(m.file, m.folder))
	if m.folder != "" {
		inner = r.pythonAt(path.Join(m.folder, name))
	} else if outside && m.importer.Language.Modules == extractors.RustCrates {
		inner.file = r.rustModule(m.file, name) // its mod lines are not read, so the files speak for them
	}
	if inner != (module{}) || outside && from != nil {
		return moduleValue(inner, m.importer)
	}
	return nil
}

// nearestWithSuffix finds, among all files whose path ends in suffix, the nearest to from.
func (t tree) nearestWithSuffix(from, suffix string) string {
	paths := t.withSuffix(suffix)
	if len(paths) == 0 {
		return ""
	}
	return slices.MinFunc(paths, func(a, b string) int { return cmp.Or(index.Distance(a, from)-index.Distance(b, from), len(a)-len(b)) })
}

// includedFile resolves #include, require and source: beside the file, else anywhere in the
// workspace, else by a path that starts above the root.
func (t tree) includedFile(from, target string) string {
	if i := strings.LastIndexAny(target, "$)}"); i >= 0 { // "$(dirname "$0")/lib.sh"
		_, target, _ = strings.Cut(target[i:], "/")
	}
	endings := []string{"", path.Ext(from), "/init" + path.Ext(from)}
	if found := t.firstFile(path.Join(path.Dir(from), target), endings...); found != "" && found != from {
		return found
	}
	for _, ending := range endings {
		if found := t.nearestWithSuffix(from, strings.TrimLeft(path.Clean(target), "./")+ending); found != "" && found != from {
			return found
		}
	}
	for dir := range upwards(t.root) {
		if base := path.Join(dir, target); t.holds(base) {
			if found := t.firstFile(base, endings...); found != "" && found != from {
				return found
			}
		}
	}
	return ""
}
