package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// goModules is Go's module system, in which a package is a folder.
type goModules struct {
	baseModules
	constraints   buildConstraints
	manifestPaths []string // of every go.mod, listed on first use
}

func newGoModules(base baseModules) *goModules {
	return &goModules{baseModules: base, constraints: newBuildConstraints()}
}

const goTestSuffix = "_test.go"

func (g *goModules) locate(from, target string) *module {
	folder := g.packageFolder(from, target)
	if folder == "" {
		folder = g.installedPackage(from, target)
	}
	if folder == "" {
		return nil
	}
	return &module{folder: folder}
}

// installedPackage returns the folder of an import path in a library, or "". Versions are chosen
// by the module that the question is about, also for what one library imports from another.
func (g *goModules) installedPackage(from, target string) string {
	libraries := g.files.Libraries()
	if libraries == nil {
		return ""
	}
	first, _, _ := strings.Cut(target, "/")
	importable := g.inLibrary(from) || !slices.Contains([]string{"cmd", "internal", "vendor"}, first)
	if g.resolver.standard && !strings.Contains(first, ".") && importable {
		if standard := libraries.GoStandard(); standard != "" && g.files.IsFolder(path.Join(standard, target)) {
			return g.absPath(path.Join(standard, target))
		}
	}
	if name := libraries.GoPackage(g.resolver.dependent(from), target); name != "" {
		return g.absPath(name)
	}
	return ""
}

func (g *goModules) member(m *module, name string) []value {
	dir, _ := g.workspacePath(m.folder)
	return g.inPackage(dir, name, m.importer)
}

func (g *goModules) moduleName(file string) string { return g.folderName(file) }

func (g *goModules) sibling(source *index.Source, name string) []value {
	return g.inPackage(path.Dir(source.Path), name, source)
}

// global finds an imported package that is not named after its folder.
func (g *goModules) global(source *index.Source, name string) []value {
	for _, item := range source.Imports {
		if usedAsQualifier(source, item) { // so that is its name, and its folder need not be read
			continue
		}
		for _, v := range g.resolver.module(source, item.Target.Name) {
			if v.category != imported {
				continue
			}
			dir, _ := g.workspacePath(v.module.folder)
			files := index.Mentioning(g.importable(dir), name)
			if len(files) > 0 && strings.Contains("\n"+g.read(g.absPath(files[0].Path)), "\npackage "+name+"\n") {
				return single(v)
			}
		}
	}
	return nil
}

// usedAsQualifier reports whether the code after an import writes its name before a dot.
func usedAsQualifier(source *index.Source, item extractors.Import) bool {
	code := source.Text[item.End:]
	for at := range Occurrences(code, item.As) {
		if strings.HasPrefix(code[at.End:], ".") {
			return true
		}
	}
	return false
}

// prefer drops the tests that from cannot see, and puts the files that are named for another platform last.
func (g *goModules) prefer(files []*index.File, from *index.Source) []*index.File {
	files = slices.DeleteFunc(slices.Clone(files), func(f *index.File) bool {
		return strings.HasSuffix(f.Path, goTestSuffix) && (!strings.HasSuffix(from.Path, goTestSuffix) || path.Dir(f.Path) != path.Dir(from.Path))
	})
	origin := g.resolver.origin
	slices.SortStableFunc(files, func(a, b *index.File) int {
		return btoi(g.constraints.allow(origin, b.Path, "")) - btoi(g.constraints.allow(origin, a.Path, ""))
	})
	return files
}

func (g *goModules) inBuild(source *index.Source) bool {
	return g.constraints.allow(g.resolver.origin, source.Path, source.Text)
}

// possibleUsers lists the files that mention an exported name, and also its holder or its package.
func (g *goModules) possibleUsers(target Declaration) []*index.File {
	if initial := target.Name[:1]; strings.ToLower(initial) == initial {
		return nil
	}
	packageName := g.moduleName(target.Source.Path)
	if path.Dir(target.Source.Path) == "." { // the folder of a clone may have any name
		packageName = target.Source.Namespace
	}
	return index.Mentioning(g.files.Files(), target.Name, cmp.Or(target.Holder(), packageName))
}

// inPackage finds a top-level name in the package in dir.
func (g *goModules) inPackage(dir, name string, from *index.Source) []value {
	if dir == path.Dir(from.Path) {
		return g.inFiles(g.files.Folder(dir), name, from)
	}
	// A candidate is read again before it is used, so the index is enough for a name that it finds.
	if found := g.inFiles(g.files.AsSwept(dir), name, from); len(found) > 0 {
		return found
	}
	return g.inFiles(g.importable(dir), name, from)
}

// importable lists a folder without its tests, which no other package can use.
func (g *goModules) importable(dir string) []*index.File {
	return g.files.FolderExcept(dir, goTestSuffix)
}

// inFiles finds a top-level name in the files of one folder.
func (g *goModules) inFiles(files []*index.File, name string, from *index.Source) []value {
	ranked, _ := index.Declaring(files, from.Language, name)
	return g.resolver.findInFiles(g.prefer(ranked, from), func(source *index.Source) []value {
		if !goPackageVisible(source, from) {
			return nil
		}
		return g.resolver.topLevel(source, name)
	})
}

// goPackageVisible reports whether from can use the package that source belongs to.
func goPackageVisible(source, from *index.Source) bool {
	if path.Dir(source.Path) != path.Dir(from.Path) {
		return source.Namespace != "main"
	}
	return source.Namespace == from.Namespace || strings.HasSuffix(from.Namespace, "_test")
}

// packageFolder returns the folder of an import path, or "" if it is not in the workspace.
func (g *goModules) packageFolder(from, target string) string {
	hasManifest := false
	for dir := range ancestors(from) {
		if g.read(path.Join(dir, "go.mod")) == "" {
			continue
		}
		hasManifest = true
		if folder := cmp.Or(g.inModule(dir, target), g.workspaceFolder(dir, "vendor", target)); folder != "" {
			return folder
		}
	}
	if g.manifestPaths == nil {
		g.manifestPaths = append(g.withSuffix("go.mod"), g.absPath("go.mod"))
	}
	for _, manifest := range g.manifestPaths {
		if folder := g.inModule(path.Dir(manifest), target); folder != "" && !g.isTest(manifest) {
			return folder
		}
	}
	// With no go.mod, as in a GOPATH or a copy of one folder, only the root's name can be matched.
	if _, rest, ok := strings.Cut(target+"/", "/"+path.Base(g.root)+"/"); ok && !hasManifest {
		return g.workspaceFolder(g.root, rest)
	}
	return ""
}

func (g *goModules) inModule(dir, target string) string {
	name := modfile.ModulePath([]byte(g.read(path.Join(dir, "go.mod"))))
	if name == "std" { // the standard library's paths have no prefix
		return g.workspaceFolder(dir, target)
	}
	if rest, ok := strings.CutPrefix(target+"/", name+"/"); ok && name != "" {
		return g.workspaceFolder(dir, rest)
	}
	return ""
}

// workspaceFolder joins parts, and returns "" unless they make a folder of the workspace.
func (g *goModules) workspaceFolder(parts ...string) string {
	if folder := path.Join(parts...); g.inWorkspace(folder) && g.isFolder(folder) {
		return folder
	}
	return ""
}
