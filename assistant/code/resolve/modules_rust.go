package resolve

import (
	"path"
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
		return c.baseModules.member(m, name)
	}
	return moduleValue(c.locate(m.file, name), m.importer)
}

func (c *rustCrates) moduleName(file string) string { return c.stemOrFolder(file, "mod") }

// moduleFile follows a path such as "crate", "super/super" or "self/name" from a file.
func (c *rustCrates) moduleFile(file, target string) string {
	for step := range strings.SplitSeq(target, "/") {
		switch {
		case file == "" || step == "self":
		case step == "crate":
			for !crateRoot(file) && file != "" {
				file = c.parentFile(file)
			}
		case step == "super":
			file = c.parentFile(file)
		default:
			file = c.firstFile(path.Join(rustFolder(file), step), ".rs", "/mod.rs")
		}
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

// global finds a library of the same repository by the name in its Cargo.toml.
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
	return nil
}
