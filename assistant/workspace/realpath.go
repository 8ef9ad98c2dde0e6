package workspace

import (
	"os"
	"path/filepath"
	"runtime"
)

// RealPath resolves the links in an absolute path, as far as the path exists. On Windows a
// junction is a link too.
func RealPath(path string) string {
	if runtime.GOOS == "windows" {
		path = followLinks(path) // EvalSymlinks stops at a junction, but still mends letter case and short names
	}
	return evalExisting(path)
}

func evalExisting(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(evalExisting(parent), filepath.Base(path))
	}
	return path
}

// followLinks replaces each name that os.Readlink can read, which on Windows includes junctions.
// It takes ".." in a target by its spelling, as Windows does.
func followLinks(path string) string {
	linksLeft := 255 // more than any system follows, so a path that runs out cannot be opened
	var follow func(path string) string
	follow = func(path string) string {
		parent := filepath.Dir(path)
		if parent == path {
			return path
		}
		parent = follow(parent)
		path = filepath.Join(parent, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil || target == "" || linksLeft == 0 {
			return path
		}
		linksLeft--
		if os.IsPathSeparator(target[0]) && filepath.VolumeName(target) == "" {
			target = filepath.VolumeName(parent) + target // it starts at the top of the link's drive
		}
		return follow(filepath.Clean(under(parent, target)))
	}
	return follow(filepath.Clean(path))
}
