package statedir

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"aiserve/assistant/workspace"
)

// lockFile lies beside the state folders. A process holds it while it moves them.
const lockFile = "move.lock"

// state is a state folder with its record.
type state struct {
	record
	path string
}

// claim moves the root's state to the root's state folder, and any other project's state out of it.
func (d *Dir) claim() error {
	if d.isSettled(d.findState()) {
		return nil
	}
	const patience, retryDelay = 2 * time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(filepath.Join(filepath.Dir(d.path), lockFile))
	_, err := lock.TryLockContext(ctx, retryDelay)
	if err == nil {
		defer func() { _ = lock.Unlock() }() // The lock ends with the process in any case.
		err = d.move(d.findState())          // Another process may have been first.
	}
	if err != nil {
		return fmt.Errorf("this folder has moved or replaces another, and the stored state could not be moved to match: %w (close the other windows that use it, or make %s writable)", err, filepath.Dir(d.path))
	}
	return nil
}

// isSettled reports whether nothing has to move, given the root's state.
func (d *Dir) isSettled(own state) bool {
	return own.path == d.path || own.path == "" && readRecord(d.path).Root == ""
}

// findState returns the root's state, whose path is "" if there is none. The folder's ID counts
// before its contents, because two checkouts of one repository may have swapped their names.
func (d *Dir) findState() state {
	here := state{readRecord(d.path), d.path}
	if here.Folder.matches(d.folder) {
		return here
	}
	others := d.otherStates()
	if i := slices.IndexFunc(others, func(other state) bool {
		return d.folder.unique() && other.Folder.matches(d.folder) && d.mayAdopt(other)
	}); i >= 0 {
		return others[i]
	}
	if here.Root == "" && stampOf(d.path).exists {
		return here // An older version has stored it, and knew its project by the path alone.
	}
	files := sampleFiles(d.root)
	for _, candidate := range slices.Insert(others, 0, here) {
		if candidate.Contents.hasFiles(files) && d.mayAdopt(candidate) || d.wasRemade(candidate, files) {
			return candidate
		}
	}
	return state{}
}

// wasRemade reports whether the root is a state's project at its old path, after a remount, a new `git init` or a fresh clone.
func (d *Dir) wasRemade(s state, files []string) bool {
	if s.Root != d.root {
		return false
	}
	return s.Folder.Born == d.folder.Born && countShared(s.Contents.Files, files) > 0 || s.Contents.hasRepository(d.view())
}

// otherStates lists the other state folders that have a record. Of those that were set aside for one path, the latest is first.
func (d *Dir) otherStates() (states []state) {
	parent := filepath.Dir(d.path)
	entries, _ := os.ReadDir(parent) // There may be no state at all yet.
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(parent, entry.Name())
		if !entry.IsDir() || path == d.path {
			continue
		}
		if found := readRecord(path); found.Root != "" {
			states = append(states, state{found, path})
		}
	}
	return states
}

// mayAdopt reports whether a state's folder has left its path. If it has not, the root is a copy or a second mount of it.
func (d *Dir) mayAdopt(s state) bool {
	if s.Root == d.root || workspace.RealPath(s.Root) != s.Root {
		return true // A link may have been left in the folder's place.
	}
	now := identify(s.Root)
	if now == d.folder && strings.EqualFold(s.Root, d.root) {
		return true // Only the case of the name has changed, on a file system that ignores case.
	}
	// If the project was made anew at its own path, a mere copy elsewhere must not take its state.
	return !s.Folder.matches(now) && (s.Folder.matches(d.folder) || !s.Contents.hasFiles(sampleFiles(s.Root)))
}

// move puts the root's state in its place. It deletes nothing.
func (d *Dir) move(own state) error {
	if d.isSettled(own) {
		return nil
	}
	var notices []string
	if stampOf(d.path).exists {
		aside := d.path + "-until-" + time.Now().UTC().Format("20060102-150405.000000")
		if err := os.Rename(d.path, aside); err != nil {
			return err
		}
		notices = append(notices, fmt.Sprintf("Another project was at this path before. Its conversations and trust are not used here. They are kept in %s, and return to it when it is opened.", aside))
	}
	if own.path == "" {
		if err := os.MkdirAll(d.path, 0o700); err != nil {
			return err
		}
	} else if err := os.Rename(own.path, d.path); err != nil {
		return err
	}
	if own.Root != "" && own.Root != d.root {
		notices = append(notices, fmt.Sprintf("This project was at %s before. Its conversations and trust have moved with it.", own.Root))
	}
	// The record is written under the lock, so that the next process finds nothing to move.
	d.record = own.record
	d.writeRecord()
	_ = os.WriteFile(filepath.Join(d.path, noticeFile), []byte(strings.Join(notices, " ")), 0o600) // The move holds without it.
	return nil
}
