package library

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// cargoManifest is what finding crates needs from a Cargo.toml.
type cargoManifest struct {
	name, version string
	rootFile      string                     // "" for the usual one
	dependencies  map[string]cargoDependency // by the name that code uses
	shared        map[string]cargoDependency // what the members of its workspace may inherit
}

type cargoDependency struct {
	name      string // of the package
	path      string
	inherited bool
}

// dependencyTables holds entries that are each a version or a table.
type dependencyTables struct {
	Normal map[string]any `toml:"dependencies"`
	Dev    map[string]any `toml:"dev-dependencies"`
	Build  map[string]any `toml:"build-dependencies"`
}

var cargoManifests cache[cargoManifest]

// cargoManifest parses the Cargo.toml in dir. It is empty if there is none.
func (s *Set) cargoManifest(dir string) cargoManifest {
	if dir == "" {
		return cargoManifest{}
	}
	text := s.readManifest(filepath.Join(dir, cargoManifestName))
	return cargoManifests.get(text, func() cargoManifest {
		var file struct {
			dependencyTables
			Package struct {
				Name    string
				Version any // a table, if it is inherited
			}
			Lib       struct{ Path string }
			Target    map[string]dependencyTables
			Workspace dependencyTables
		}
		_ = toml.Unmarshal([]byte(text), &file) // a broken manifest names what it can
		manifest := cargoManifest{name: file.Package.Name, dependencies: map[string]cargoDependency{}, shared: map[string]cargoDependency{}}
		manifest.version, _ = file.Package.Version.(string)
		if filepath.IsLocal(file.Lib.Path) {
			manifest.rootFile = file.Lib.Path
		}
		for _, tables := range file.Target {
			tables.addTo(manifest.dependencies)
		}
		file.addTo(manifest.dependencies)
		file.Workspace.addTo(manifest.shared)
		return manifest
	})
}

func (t dependencyTables) addTo(dependencies map[string]cargoDependency) {
	for _, table := range []map[string]any{t.Build, t.Dev, t.Normal} {
		for key, entry := range table {
			fields, _ := entry.(map[string]any)
			dependency := cargoDependency{name: key, inherited: fields["workspace"] == true}
			if renamed, ok := fields["package"].(string); ok {
				dependency.name = renamed
			}
			dependency.path, _ = fields["path"].(string)
			dependencies[strings.ReplaceAll(key, "-", "_")] = dependency
		}
	}
}

// cargoLock is a Cargo.lock.
type cargoLock struct{ Package []lockedPackage }

type lockedPackage struct {
	Name, Version, Source string
	Dependencies          []string // each is a name, with a version after it if the lock has several
}

var cargoLocks cache[cargoLock]

// cargoLock parses the Cargo.lock that applies in dir. It is empty if there is none.
func (s *Set) cargoLock(dir string) cargoLock {
	top := s.nearest(dir, "Cargo.lock")
	if top == "" {
		return cargoLock{}
	}
	text := s.readManifest(filepath.Join(top, "Cargo.lock"))
	return cargoLocks.get(text, func() (lock cargoLock) {
		_ = toml.Unmarshal([]byte(text), &lock) // a broken lock names what it can
		return lock
	})
}

// dependency finds the version of a package that another one is built with. userVersion may be "".
func (l cargoLock) dependency(user, userVersion, name string) lockedPackage {
	version := ""
	for _, entry := range l.find(user, userVersion).Dependencies {
		if fields := strings.Fields(entry); len(fields) > 1 && fields[0] == name {
			version = fields[1]
		}
	}
	return l.find(name, version)
}

// find returns the package of this name, at any version if version is "".
func (l cargoLock) find(name, version string) lockedPackage {
	for _, each := range l.Package {
		if each.Name == name && (version == "" || each.Version == version) {
			return each
		}
	}
	return lockedPackage{}
}
