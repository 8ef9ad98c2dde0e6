package journal

import (
	"os"
	"path"
	"slices"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// maxIgnoredEntries bounds an ignored folder that is looked into. A larger one is most likely generated.
const maxIgnoredEntries = 200

// isGeneratedFolder reports whether a folder's contents can be made again, whether or not git ignores it.
// That holds for .terraform too, which the index and the sandbox must still search for secrets.
func isGeneratedFolder(name string) bool {
	return workspace.IsGeneratedFolder(name) || name == ".terraform"
}

// isBuildFolder is isGeneratedFolder for a folder that git ignores.
func isBuildFolder(name string) bool {
	return isGeneratedFolder(name) || slices.Contains([]string{".git", ".next", "bin", "build", "coverage", "dist", "obj", "out", "target"}, name)
}

// scanIgnored looks into an ignored folder if that is small, since it may hold the user's notes or data.
func (s *scanner) scanIgnored(dir string, folder, old *node) {
	if isBuildFolder(folder.Name) || s.unchanged(folder, old) && !old.Listed {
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
	if *room < 0 || slices.ContainsFunc(names, workspace.MarksGeneratedFolder) {
		return false
	}
	slices.Sort(names)
	for _, name := range names {
		if stamp := folders.StampOf(s.view.Abs(path.Join(dir, name))); stamp != (folders.Stamp{}) { // It may just have been removed.
			folder.Children = append(folder.Children, node{Attributes: Attributes{Name: name, Stamp: stamp, Skipped: true}})
		}
	}
	folder.Listed = true
	s.compareChildren(folder, old)
	for i := range folder.Children {
		child := &folder.Children[i]
		if !child.Stamp.Mode.IsDir() || isBuildFolder(child.Name) {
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
