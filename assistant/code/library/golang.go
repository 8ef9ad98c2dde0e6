package library

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"aiserve/assistant/workspace"
)

// GoPackage returns the folder of an import path at the version that importer's module requires, or "".
func (s *Set) GoPackage(importer, importPath string) string {
	if module.CheckImportPath(importPath) != nil {
		return ""
	}
	if dir := s.nearest(s.folderOf(importer), "go.mod"); dir != "" {
		return s.goPackageIn(s.goBuild(dir), importPath)
	}
	for _, dir := range s.projectFolders("go.mod") {
		if found := s.goPackageIn(s.goBuild(dir), importPath); found != "" {
			return found
		}
	}
	return ""
}

// GoStandard returns the folder of the standard library, or "".
func (s *Set) GoStandard() string {
	root := cmp.Or(s.variable("GOROOT"), s.installation("go"))
	if root == "" || !exists(filepath.Join(root, "src", "runtime")) {
		return ""
	}
	return s.add("go", filepath.Join(root, "src"), store)
}

func (s *Set) discoverGo() {
	s.GoStandard()
	for _, dir := range s.projectFolders("go.mod") {
		for _, source := range s.goBuild(dir) {
			s.goModule(source)
		}
	}
}

// goBuild gives the source of each module in a build, by module path. A source with no version is
// a folder, as in a replace directive.
type goBuild map[string]module.Version

// goPackageIn tries the longest module path first, since one module may lie inside another.
func (s *Set) goPackageIn(build goBuild, importPath string) string {
	for name := importPath; name != "."; name = path.Dir(name) {
		source, required := build[name]
		if !required {
			continue
		}
		if top := s.goModule(source); top != "" && s.isFolder(top+importPath[len(name):]) {
			return path.Clean(top + importPath[len(name):])
		}
	}
	return ""
}

// goModule mounts a module, and returns its folder. It returns "" if the module has not been downloaded.
func (s *Set) goModule(source module.Version) string {
	if source.Version == "" {
		return s.link(source.Path)
	}
	name, nameErr := module.EscapePath(source.Path)
	version, versionErr := module.EscapeVersion(source.Version)
	if nameErr != nil || versionErr != nil {
		return ""
	}
	for _, cache := range memo(s, "module caches", "", s.goModuleCaches) {
		if dir := filepath.Join(cache, filepath.FromSlash(name)+"@"+version); exists(dir) {
			return s.add(source.String(), dir, store)
		}
	}
	return ""
}

// goModuleCaches lists the places where the module cache may be. A version has the same content in each.
func (s *Set) goModuleCaches() (caches []string) {
	if dir := s.goSetting("GOMODCACHE"); filepath.IsAbs(dir) {
		return []string{dir}
	}
	for _, dir := range append(filepath.SplitList(s.goSetting("GOPATH")), s.toolFolders("", "go")...) {
		if filepath.IsAbs(dir) {
			caches = append(caches, filepath.Join(dir, "pkg", "mod"))
		}
	}
	return caches
}

// goSetting reads a variable as the go command does: from the environment, or from what "go env -w" wrote.
func (s *Set) goSetting(name string) string {
	if value := s.view.Libraries.Getenv(name); value != "" {
		return value
	}
	home := s.view.Home()
	for _, dir := range []string{s.variable("XDG_CONFIG_HOME"), s.variable("APPDATA"), filepath.Join(home, ".config"), filepath.Join(home, "Library", "Application Support")} {
		if dir == "" {
			continue
		}
		text, _ := workspace.ReadText(cmp.Or(s.variable("GOENV"), filepath.Join(dir, "go", "env"))) // most users have none
		for line := range strings.Lines(text) {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				return strings.TrimSpace(value)
			}
		}
	}
	return ""
}

// goBuild reads the go.mod in dir, with the other modules of its go.work if there is one.
func (s *Set) goBuild(dir string) goBuild {
	return memo(s, "go build", dir, func() goBuild {
		work, workDir := s.goWork(dir)
		members := []string{dir}
		for _, use := range work.Use {
			members = append(members, resolvePath(workDir, use.Path))
		}
		required := goBuild{}
		for _, member := range members {
			for _, each := range s.goMod(member).Require {
				if semver.Compare(each.Mod.Version, required[each.Mod.Path].Version) > 0 {
					required[each.Mod.Path] = each.Mod
				}
			}
		}
		build := maps.Clone(required)
		for _, member := range members {
			build.replace(required, s.goMod(member).Replace, member)
		}
		build.replace(required, work.Replace, workDir)
		for _, member := range members[1:] {
			if own := s.goMod(member).Module; own != nil && member != dir {
				build[own.Mod.Path] = module.Version{Path: member}
			}
		}
		return build
	})
}

// replace applies the replace directives of the manifest in dir.
func (b goBuild) replace(required goBuild, directives []*modfile.Replace, dir string) {
	for _, each := range directives {
		if each.Old.Version != "" && each.Old != required[each.Old.Path] {
			continue
		}
		source := each.New
		if source.Version == "" {
			source.Path = resolvePath(dir, source.Path)
		}
		b[each.Old.Path] = source
	}
}

var goMods cache[*modfile.File]

// goMod parses the go.mod in dir. It is empty if there is none.
func (s *Set) goMod(dir string) *modfile.File {
	text := s.readManifest(filepath.Join(dir, "go.mod"))
	return goMods.get(text, func() *modfile.File {
		// The lax parser accepts the directives of a newer Go, but drops replacements.
		for _, parse := range []func(string, []byte, modfile.VersionFixer) (*modfile.File, error){modfile.Parse, modfile.ParseLax} {
			if file, err := parse("go.mod", []byte(text), nil); err == nil {
				return file
			}
		}
		return &modfile.File{}
	})
}

// goWork parses the go.work that applies in dir, and returns its folder too. It is empty if there is none.
func (s *Set) goWork(dir string) (*modfile.WorkFile, string) {
	file := s.variable("GOWORK")
	if top := s.nearest(dir, "go.work"); top != "" && s.view.Libraries.Getenv("GOWORK") != "off" {
		file = cmp.Or(file, filepath.Join(top, "go.work"))
	}
	work, err := modfile.ParseWork("go.work", []byte(s.readManifest(file)), nil)
	if err != nil {
		return &modfile.WorkFile{}, ""
	}
	return work, filepath.Dir(file)
}
