package library

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const cargoManifestName = "Cargo.toml"

// Crate returns the root file of the crate that importer calls name, or "". origin is the
// workspace's file whose Cargo.lock gives the versions.
func (s *Set) Crate(importer, origin, name string) string {
	dir := s.crateFolder(importer)
	manifest := s.cargoManifest(dir)
	wanted, declared := manifest.dependencies[name]
	if !declared {
		return ""
	}
	if wanted.inherited {
		for above := range upwards(dir) {
			if shared, ok := s.cargoManifest(above).shared[name]; ok {
				wanted, dir = shared, above
				break
			}
		}
	}
	var top string
	if m := s.mounted(importer); wanted.path != "" && (m == nil || m.kind != store) {
		top = s.link(resolvePath(dir, wanted.path))
	} else {
		top = s.lockedCrate(s.cargoLock(s.folderOf(origin)).dependency(manifest.name, manifest.version, wanted.name))
	}
	if top == "" {
		return ""
	}
	return path.Join(top, cmp.Or(s.cargoManifest(s.crateFolder(top+"/"+cargoManifestName)).rootFile, "src/lib.rs"))
}

// RustStandard returns the folder that holds the crates std, core and alloc, or "". They come with
// rustup's component rust-src.
func (s *Set) RustStandard() string {
	const sources = "lib/rustlib/src/rust/library"
	found := glob(s.installation("rustc"), sources)
	for _, home := range s.toolFolders("RUSTUP_HOME", ".rustup") {
		var settings struct {
			Default string `toml:"default_toolchain"`
		}
		_ = toml.Unmarshal([]byte(s.readManifest(filepath.Join(home, "settings.toml"))), &settings) // with no default, any toolchain will do
		found = append(found, glob(home, "toolchains/"+settings.Default+"*/"+sources)...)
	}
	if len(found) == 0 {
		return ""
	}
	return s.add("rust", found[0], store)
}

func (s *Set) discoverCargo() {
	s.RustStandard()
	for _, dir := range s.projectFolders(cargoManifestName) {
		for _, locked := range s.cargoLock(dir).Package {
			s.lockedCrate(locked)
		}
		manifest := s.cargoManifest(dir)
		for _, each := range slices.Concat(slices.Collect(maps.Values(manifest.dependencies)), slices.Collect(maps.Values(manifest.shared))) {
			if each.path != "" {
				s.link(resolvePath(dir, each.path))
			}
		}
	}
}

// crateFolder is the folder on disk of the crate that holds a file, or "".
func (s *Set) crateFolder(file string) string {
	_, onDisk, err := s.spelled(file)
	if err != nil {
		return ""
	}
	return s.nearest(filepath.Dir(onDisk), cargoManifestName)
}

// lockedCrate mounts a crate that Cargo has unpacked, and returns its folder or "".
func (s *Set) lockedCrate(locked lockedPackage) string {
	name := locked.Name + "-" + locked.Version
	if locked.Source == "" || !isBaseName(name) {
		return ""
	}
	for _, home := range s.toolFolders("CARGO_HOME", ".cargo") {
		for _, registry := range memo(s, "registries", home, func() []string { return glob(home, "registry/src/*") }) {
			if dir := filepath.Join(registry, name); !strings.HasPrefix(locked.Source, "git+") && exists(dir) {
				return s.add(name, dir, store)
			}
		}
		if dir := s.gitCheckout(home, locked); dir != "" {
			return s.add(name, dir, store)
		}
	}
	return ""
}

// gitCheckout finds a crate near the top of the commit that Cargo has checked out for it.
func (s *Set) gitCheckout(home string, locked lockedPackage) string {
	const shortID = 7
	_, commit, _ := strings.Cut(locked.Source, "#")
	if len(commit) < shortID || !isBaseName(commit) {
		return ""
	}
	for _, depth := range []string{"", "*/", "*/*/"} {
		for _, manifest := range glob(home, "git/checkouts/*/"+commit[:shortID]+"*/"+depth+cargoManifestName) {
			if dir := filepath.Dir(manifest); s.cargoManifest(dir).name == locked.Name {
				return dir
			}
		}
	}
	return ""
}
