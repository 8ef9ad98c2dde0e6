package resolve

import (
	"cmp"
	"go/build"
	"io"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"aiserve/assistant/index"
	"aiserve/extractors"
)

// goPackage returns the folder of an import path, or "" if it is not in the workspace.
func (r *Resolver) goPackage(from, target string) string {
	for dir := range upwards(from) {
		if folder := r.inGoModule(dir, target); folder != "" {
			return folder
		}
		if vendored := path.Join(dir, "vendor", target); r.read(path.Join(dir, "go.mod")) != "" && r.files.IsFolder(vendored) {
			return vendored
		}
	}
	if r.goModules == nil {
		r.goModules = append(r.files.WithSuffix("go.mod"), "go.mod")
	}
	for _, manifest := range r.goModules {
		if !index.IsTest(manifest) {
			if folder := r.inGoModule(path.Dir(manifest), target); folder != "" {
				return folder
			}
		}
	}
	// The root may be a folder inside its module, with go.mod out of sight.
	if _, rest, ok := strings.Cut(target, "/"+path.Base(r.files.Root)+"/"); ok && r.files.IsFolder(rest) {
		return rest
	}
	return ""
}

func (r *Resolver) inGoModule(dir, target string) string {
	name := modfile.ModulePath([]byte(r.read(path.Join(dir, "go.mod"))))
	rest, ok := strings.CutPrefix(target+"/", name+"/")
	if name == "std" { // the standard library's paths have no prefix
		rest, ok = target, true
	}
	if folder := path.Join(dir, rest); ok && name != "" && r.files.IsFolder(folder) {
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
			files := index.Mentioning(r.files.Importable(v.module.folder), name)
			if len(files) > 0 && strings.Contains("\n"+r.read(files[0].Path), "\npackage "+name+"\n") {
				return only(v)
			}
		}
	}
	return nil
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
