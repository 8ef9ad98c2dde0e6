package library

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/workspace"
)

// A manifest or a link can point to any folder, and whoever wrote the workspace chose it. So a
// linked project is read only if the user has opened or trusted it, and only under its own rules.

var (
	errNoProject = fmt.Errorf("%w, and in no project", workspace.ErrOutside)
	errUntrusted = errors.New("it is outside the workspace, and you have not trusted it (run /trust or `aiserve trust`)")
)

// projectMarkers show that a folder is a package or an environment, and not just any folder.
var projectMarkers = []string{"go.mod", "package.json", "pyproject.toml", "setup.py", "pyvenv.cfg", "Cargo.toml"}

// project is another root on this computer, or the reason why it is not read.
type project struct {
	view *workspace.View
	err  error
}

// link names a folder that a manifest points to. It returns "" if the folder may not be read.
func (s *Set) link(dir string) string {
	dir = workspace.RealPath(dir)
	if name, inside := workspace.Relative(s.view.Root, dir); inside {
		return name
	}
	if !exists(dir) {
		return ""
	}
	if _, err := s.projectAround(dir, linked); err != nil {
		return ""
	}
	return s.add("linked/"+distinctName(dir), dir, linked)
}

// projectAround opens the project that holds a real path outside the root.
func (s *Set) projectAround(file string, kind mountKind) (*workspace.View, error) {
	dir := s.nearest(file, projectMarkers...)
	if dir == "" || within(dir, s.view.Home()) {
		return nil, errNoProject
	}
	opened, known := s.projects[dir]
	if !known {
		opened.view, opened.err = s.openProject(dir, kind)
		s.projects[dir] = opened
	}
	return opened.view, opened.err
}

func (s *Set) openProject(dir string, kind mountKind) (*workspace.View, error) {
	trusted := func(folder string) bool { return within(folder, dir) }
	if kind == linked && s.view.RootOf(dir) == "" && !slices.ContainsFunc(s.view.Libraries.TrustedLinks(), trusted) {
		return nil, errUntrusted
	}
	return s.view.Libraries.OpenProject(workspace.FindRoot(dir, s.view.Home()))
}

// Notices tells the user of the linked projects that have been passed over so far.
func (s *Set) Notices() (notices []string) {
	for _, dir := range slices.Sorted(maps.Keys(s.projects)) {
		if err := s.projects[dir].err; err != nil {
			notices = append(notices, fmt.Sprintf("The linked project %q was not read: %v.", filepath.Base(dir), err))
		}
	}
	return notices
}

// LinkedProjects lists the folders outside the root to which the workspace's manifests and links lead.
func (s *Set) LinkedProjects() []string {
	s.discoverAll()
	for _, dir := range s.projectFolders("package.json") {
		name, _ := workspace.Relative(s.view.Root, filepath.Join(dir, "package.json"))
		for _, modules := range s.NodeModules(name) {
			s.openPackages(modules)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.projects)), s.inEnclosingModules)
}

// openPackages follows the links in a node_modules folder, or in the folder of a scope there.
func (s *Set) openPackages(dir string) {
	folder, err := s.Open(dir)
	if err != nil {
		return
	}
	for _, entry := range s.List(folder, func(string) bool { return true }) {
		if strings.HasPrefix(path.Base(entry.Path), "@") && path.Base(dir) == nodeModules {
			s.openPackages(entry.Path)
		}
	}
}
