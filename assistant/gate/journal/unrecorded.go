package journal

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/workspace"
)

// unrecordedWrites names the skipped entries that have been written since a moment, such as a package
// in node_modules. It goes by the stamps of folders, so it misses a write deep inside a large one.
func unrecordedWrites(view *workspace.View, now tree, since time.Time) (names []string) {
	now.Root.visit(".", func(dir string, entry *node) {
		if !entry.Skipped || entry.Listed || isByProduct(entry.Name) {
			return
		}
		name, written := path.Join(dir, entry.Name), entry.Stamp.Changed > since.UnixNano()
		switch {
		case entry.Stamp.Mode.IsRegular() && written:
			names = append(names, name)
		case !entry.Stamp.Mode.IsDir():
		case written:
			names = append(names, writtenInside(view, name, since)...)
		case hasNewPythonPackage(view.Abs(name), since):
			names = append(names, name+"/")
		}
	})
	return names
}

// isByProduct is true for what tools write on every run, and what nobody expects an undo to touch.
func isByProduct(name string) bool {
	return name == ".git" || path.Ext(name) == ".log" || strings.Contains(strings.ToLower(name), "cache")
}

// writtenInside names a folder's new entries if they are few, and otherwise the folder.
func writtenInside(view *workspace.View, dir string, since time.Time) (names []string) {
	const few = 3
	entries, _ := os.ReadDir(view.Abs(dir)) // Then the folder itself is named.
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); len(names) <= few && !strings.HasPrefix(entry.Name(), ".") && modifiedSince(view.Abs(name), since) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || len(names) > few {
		return []string{dir + "/"}
	}
	return names
}

func hasNewPythonPackage(environment string, since time.Time) bool {
	versions, _ := os.ReadDir(filepath.Join(environment, "lib")) // Most folders are no environment.
	return modifiedSince(filepath.Join(environment, "Lib", "site-packages"), since) || slices.ContainsFunc(versions, func(version os.DirEntry) bool {
		return strings.HasPrefix(version.Name(), "python") && modifiedSince(filepath.Join(environment, "lib", version.Name(), "site-packages"), since)
	})
}

func modifiedSince(file string, since time.Time) bool {
	info, err := os.Lstat(file)
	return err == nil && info.ModTime().After(since)
}
