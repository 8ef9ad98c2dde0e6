package tool

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"aiserve/assistant/code/resolve"
)

const libraryListing = "Only the code and the documentation of a library are listed."

// resolveReadable is Resolve for a tool that only reads, and so may reach a library.
func (e Env) resolveReadable(written string, isFolder bool) (string, error) {
	name := e.libraryPath(written)
	if name == "" {
		return e.Resolve(written, isFolder)
	}
	file, err := e.Files.Libraries().Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no installed library has such a file")
	}
	return file.Path, named(name, err)
}

// libraryPath returns the library's file or folder that the model means, or "". Besides a path
// that it has been shown, the model may write a path on disk, or one that starts with an import path.
func (e Env) libraryPath(written string) string {
	name := path.Clean(e.relative(written))
	switch {
	case e.Files.Libraries() == nil:
		return ""
	case e.Files.ThroughLibraries(name):
		return name
	case filepath.IsAbs(name):
		return e.Files.Libraries().NameOf(name)
	case e.Files.IsFile(name) || e.Files.IsFolder(name) || !filepath.IsLocal(name):
		return ""
	}
	for importPath := name; importPath != "."; importPath = path.Dir(importPath) {
		top := resolve.LibraryPath(e.Files, importPath)
		if found := top + strings.TrimPrefix(name, importPath); top != "" && (e.Files.IsFile(found) || e.Files.IsFolder(found)) {
			return found
		}
	}
	return ""
}

func (e Env) listLibrary(dir string) (Plan, error) {
	libraries := e.Files.Libraries()
	folder, err := libraries.Open(dir)
	if err != nil {
		return Plan{}, named(dir, err)
	}
	var names []string
	for _, entry := range libraries.List(folder, func(string) bool { return true }) {
		if entry.IsDir() {
			entry.Path += "/"
		}
		names = append(names, entry.Path)
	}
	return e.lines(names, "The folder holds nothing that can be listed.", libraryListing), nil
}
