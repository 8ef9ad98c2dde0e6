package library

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

var errNotCode = errors.New("only the code and the documentation of a library can be read")

// place is where a library's file or folder really is.
type place struct {
	name    string
	target  string          // name, with the links inside its mount resolved
	path    string          // absolute with its links resolved, or else inside the archive
	archive fs.FS           // nil for a file on disk
	owner   *workspace.View // the project whose ignore lists hold there, or nil
}

// spelled returns a name's mount, which is nil inside the root, and its path before links are followed.
func (s *Set) spelled(name string) (m *mount, file string, err error) {
	if !strings.HasPrefix(name, workspace.LibraryPrefix) {
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			return nil, "", workspace.ErrOutside
		}
		return nil, s.view.Abs(name), nil
	}
	if m = s.mountOf(name); m == nil {
		return nil, "", fs.ErrNotExist
	}
	rest := path.Clean("./" + name[len(m.name):])
	switch {
	case !filepath.IsLocal(filepath.FromSlash(rest)):
		return nil, "", workspace.ErrOutside
	case m.kind == archive:
		return m, rest, nil
	}
	return m, filepath.Join(m.path, filepath.FromSlash(rest)), nil
}

// follow finds where a name leads, and whose rules hold there. A link that leaves its library is
// like a manifest that points to another project.
func (s *Set) follow(name string) (at place, err error) {
	m, file, err := s.spelled(name)
	if err != nil {
		return at, err
	}
	if m != nil && m.kind == archive {
		files, err := openArchive(m.path)
		return place{name: name, target: name, path: file, archive: files}, err
	}
	at = place{name: name, path: workspace.RealPath(file)}
	_, inRoot := workspace.Relative(s.view.Root, at.path)
	switch {
	case m != nil && m.kind == store && within(s.realPath(m), at.path):
		rest, _ := workspace.Relative(s.realPath(m), at.path)
		at.target = path.Join(m.name, rest)
	case inRoot:
		at.owner = s.view
	case s.inEnclosingModules(at.path):
		at.owner, err = s.projectAround(at.path, enclosing)
	default:
		at.owner, err = s.projectAround(at.path, linked)
	}
	return at, err
}

// check applies the privacy rules. Git's lists do not hide installed packages, since every
// project ignores those. The workspace's own lists hold for every name, so they can hide a library.
func (s *Set) check(at place, isFolder bool) error {
	if !isCode(at.name, isFolder) || !isFolder && !isCode(filepath.Base(at.path), false) {
		return errNotCode
	}
	if err := s.view.Confidentiality(at.name, isFolder); err != nil {
		return err
	}
	if name, inside := workspace.Relative(s.view.Root, at.path); inside && at.owner == nil {
		return s.view.Confidentiality(name, isFolder)
	}
	if at.owner == nil {
		return s.view.Confidentiality(at.target, isFolder)
	}
	err := checkInProject(at.owner, at.path, isFolder)
	if unreadable, ok := errors.AsType[*workspace.IgnoreFileError](err); ok && at.owner != s.view {
		return unreadable.Unwrap() // the message may hold a path on disk
	}
	return err
}

func checkInProject(project *workspace.View, file string, isFolder bool) error {
	name, _ := workspace.Relative(project.Root, file)
	switch {
	case !project.Installed(name):
		return project.Withheld(name, isFolder)
	case !isCode(name, isFolder):
		return errNotCode
	}
	return project.Confidentiality(name, isFolder)
}

// isCode reports whether a path is that of code, a manifest or documentation. Hidden folders in
// node_modules are caches of builds, which may hold the application's secrets.
func isCode(name string, isFolder bool) bool {
	if _, rest, ok := strings.Cut(name, "node_modules/."); ok {
		if folder, _, _ := strings.Cut(rest, "/"); !slices.Contains([]string{"pnpm", "bun", "deno", "store", "prisma"}, folder) {
			return false
		}
	}
	base := path.Base(name)
	return isFolder || path.Ext(base) != "" && extractors.ForPath(base) != nil ||
		slices.Contains([]string{".md", ".rst"}, path.Ext(base)) ||
		slices.Contains([]string{"README", "METADATA", "package.json", "go.mod", "Cargo.toml"}, base)
}

func within(dir, file string) bool {
	_, inside := workspace.Relative(dir, file)
	return inside
}
