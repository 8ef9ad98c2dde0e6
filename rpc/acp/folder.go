package acp

import (
	"os"
	"path/filepath"
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
)

// folder is a workspace. The client may reach it through a link, and knows its files only by that spelling.
type folder struct {
	root string // the real path
	cwd  string // as the client spells it
}

// folderAt checks a folder that the client has named, and remembers it.
func (s *server) folderAt(cwd string) (folder, error) {
	if !filepath.IsAbs(cwd) {
		return folder{}, event.BadRequest("cwd must be a folder's whole path, not %.200q", cwd)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return folder{}, event.BadRequest("%.200q is not a folder", cwd)
	}
	found := folder{root: workspace.RealPath(cwd), cwd: cwd}
	s.folders.Store(found.root, found)
	return found, nil
}

// knownFolders lists the folders that the client has named, and the one around the process.
func (s *server) knownFolders() (known []folder) {
	for _, each := range s.folders.Range {
		known = append(known, each.(folder))
	}
	if !slices.ContainsFunc(known, func(each folder) bool { return each.root == s.start.root }) {
		known = append(known, s.start)
	}
	return known
}

// editor is the workspace as it is on disk.
func (f folder) editor() workspace.Editor {
	return workspace.Editor{Roots: []string{f.root}, Encoding: workspace.UTF8}
}

// clientPath spells a path as the client does. The path is from the root, or whole. inside is false if it leads elsewhere.
func (f folder) clientPath(path string) (spelled string, inside bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.root, path)
	}
	name, inside := workspace.Relative(f.root, path)
	return filepath.Join(f.cwd, name), inside
}
