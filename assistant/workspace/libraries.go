package workspace

import (
	"errors"
	"path"
	"strings"
)

// LibraryPrefix starts the path of a library's file that lies outside the root. Such a path does
// not say where the file is on disk, so it reveals nothing about the user's folders.
const LibraryPrefix = "lib:"

// ErrLibrary is returned for an attempt to change a library.
var ErrLibrary = errors.New("it belongs to a library, which can be read but not changed")

// LibraryAccess is what reading a workspace's libraries needs from the settings.
type LibraryAccess struct {
	Getenv func(string) string
	// TrustedLinks lists the folders of the other projects that the user lets this workspace read.
	TrustedLinks func() []string
	// OpenProject opens another root behind its own privacy rules, or says why it must not be read.
	OpenProject func(root string) (*View, error)
}

// Home is the real path of the user's home folder.
func (v *View) Home() string { return v.home }

// InLibrary reports whether name is a part of a library. Nothing is, if libraries are turned off.
func (v *View) InLibrary(name string) bool {
	return v.Libraries != nil && (strings.HasPrefix(name, LibraryPrefix) || v.Installed(name))
}

// CheckWritable returns ErrLibrary if name, or the target of its links, is a part of a library.
func (v *View) CheckWritable(name string) error {
	target, _ := Relative(v.Root, RealPath(v.Abs(name)))
	if v.InLibrary(path.Clean(name)) || v.InLibrary(target) {
		return ErrLibrary
	}
	return nil
}

// Installed reports whether name is, or lies in, a folder that a package manager fills. Such a
// folder does not count if the folder that holds it is withheld.
func (v *View) Installed(name string) bool {
	end := 0
	for part := range strings.SplitSeq(name, "/") {
		end += len(part) + 1
		if holder, ok := v.installedIn(name[:end-1], part); ok {
			return v.Withheld(holder, true) == nil
		}
	}
	return false
}

// installedIn reports whether dir holds packages, and returns the folder of the project that they serve.
func (v *View) installedIn(dir, base string) (project string, ok bool) {
	switch base {
	case "node_modules":
		return path.Dir(dir), true
	case "vendor":
		return path.Dir(dir), v.IsFile(dir + "/modules.txt")
	case "site-packages": // in ENV/Lib on Windows, and in ENV/lib/pythonX.Y elsewhere
		for _, environment := range []string{path.Join(dir, "../.."), path.Join(dir, "../../..")} {
			if v.IsFile(path.Join(environment, "pyvenv.cfg")) {
				return path.Dir(environment), true
			}
		}
	}
	return "", false
}

// IsGeneratedFolder reports whether a folder of this name holds only what a tool has installed or compiled.
func IsGeneratedFolder(name string) bool { return name == "node_modules" || name == "__pycache__" }

// MarksGeneratedFolder reports whether a file of this name shows its folder to be a virtual environment or a cache.
func MarksGeneratedFolder(name string) bool { return name == "pyvenv.cfg" || name == "CACHEDIR.TAG" }
