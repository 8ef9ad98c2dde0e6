package resolve

import (
	"slices"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// namespaces is the module system of the languages in which a file declares its own namespace,
// wherever the file lies.
type namespaces struct{ baseModules }

func (namespaces) locate(_, target string) *module { return &module{namespace: target} }

func (n namespaces) member(m *module, name string) []value {
	return n.inNamespace(m.namespace, name, m.importer)
}

// sibling looks in source's own namespace, and then in each namespace around it.
func (n namespaces) sibling(source *index.Source, name string) []value {
	namespace := source.Namespace
	if len(source.Symbols) > 0 {
		namespace = source.NamespaceOf(source.Symbols[len(source.Symbols)-1])
	}
	for {
		if found := n.inNamespace(namespace, name, source); len(found) > 0 || namespace == "" || source.Language.Traits.FlatNamespaces {
			return found
		}
		namespace = namespace[:max(0, strings.LastIndexByte(namespace, '.'))]
	}
}

// inNamespace finds a name among the files that declare themselves in a namespace.
func (n namespaces) inNamespace(namespace, name string, from *index.Source) []value {
	if found := n.inOwnFiles(namespace, name, from); len(found) > 0 || namespace == from.Namespace && !n.files.InLibrary(from.Path) {
		return found
	}
	return n.inSourceJars(namespace, name, from)
}

func (n namespaces) inOwnFiles(namespace, name string, from *index.Source) []value {
	r := n.resolver
	files := r.filesInReach(extractors.Workspace, from)
	if namespace != "" {
		files = index.Mentioning(files, strings.Split(namespace, ".")...)
	}
	ranked, likely := index.Declaring(files, from.Language, name)
	// A file that is named after the class is tried first, even if the scan saw no declaration in it.
	named := slices.DeleteFunc(slices.Clone(ranked[likely:]), func(f *index.File) bool { return fileStem(f.Path) != name })
	return r.findInFiles(r.moduleFirst(append(named, n.prefer(ranked[:likely], from)...), name), func(source *index.Source) []value {
		return slices.DeleteFunc(r.topLevel(source, name), func(v value) bool {
			return v.Symbol == nil || v.Kind == extractors.Namespace || source.NamespaceOf(v.Symbol) != namespace
		})
	})
}
