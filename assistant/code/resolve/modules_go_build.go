package resolve

import (
	"cmp"
	"go/build"
	"io"
	"path"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// buildConstraints evaluates Go's build constraints, and caches the results.
type buildConstraints struct {
	platforms map[*index.Source]build.Context
	results   map[constraintKey]bool
}

type constraintKey struct {
	file     string
	nameOnly bool
}

func newBuildConstraints() buildConstraints {
	return buildConstraints{platforms: map[*index.Source]build.Context{}, results: map[constraintKey]bool{}}
}

// allow reports whether a file is built together with origin. With no text, only its name is judged.
func (c buildConstraints) allow(origin *index.Source, name, text string) bool {
	if !hasConstraint(text) {
		text = ""
	}
	if text == "" && !strings.Contains(path.Base(name), "_") {
		return true
	}
	key := constraintKey{name, text == ""}
	allowed, known := c.results[key]
	if !known {
		allowed = buildsOn(c.platform(origin), name, text)
		c.results[key] = allowed
	}
	return allowed
}

// hasConstraint is a quick test that spares most files go/build, which reads all of their imports.
func hasConstraint(text string) bool {
	return strings.Contains(text, "go:build") || strings.Contains(text, "+build")
}

func (c buildConstraints) platform(origin *index.Source) build.Context {
	platform, known := c.platforms[origin]
	if !known {
		platform = platformOf(origin)
		c.platforms[origin] = platform
	}
	return platform
}

// platformOf returns this computer's platform, or else the first on which source is built.
func platformOf(source *index.Source) build.Context {
	if source == nil || source.Language == nil || source.Language.Modules != extractors.GoModules {
		return build.Default
	}
	for system := range strings.FieldsSeq(build.Default.GOOS + " linux darwin windows freebsd openbsd netbsd solaris aix plan9 js wasip1") {
		for architecture := range strings.FieldsSeq(build.Default.GOARCH + " amd64 arm64 386 arm wasm riscv64 ppc64le s390x") {
			platform := build.Default
			platform.GOOS, platform.GOARCH = system, architecture
			if buildsOn(platform, source.Path, source.Text) {
				return platform
			}
		}
	}
	return build.Default
}

func buildsOn(platform build.Context, name, text string) bool {
	platform.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(cmp.Or(text, "package p"))), nil
	}
	matches, _ := platform.MatchFile(".", path.Base(name)) // a file that cannot be read is not built
	return matches
}
