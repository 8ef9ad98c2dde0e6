package resolve

import (
	"path"
	"strings"
)

// pythonPackages is Python's module system.
type pythonPackages struct{ baseModules }

// member finds a name in the module's file, or else a submodule of its package.
func (p pythonPackages) member(m *module, name string) []value {
	if found := p.baseModules.member(m, name); len(found) > 0 || m.folder == "" {
		return found
	}
	return moduleValue(p.moduleAt(path.Join(m.folder, name)), m.importer)
}

func (p pythonPackages) moduleName(file string) string { return p.stemOrFolder(file, "__init__") }

func (p pythonPackages) locate(from, target string) *module {
	name := strings.TrimLeft(target, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(target) - len(name); dots > 0 {
		return p.moduleAt(path.Join(path.Dir(from), strings.Repeat("../", dots-1), relative))
	}
	top, _, _ := strings.Cut(relative, "/")
	for dir := range ancestors(from) {
		if !p.inWorkspace(dir) {
			break
		}
		// A package's own modules are not on the search path, but many projects have a stray __init__.py at their top.
		if p.isPackage(dir) && (dir != p.root || top == path.Base(dir) || p.isPackage(path.Dir(dir))) {
			continue
		}
		for _, base := range []string{dir, path.Join(dir, "src"), path.Join(dir, "lib")} {
			if found := p.moduleAt(path.Join(base, relative)); found != nil {
				return found
			}
		}
	}
	// Try the other projects in the same repository.
	for _, marker := range p.withSuffix(top + "/__init__.py") {
		if base := path.Dir(path.Dir(marker)); !p.isPackage(base) && !p.isTest(marker) {
			return p.moduleAt(path.Join(base, relative))
		}
	}
	// Try the package that contains the root, or is the root. A root that is not a package does not
	// count, since it may only be named after a library that it uses.
	for dir := range ancestors(p.root) {
		if own := path.Join(dir, top); p.isFolder(own) && !p.isPackage(dir) && (own != p.root || p.isPackage(own)) {
			return p.moduleAt(path.Join(dir, relative))
		}
	}
	return nil
}

func (p pythonPackages) isPackage(dir string) bool { return p.isFile(path.Join(dir, "__init__.py")) }

// moduleAt returns the package or the module at a path that has no extension, or nil.
func (p pythonPackages) moduleAt(base string) *module {
	if file := p.firstFile(base, "/__init__.py", "/__init__.pyi"); file != "" {
		return &module{file: file, folder: base}
	}
	if file := p.firstFile(base, ".py", ".pyi"); file != "" {
		return &module{file: file}
	}
	if p.isFolder(base) {
		return &module{folder: base}
	}
	return nil
}
