package library

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/workspace"
)

const nodeModules = "node_modules"

// NodeModules lists the node_modules folders in which importer finds packages, the nearest first.
func (s *Set) NodeModules(importer string) []string {
	return memo(s, nodeModules, path.Dir(importer), func() (folders []string) {
		for dir := path.Dir(importer); ; dir = path.Dir(dir) {
			if name := path.Join(dir, nodeModules); path.Base(dir) != nodeModules && s.mayBeMounted(name) && s.isFolder(name) {
				folders = append(folders, name)
			}
			if dir == "." || dir == "/" {
				break
			}
		}
		for _, m := range s.enclosingModules() {
			folders = append(folders, m.name)
		}
		return folders
	})
}

// mayBeMounted spares the discovery that a name above every mount would start.
func (s *Set) mayBeMounted(name string) bool {
	return !strings.HasPrefix(name, workspace.LibraryPrefix) || s.mounted(name) != nil
}

// RealFolder returns the name of the folder that a package's links lead to, or "" if it cannot be
// read. pnpm puts a package's own dependencies beside that folder.
func (s *Set) RealFolder(name string) string {
	folder, err := s.Open(name)
	if err != nil || !folder.IsDir() {
		return ""
	}
	if inRoot, inside := workspace.Relative(s.view.Root, folder.at.path); inside {
		return inRoot
	}
	if s.inEnclosingModules(folder.at.path) {
		return s.mountedName(folder.at.path)
	}
	return folder.Path
}

func (s *Set) discoverNode() { s.enclosingModules() }

// enclosingModules mounts the node_modules folders above the root, as in one package of a monorepo.
func (s *Set) enclosingModules() []*mount {
	return memo(s, "enclosing modules", "", func() (found []*mount) {
		for dir := range upwards(filepath.Dir(s.view.Root)) {
			if folder := filepath.Join(dir, nodeModules); exists(folder) {
				name := "up" + strconv.Itoa(len(found)+1) + "/" + nodeModules
				found = append(found, s.mounts[s.add(name, folder, enclosing)])
			}
		}
		return found
	})
}

func (s *Set) inEnclosingModules(file string) bool {
	return slices.ContainsFunc(s.enclosingModules(), func(m *mount) bool { return within(m.path, file) })
}
