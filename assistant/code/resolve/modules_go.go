package resolve

import (
	"cmp"
	"go/build"
	"io"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// goPackage returns the folder of an import path, or "" if it is not in the workspace.
func (r *Resolver) goPackage(from, target string) string {
	inModule := false
	for dir := range upwards(from) {
		if r.read(path.Join(dir, "go.mod")) == "" {
			continue
		}
		inModule = true
		if folder := cmp.Or(r.inGoModule(dir, target), r.ownFolder(dir, "vendor", target)); folder != "" {
			return folder
		}
	}
	if r.goModules == nil {
		r.goModules = append(r.withSuffix("go.mod"), r.pathOf("go.mod"))
	}
	for _, manifest := range r.goModules {
		if folder := r.inGoModule(path.Dir(manifest), target); folder != "" && !r.isTest(manifest) {
			return folder
		}
	}
	// With no go.mod, as in a GOPATH or a copy of one folder, the root's name is all that there is to go by.
	if _, rest, ok := strings.Cut(target+"/", "/"+path.Base(r.root)+"/"); ok && !inModule {
		return r.ownFolder(r.root, rest)
	}
	return ""
}

func (t tree) inGoModule(dir, target string) string {
	name := modfile.ModulePath([]byte(t.read(path.Join(dir, "go.mod"))))
	if name == "std" { // the standard library's paths have no prefix
		return t.ownFolder(dir, target)
	}
	if rest, ok := strings.CutPrefix(target+"/", name+"/"); ok && name != "" {
		return t.ownFolder(dir, rest)
	}
	return ""
}

// ownFolder joins parts, and returns "" unless they make a folder of the workspace.
func (t tree) ownFolder(parts ...string) string {
	if folder := path.Join(parts...); t.holds(folder) && t.isFolder(folder) {
		return folder
	}
	return ""
}

// goPackageNamed finds an import whose package is not named after its folder.
func (r *Resolver) goPackageNamed(source *index.Source, name string) []value {
	for _, item := range source.Imports {
		for _, v := range r.module(source, item.Target.Name) {
			if v.form != imported {
				continue
			}
			dir, _ := r.nameOf(v.module.folder)
			files := index.Mentioning(r.files.Importable(dir), name)
			if len(files) > 0 && strings.Contains("\n"+r.read(r.pathOf(files[0].Path)), "\npackage "+name+"\n") {
				return only(v)
			}
		}
	}
	return nil
}

// goImportWord is a word of the files that import source's package. A clone's folder may have any name.
func (t tree) goImportWord(source *index.Source) string {
	if path.Dir(source.Path) == "." {
		return source.Namespace
	}
	return t.moduleName(source.Path)
}

// built reports whether a Go file is built together with the one in question. With no text,
// only its name is judged.
func (r *Resolver) built(name, text string) bool {
	if text == "" && !strings.Contains(path.Base(name), "_") {
		return true
	}
	key := constraint{name, text == ""}
	verdict, known := r.constraints[key]
	if !known {
		verdict = builds(r.platformOf(r.origin), name, text)
		r.constraints[key] = verdict
	}
	return verdict
}

type constraint struct {
	file     string
	nameOnly bool
}

// platformOf is this computer's platform, or else the first on which the file is built.
func (r *Resolver) platformOf(source *index.Source) build.Context {
	context, known := r.platforms[source]
	if known {
		return context
	}
	context = build.Default
	if source != nil && source.Language != nil && source.Language.Modules == extractors.GoModules {
	search:
		for system := range strings.FieldsSeq(context.GOOS + " linux darwin windows freebsd openbsd netbsd solaris aix plan9 js wasip1") {
			for architecture := range strings.FieldsSeq(build.Default.GOARCH + " amd64 arm64 386 arm wasm riscv64 ppc64le s390x") {
				other := context
				if other.GOOS, other.GOARCH = system, architecture; builds(other, source.Path, source.Text) {
					context = other
					break search
				}
			}
		}
	}
	r.platforms[source] = context
	return context
}

func builds(context build.Context, name, text string) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(cmp.Or(text, "package p"))), nil
	}
	matches, _ := context.MatchFile(".", path.Base(name)) // a file that cannot be read is not built
	return matches
}
