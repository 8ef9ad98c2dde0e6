package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aiserve/assistant/code/index"
)

// rustCrates is Rust's module system.
type rustCrates struct {
	baseModules
	crates map[string]string // the root file of each library in the repository, read on first use
}

func (c *rustCrates) locate(from, target string) *module {
	return fileModule(c.moduleFile(from, target))
}

// member finds an item of a module. A file outside the workspace is not read, so its submodules
// are found by their files instead of by its mod lines.
func (c *rustCrates) member(m *module, name string) []value {
	if c.moduleInWorkspace(m) {
		found := c.baseModules.member(m, name)
		if len(found) == 0 && crateRoot(m.file) { // #[macro_export] puts a macro there
			return c.macro(m.importer, name)
		}
		return found
	}
	return moduleValue(c.locate(m.file, name), m.importer)
}

func (c *rustCrates) moduleName(file string) string { return c.stemOrFolder(file, "mod") }

// moduleFile follows a path such as "crate", "super/super" or "self/name" from a file. A path that
// starts with "./" is the name of a file, as #[path] gives it.
func (c *rustCrates) moduleFile(file, target string) string {
	if strings.HasPrefix(target, "./") {
		return c.firstFile(path.Join(path.Dir(file), target), "")
	}
	for rest := target; rest != ""; {
		step, next, _ := strings.Cut(rest, "/")
		switch {
		case file == "" || step == "self":
		case step == "crate":
			for !crateRoot(file) && file != "" {
				file = c.parentFile(file)
			}
		case step == "super":
			file = c.parentFile(file)
		default:
			return c.firstFile(path.Join(rustFolder(file), rest), ".rs", "/mod.rs")
		}
		rest = next
	}
	return file
}

func crateRoot(file string) bool {
	base, dir := path.Base(file), path.Base(path.Dir(file))
	return base == "lib.rs" || base == "main.rs" || base != "mod.rs" && (dir == "bin" || dir == "examples" || dir == "benches")
}

// rustFolder is where the modules that a file declares live.
func rustFolder(file string) string {
	if crateRoot(file) || path.Base(file) == "mod.rs" || path.Base(path.Dir(file)) == "tests" {
		return path.Dir(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

func (c *rustCrates) parentFile(file string) string {
	dir := path.Dir(file)
	if path.Base(file) == "mod.rs" {
		dir = path.Dir(dir)
	}
	if parent := c.firstFile(dir, "/lib.rs", "/main.rs", "/mod.rs", ".rs"); parent != file {
		return parent
	}
	return ""
}

// global finds a library of the same repository by the name in its Cargo.toml, or else a macro.
func (c *rustCrates) global(source *index.Source, name string) []value {
	if c.crates == nil {
		c.crates = map[string]string{}
		for _, manifest := range c.manifests("Cargo.toml") {
			var cargo struct{ Package struct{ Name string } }
			if toml.Unmarshal([]byte(c.read(manifest)), &cargo) == nil {
				c.crates[strings.ReplaceAll(cargo.Package.Name, "-", "_")] = path.Join(path.Dir(manifest), "src", "lib.rs")
			}
		}
	}
	if file, ok := c.crates[name]; ok {
		return moduleValue(fileModule(file), source)
	}
	if file := c.installedCrate(source, name); file != "" {
		return moduleValue(fileModule(file), source)
	}
	return c.macro(source, name)
}

// macro finds the nearest macro of a name. #[macro_use] makes one visible with no import.
func (c *rustCrates) macro(from *index.Source, name string) []value {
	const keyword = "macro_rules"
	r := c.resolver
	files := slices.DeleteFunc(index.Mentioning(c.files.Files(), keyword, name), func(f *index.File) bool {
		return f.Language != from.Language || !strings.Contains(c.read(c.absPath(f.Path)), keyword+"! "+name+" ")
	})
	return r.findInFiles(c.prefer(files, from), func(source *index.Source) (found []value) {
		for _, symbol := range source.Named(name) {
			if symbol.Macro {
				found = append(found, value{Declaration: Declaration{source, symbol}})
			}
		}
		return found
	})
}
