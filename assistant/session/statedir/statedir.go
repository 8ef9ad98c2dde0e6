// Package statedir keeps a project's state folder with its project. The folder is named after the
// root's path, so it must move when the root moves, and make way when another project takes that path.
package statedir

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"time"

	"aiserve/assistant/workspace"
)

// refreshInterval is how often the record of a project in use is brought up to date.
const refreshInterval = time.Minute

// noticeFile holds what the user has not been told yet. The process that moves a state folder may have no user to tell.
const noticeFile = "notice"

// Dir is the state folder of the one folder that was at a root's path when Open was called.
type Dir struct {
	root, path, home string

	mu        sync.Mutex
	folder    folderID  // zero if there was no folder at the root's path
	record    record    // its Root is "" until the state folder has a record
	synced    fileStamp // of the record's file, as this process last saw it
	err       error
	refreshed time.Time

	refreshing sync.Mutex // held while the record is brought up to date
}

// Open makes the folder at path hold the state of root, or nothing if root has no state. path is
// one of the state folders, which all lie side by side. home is the user's home folder.
func Open(root, path, home string) *Dir {
	d := &Dir{root: root, path: path, home: home, folder: identify(root)}
	if d.folder.exists() {
		d.sync()
	}
	return d
}

// Check reports whether the root's path still leads to the same folder, or to none. If it does,
// Check also undoes what other processes have done to the state folder since. It usually costs three system calls.
func (d *Dir) Check() (sameFolder bool) {
	now := identify(d.root)
	d.mu.Lock()
	defer d.mu.Unlock()
	return !now.exists() || d.follow(now)
}

// follow reports whether now is the root's own folder, and if so brings the state folder in line with it.
func (d *Dir) follow(now folderID) bool {
	if !now.exists() || !now.matches(d.folder) {
		return false
	}
	now.GitBorn = cmp.Or(now.GitBorn, d.folder.GitBorn)
	if now != d.folder || d.err != nil || stampOf(d.path) != d.synced {
		d.folder = now
		d.sync()
	}
	return true
}

func (d *Dir) sync() {
	if d.err = d.claim(); d.err != nil {
		return
	}
	d.synced = stampOf(d.path)
	d.record = readRecord(d.path)
	// An older version's state has no record, and a record that was adopted describes the old place.
	if d.synced.exists && (d.record.Root != d.root || d.record.Folder != d.folder) {
		d.writeRecord()
	}
}

// Err says why the state folder could not be moved. It must not be used then, because it may be another project's.
func (d *Dir) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// MarkUsed says that state is about to be stored. It writes the record if there is none, and
// adds the details that take longer in the background.
func (d *Dir) MarkUsed() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.folder.exists() || d.err != nil {
		return
	}
	// The state folder has gone if the root was moved, and another process has adopted the state.
	if !stampOf(d.path).exists && os.MkdirAll(d.path, 0o700) == nil {
		d.writeRecord()
	}
	if time.Since(d.refreshed) > refreshInterval && d.refreshing.TryLock() {
		d.refreshed = time.Now()
		go func() {
			defer d.refreshing.Unlock()
			d.refresh()
		}()
	}
}

// Close brings the record up to date, if there is any state.
func (d *Dir) Close() {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	d.refresh()
}

// refresh records what the root holds now. It holds no lock while it waits for git.
func (d *Dir) refresh() {
	d.mu.Lock()
	known, inUse := d.record.Contents, d.inUse()
	d.mu.Unlock()
	if !inUse {
		return
	}
	contents := describe(d.view(), known)
	d.mu.Lock()
	defer d.mu.Unlock()
	if !contents.equal(known) && d.inUse() {
		d.record.Contents = contents
		d.writeRecord()
	}
}

// inUse reports whether the root is still at its path, and has state.
func (d *Dir) inUse() bool {
	return stampOf(d.path).exists && d.follow(identify(d.root)) && d.err == nil
}

func (d *Dir) writeRecord() {
	d.record.moveTo(d.root, d.folder)
	_ = d.record.write(d.path) // The history warns if the state folder cannot be written.
	d.synced = stampOf(d.path)
}

func (d *Dir) view() *workspace.View {
	return workspace.NewView(workspace.Editor{}, d.root, d.home, nil)
}

// CurrentPath returns where a path is now that was stored at some time. ok is false if the path was not in this project.
func (d *Dir) CurrentPath(path string, storedAt time.Time) (current string, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, former := range d.record.Former {
		if relative, inside := workspace.Relative(former.Root, path); inside && storedAt.Before(former.Until) {
			return filepath.Join(d.root, relative), true
		}
	}
	_, inside := workspace.Relative(d.root, path)
	return path, inside
}

// TakeNotice returns, once, what the user should know about a move of the state folder. It is usually "".
func (d *Dir) TakeNotice() string {
	path := filepath.Join(d.path, noticeFile)
	text, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		return ""
	}
	return string(text)
}

// RootOf returns the root that a state folder belongs to, or "" if the folder does not say.
func RootOf(path string) string { return readRecord(path).Root }
