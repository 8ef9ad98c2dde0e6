package folders

import (
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Version is a state of something that is watched. No number is used twice, and zero means that it is not watched.
type Version uint64

// folderVersions is the state of one folder.
type folderVersions struct {
	entries  Version // changes when an item is made, removed or renamed
	contents Version // changes then too, and when an item is written
}

// watchedFolder is a folder whose changes the system reports. Its parent is watched too, or a rename above it would go unseen.
type watchedFolder struct {
	folderVersions
	dir    string
	handle int
	below  []*watchedFolder
}

// change is what the system has reported.
type change struct {
	handle int    // of the watched folder
	name   string // of its item, or "" for the folder itself
	kind   changeKind
}

type changeKind int

const (
	written    changeKind = iota
	listed                // the folder's listing may be different
	replaced              // the item has come or gone, or the folder's own watch has ended
	overflowed            // some changes were lost
)

// treeWatch keeps the versions of the folders under a root. It watches nothing until it is started.
type treeWatch struct {
	root string

	mu       sync.Mutex
	notifier *notifier
	closed   bool
	rootID   uint64 // the inode that the root had when its watch was added
	byDir    map[string]*watchedFolder
	byHandle map[int]*watchedFolder
	latest   Version
	entries  Version // the latest change to any folder's entries
}

func (t *treeWatch) start() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.notifier != nil || t.closed {
		return
	}
	if _, local, _ := statFolder(t.root); local {
		t.notifier, t.byDir, t.byHandle = newNotifier(), map[string]*watchedFolder{}, map[int]*watchedFolder{}
		t.entries = t.next()
	}
}

func (t *treeWatch) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.notifier != nil {
		t.notifier.close()
	}
	t.notifier, t.byDir, t.byHandle, t.closed = nil, nil, nil, true
}

func (t *treeWatch) next() Version {
	t.latest++
	return t.latest
}

func (t *treeWatch) treeVersion() Version {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current(".") == nil {
		return 0
	}
	return t.entries
}

func (t *treeWatch) has(dir string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byDir[dir] != nil
}

// versionsOf takes account of every change that came before the call.
func (t *treeWatch) versionsOf(dir string) folderVersions {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.current(dir).versions()
}

// add has a folder watched if that is possible. Its versions may be older than versionsOf would give.
func (t *treeWatch) add(dir string) folderVersions {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.notifier == nil {
		return folderVersions{}
	}
	return t.watch(dir).versions()
}

func (f *watchedFolder) versions() folderVersions {
	if f == nil {
		return folderVersions{}
	}
	return f.folderVersions
}

func (t *treeWatch) current(dir string) *watchedFolder {
	if t.byDir[dir] == nil {
		return nil
	}
	t.notifier.drain(t.apply)
	// Renaming a folder above the root puts another tree in its place, with no report. Every walk begins at the root.
	if top := t.byDir["."]; dir == "." && top != nil {
		if stamp, _, _ := statFolder(t.root); stamp.Inode != t.rootID {
			t.drop(top)
		}
	}
	return t.byDir[dir]
}

// watch returns nil if the folder cannot be watched.
func (t *treeWatch) watch(dir string) *watchedFolder {
	if folder := t.byDir[dir]; folder != nil || len(t.byDir) >= maxWatches() {
		return folder
	}
	var parent *watchedFolder
	if dir != "." {
		if parent = t.watch(path.Dir(dir)); parent == nil {
			return nil
		}
	}
	absolute := filepath.Join(t.root, dir)
	stamp, local, _ := statFolder(absolute)
	if !local {
		return nil
	}
	handle, err := t.notifier.add(absolute)
	if err != nil || t.byHandle[handle] != nil { // A folder that is mounted twice has only one watch.
		return nil
	}
	version := t.next()
	folder := &watchedFolder{folderVersions: folderVersions{version, version}, dir: dir, handle: handle}
	t.byDir[dir], t.byHandle[handle] = folder, folder
	if parent == nil {
		t.rootID = stamp.Inode
	} else {
		parent.below = append(parent.below, folder)
	}
	return folder
}

func (t *treeWatch) apply(c change) {
	folder := t.byHandle[c.handle]
	if c.kind == overflowed {
		t.drop(t.byDir["."])
	}
	if c.kind == overflowed || folder == nil {
		return
	}
	folder.contents = t.next()
	if c.kind != written {
		folder.entries, t.entries = t.latest, t.latest
	}
	if c.kind == replaced {
		t.drop(t.byDir[path.Join(folder.dir, c.name)])
	}
}

// drop stops watching a folder, which may be nil, and all that is below it.
func (t *treeWatch) drop(folder *watchedFolder) {
	if folder == nil {
		return
	}
	delete(t.byDir, folder.dir)
	delete(t.byHandle, folder.handle)
	t.notifier.remove(folder.handle)
	t.entries = t.next()
	for _, child := range folder.below {
		t.drop(child)
	}
	if parent := t.byDir[path.Dir(folder.dir)]; parent != nil {
		parent.below = slices.DeleteFunc(parent.below, func(child *watchedFolder) bool { return child == folder })
	}
}
