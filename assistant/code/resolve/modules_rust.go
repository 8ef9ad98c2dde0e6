package resolve

import (
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aiserve/assistant/code/index"
)

// rustModule follows a path such as "crate", "super/super" or "self/name" from a file.
func (r *Resolver) rustModule(file, target string) string {
	for step := range strings.SplitSeq(target, "/") {
		switch {
		case file == "" || step == "self":
		case step == "crate":
			for !crateRoot(file) && file != "" {
				file = r.rustParent(file)
			}
		case step == "super":
			file = r.rustParent(file)
		default:
			file = r.firstFile(path.Join(rustFolder(file), step), ".rs", "/mod.rs")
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

func (r *Resolver) rustParent(file string) string {
	dir := path.Dir(file)
	if path.Base(file) == "mod.rs" {
		dir = path.Dir(dir)
	}
	if parent := r.firstFile(dir, "/lib.rs", "/main.rs", "/mod.rs", ".rs"); parent != file {
		return parent
	}
	return ""
}

// crate finds a library of the same repository by the name in its Cargo.toml.
func (r *Resolver) crate(source *index.Source, name string) []value {
	if r.crates == nil {
		r.crates = map[string]string{}
		for _, manifest := range r.manifests("Cargo.toml") {
			var cargo struct{ Package struct{ Name string } }
			if toml.Unmarshal([]byte(r.read(manifest)), &cargo) == nil {
				r.crates[strings.ReplaceAll(cargo.Package.Name, "-", "_")] = path.Join(path.Dir(manifest), "src", "lib.rs")
			}
		}
	}
	if file, ok := r.crates[name]; ok {
		return moduleValue(module{file: file}, source)
	}
	return nil
}
