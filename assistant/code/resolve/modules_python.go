package resolve

import (
	"path"
	"strings"
)

// pythonPackages is Python's module system.
type pythonPackages struct{ baseModules }

// member finds a name in the module's file, or else a submodule of its package.
func (p pythonPackages) member(m *module, name string) []value {
	found := p.baseModules.member(m, name)
	if len(found) == 0 && m.folder != "" {
		found = moduleValue(p.moduleAt(path.Join(m.folder, name)), m.importer)
	}
	if len(found) == 0 && m.fallback != nil {
		m.fallback.importer = m.importer
		return p.member(m.fallback, name)
	}
	return found
}

func (p pythonPackages) moduleName(file string) string { return p.stemOrFolder(file, "__init__") }

func (p pythonPackages) locate(from, target string) *module {
	name := strings.TrimLeft(target, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(target) - len(name); dots > 0 {
		return p.moduleAt(path.Join(path.Dir(from), strings.Repeat("../", dots-1), relative))
	}
	var own *module
	if !p.inLibrary(from) {
		own = p.ownModule(from, relative)
	}
	// As in Python, a folder with no __init__.py gives way to an installed package of its name.
	if own == nil || own.file == "" {
		if installed := p.installedModule(from, relative); installed != nil && (own == nil || installed.file != "") {
			return installed
		}
	}
	return own
}

// installedModule finds a module in a library, or returns nil. A package of stubs comes before the code that it describes.
func (p pythonPackages) installedModule(from, relative string) *module {
	libraries := p.files.Libraries()
	if libraries == nil {
		return nil
	}
	top, rest, _ := strings.Cut(relative, "/")
	if p.resolver.standard {
		if standard := libraries.PythonStandard(); standard != "" && p.moduleAt(p.absPath(path.Join(standard, top))) != nil {
			return p.moduleAt(p.absPath(path.Join(standard, relative)))
		}
	} else if top == "typing_extensions" { // it only lends newer names of the standard library
		return nil
	}
	for dir := range libraries.PythonPath(p.resolver.dependent(from)) {
		code := p.moduleAt(p.absPath(path.Join(dir, relative)))
		if stubs := p.moduleAt(p.absPath(path.Join(dir, top+"-stubs", rest))); stubs != nil {
			stubs.fallback = code
			return stubs
		}
		if code != nil {
			return code
		}
	}
	return nil
}

// ownModule finds a module in the workspace, or returns nil.
func (p pythonPackages) ownModule(from, relative string) *module {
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

// moduleAt returns the package or the module at a path that has no extension, or nil. A .pyi
// file beside the code declares the names that the code makes only when it runs.
func (p pythonPackages) moduleAt(base string) *module {
	if file := p.firstFile(base, "/__init__.py", "/__init__.pyi"); file != "" {
		return &module{file: file, folder: base, fallback: fileModule(p.firstFile(file, "i"))}
	}
	if file := p.firstFile(base, ".py", ".pyi"); file != "" {
		return &module{file: file, fallback: fileModule(p.firstFile(file, "i"))}
	}
	if p.isFolder(base) {
		return &module{folder: base}
	}
	return nil
}
