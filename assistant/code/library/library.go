// Package library finds and reads the libraries that a workspace uses, at their installed
// versions. It downloads nothing, runs no program and writes nothing.
//
// A library inside the root, such as one in node_modules, keeps its workspace path. Any other has
// a path that starts with workspace.LibraryPrefix. Each package manager has a file here that turns
// manifests into such paths, and access.go alone decides what may be read through them.
package library

import (
	"fmt"
	"hash/crc32"
	"path"
	"path/filepath"
	"strings"

	"aiserve/assistant/workspace"
)

// Set is the libraries of one workspace, as one question sees them. It looks at nothing until it
// is asked. It is not safe for concurrent use.
type Set struct {
	view      *workspace.View
	manifests func(base string) []string

	mounts     map[string]*mount  // by name
	discovered int                // how many package managers have been asked for all of their mounts
	projects   map[string]project // by the folder of their manifest
	memos      map[memoKey]any
}

// New returns the libraries of a view whose Libraries field is set. manifests lists the
// workspace's files that have a base name.
func New(view *workspace.View, manifests func(base string) []string) *Set {
	return &Set{
		view: view, manifests: manifests,
		mounts: map[string]*mount{}, projects: map[string]project{}, memos: map[memoKey]any{},
	}
}

// mount gives a name to a folder or an archive outside the root.
type mount struct {
	name string
	path string // absolute
	kind mountKind
}

// mountKind says whose rules hold in a mount.
type mountKind uint8

const (
	store     mountKind = iota // a folder that a package manager or a toolchain owns
	archive                    // a zip file that one of them owns
	enclosing                  // a folder of the project around the root
	linked                     // a folder that the workspace has chosen
)

// add mounts a path, and returns the mount's name. The first path to take a name keeps it.
func (s *Set) add(name, at string, kind mountKind) string {
	name = workspace.LibraryPrefix + name
	if s.mounts[name] == nil {
		s.mounts[name] = &mount{name, at, kind}
	}
	return name
}

// distinctName is a folder's base name, with a digest that tells it from others of that name.
func distinctName(dir string) string {
	return fmt.Sprintf("%s-%04x", filepath.Base(dir), uint16(crc32.ChecksumIEEE([]byte(dir))))
}

// mountOf returns the mount that holds a prefixed name, or nil. The name may come from an earlier
// question, so the package managers are asked in turn for all of their mounts.
func (s *Set) mountOf(name string) *mount {
	found := s.mounted(name)
	for found == nil && s.discoverMore() {
		found = s.mounted(name)
	}
	return found
}

// mounted is mountOf among the mounts that have been made so far.
func (s *Set) mounted(name string) *mount {
	for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if found := s.mounts[dir]; found != nil {
			return found
		}
	}
	return nil
}

// discoverMore mounts the libraries of one more package manager. It reports false if none is left.
func (s *Set) discoverMore() bool {
	managers := []func(){s.discoverNode, s.discoverGo, s.discoverPython, s.discoverCargo, s.discoverJava}
	if s.discovered == len(managers) {
		return false
	}
	s.discovered++
	managers[s.discovered-1]()
	return true
}

func (s *Set) discoverAll() {
	for s.discoverMore() {
		continue
	}
}

// NameOf returns the path of a file that is given by its place on disk, as in a stack trace. It
// returns "" if no library holds the file.
func (s *Set) NameOf(file string) string {
	s.discoverAll()
	return s.mountedName(workspace.RealPath(file))
}

// mountedName names a real path by the innermost mount that holds it, or returns "".
func (s *Set) mountedName(file string) (name string) {
	longest := 0
	for _, m := range s.mounts {
		dir := s.realPath(m)
		if rest, inside := workspace.Relative(dir, file); inside && len(dir) > longest {
			name, longest = path.Join(m.name, rest), len(dir)
		}
	}
	return name
}

func (s *Set) realPath(m *mount) string {
	return memo(s, "real path", m.name, func() string { return workspace.RealPath(m.path) })
}

// folderOf is the folder on disk of a file of the workspace. It is the root for a library's file
// outside the root, whose imports are found through the workspace's manifests.
func (s *Set) folderOf(file string) string {
	if strings.HasPrefix(file, workspace.LibraryPrefix) {
		return s.view.Root
	}
	return s.view.Abs(path.Dir(file))
}
