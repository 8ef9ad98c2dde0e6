package workspace

import (
	"cmp"
	"os"
	"path/filepath"
)

// projectMarkers show the top of a project that is not under version control.
var projectMarkers = []string{".aiserve", "go.mod", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml", "Gemfile", "composer.json"}

// RootOf returns the innermost of the editor's roots that holds the file with this key, or "".
func (e Editor) RootOf(key string) (found string) {
	for _, root := range e.Roots {
		if _, inside := Relative(root, key); inside && len(root) > len(found) {
			found = root
		}
	}
	return found
}

// FindRoot returns the project around a folder: its repository, else the nearest folder
// with a project file, else the folder itself. The search stops below the home folder.
func FindRoot(dir, home string) string {
	for _, markers := range [][]string{{".git"}, projectMarkers} {
		if root := nearest(dir, home, markers); root != "" {
			return root
		}
	}
	return dir
}

func nearest(dir, stop string, markers []string) string {
	for ; dir != stop && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, marker := range markers {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir
			}
		}
	}
	return ""
}

// Relative returns path as the model and the user see it: from root, with forward slashes.
func Relative(root, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(root, path)
	return filepath.ToSlash(relative), root != "" && err == nil && filepath.IsLocal(relative)
}

// RepositoryTop returns the top of the git repository that holds the root, or else the root.
func (v *View) RepositoryTop() string {
	return cmp.Or(nearest(v.Root, v.home, []string{".git"}), v.Root)
}
