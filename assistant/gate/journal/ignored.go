package journal

import (
	"os"
	"path"
	"slices"

	"aiserve/assistant/workspace"
)

// maxIgnoredEntries bounds an ignored folder that is looked into. A larger one is most likely generated.
const maxIgnoredEntries = 200

// buildFolders are the usual names of ignored folders whose contents can be made again.
var buildFolders = []string{".git", ".next", ".terraform", "__pycache__", "bin", "build", "coverage", "dist", "node_modules", "obj", "out", "target"}

// scanIgnored looks into an ignored folder if that is small, since it may hold the user's notes or data.
func (s *scanner) scanIgnored(dir string, folder, old *node) {
	if slices.Contains(buildFolders, folder.Name) || s.unchanged(folder, old) && !old.Listed {
		return
	}
	room := maxIgnoredEntries
	if !s.listIgnored(dir, folder, old, &room) {
		folder.Children, folder.Listed = nil, false
	}
	if !s.unchanged(folder, old) || folder.Listed != old.Listed {
		s.differs.Store(true)
	}
}

// listIgnored fills in all that is below a folder, and reports whether there was room for that.
func (s *scanner) listIgnored(dir string, folder, old *node, room *int) bool {
	file, err := os.Open(s.view.Abs(dir))
	if err != nil {
		return false
	}
	names, _ := file.Readdirnames(*room + 1) // An empty folder gives an error too.
	_ = file.Close()
	*room -= len(names)
	opened, err := openFolderAt(s.view.Abs(dir))
	if err != nil {
		return false
	}
	defer opened.close()
	if *room < 0 || slices.ContainsFunc(names, workspace.MarksGeneratedFolder) {
		return false
	}
	slices.Sort(names)
	for _, name := range names {
		folder.Children = append(folder.Children, node{Name: name, Skipped: true})
	}
	folder.Children, folder.Listed = s.statChildren(opened, folderJob{node: folder, old: old}), true
	for i := range folder.Children {
		child := &folder.Children[i]
		if !child.Stamp.Mode.IsDir() || slices.Contains(buildFolders, child.Name) {
			continue
		}
		if !s.listIgnored(path.Join(dir, child.Name), child, old.child(child.Name), room) {
			return false
		}
		if !s.unchanged(child, old.child(child.Name)) {
			s.differs.Store(true)
		}
	}
	return true
}
