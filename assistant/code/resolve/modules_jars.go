package resolve

import (
	"path"

	"aiserve/assistant/code/index"
)

// javaPackage lists the folders of a package in the source jars that from may use.
func (n namespaces) javaPackage(namespace string, from *index.Source) []string {
	libraries := n.files.Libraries()
	if libraries == nil || from.Language.Name != "java" && from.Language.Name != "kotlin" {
		return nil
	}
	folders := libraries.JavaPackage(n.resolver.dependent(n.absPath(from.Path)), namespace)
	if len(folders) == 0 && n.resolver.standard {
		return libraries.JavaStandardPackage(namespace)
	}
	return folders
}

// inSourceJars finds a class in a library, where it has a file of its own name.
func (n namespaces) inSourceJars(namespace, name string, from *index.Source) []value {
	for _, folder := range n.javaPackage(namespace, from) {
		file := n.firstFile(n.absPath(path.Join(folder, name)), ".java", ".kt")
		if source := n.source(file); source != nil {
			return n.resolver.topLevel(source, name)
		}
	}
	return nil
}

func (n namespaces) extent(m *module) string {
	if folders := n.javaPackage(m.namespace, m.importer); len(folders) > 0 {
		return n.absPath(folders[0])
	}
	return ""
}
