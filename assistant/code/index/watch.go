package index

import "os"

// folderChange is what a folderWatch has seen.
type folderChange int

const (
	unchanged      folderChange = iota
	filesChanged                // a file was made, removed or renamed
	foldersChanged              // the watch no longer covers the tree
	unwatchable                 // the watch never covered it
)

// minWatchedFolders is the size from which a tree takes long enough to check that watching it pays.
const minWatchedFolders = 100

// treeWatch saves a search from checking each folder of a large tree in which nothing has changed.
// The zero value watches nothing yet.
type treeWatch struct {
	folders *folderWatch
	root    os.FileInfo // as it was when the watch began
	givenUp bool
}

// unchanged reports whether the folders certainly hold the same entries as at the last call.
func (t *treeWatch) unchanged(root string) bool {
	if t.folders == nil {
		return false
	}
	change := t.folders.changes()
	// Renaming a folder above the root puts another tree in its place, with no event.
	if info, err := os.Stat(root); err != nil || !os.SameFile(info, t.root) {
		change = max(change, foldersChanged)
	}
	if change >= foldersChanged {
		t.stop()
		t.givenUp = change == unwatchable
	}
	return change == unchanged
}

// start begins a watch if there is none, and if a tree of that size is worth one. It reports whether it did.
func (t *treeWatch) start(root string, folders int) bool {
	if t.folders != nil || t.givenUp || folders < minWatchedFolders {
		return false
	}
	t.root, _ = os.Stat(root) // Without it, the next call of unchanged ends the watch.
	t.folders = newFolderWatch(folders)
	return t.folders != nil
}

// add must be called for each folder before the folder is read, so that no change falls between the two.
func (t *treeWatch) add(path string) {
	if t.folders != nil {
		t.folders.add(path)
	}
}

func (t *treeWatch) stop() {
	if t.folders != nil {
		t.folders.close()
		t.folders = nil
	}
}
