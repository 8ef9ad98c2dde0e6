package resolve

import (
	"path"
	"strings"
)

func (t tree) pythonModule(from, target string) module {
	name := strings.TrimLeft(target, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(target) - len(name); dots > 0 {
		return t.pythonAt(path.Join(path.Dir(from), strings.Repeat("../", dots-1), relative))
	}
	top, _, _ := strings.Cut(relative, "/")
	for dir := range upwards(from) {
		if !t.holds(dir) {
			break
		}
		// A package's own modules are not on the search path, but many projects have a stray __init__.py at their top.
		if t.isPackage(dir) && (dir != t.root || top == path.Base(dir) || t.isPackage(path.Dir(dir))) {
			continue
		}
		for _, base := range []string{dir, path.Join(dir, "src"), path.Join(dir, "lib")} {
			if found := t.pythonAt(path.Join(base, relative)); found != (module{}) {
				return found
			}
		}
	}
	// Another project in the same repository.
	for _, marker := range t.withSuffix(top + "/__init__.py") {
		if base := path.Dir(path.Dir(marker)); !t.isPackage(base) && !t.isTest(marker) {
			return t.pythonAt(path.Join(base, relative))
		}
	}
	// The package that the root is, or lies in. A plain folder may well be named after a library that it uses.
	for dir := range upwards(t.root) {
		if own := path.Join(dir, top); t.isFolder(own) && !t.isPackage(dir) && (own != t.root || t.isPackage(own)) {
			return t.pythonAt(path.Join(dir, relative))
		}
	}
	return module{}
}

func (t tree) isPackage(dir string) bool { return t.isFile(path.Join(dir, "__init__.py")) }

func (t tree) pythonAt(base string) module {
	if file := t.firstFile(base, "/__init__.py", "/__init__.pyi"); file != "" {
		return module{file: file, folder: base}
	}
	if file := t.firstFile(base, ".py", ".pyi"); file != "" {
		return module{file: file}
	}
	if t.isFolder(base) {
		return module{folder: base}
	}
	return module{}
}
