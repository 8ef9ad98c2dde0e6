package journal

import (
	"context"
	"os"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// scanner lists a workspace, and notes whether it differs from an earlier scan.
type scanner struct {
	view    *workspace.View
	earlier tree
	// keepSkipped keeps the earlier verdict on what is skipped. Otherwise a command that edits
	// .gitignore would seem to create or delete all that the file covers.
	keepSkipped bool
	// trustWatch examines files only where the system has reported a write. It can miss a change.
	trustWatch bool

	differs atomic.Bool // the result is not the same as earlier
}

// folderJob is one folder that is still to be scanned.
type folderJob struct {
	path      string
	node, old *node // old may be nil
}

func (s *scanner) scan(ctx context.Context) (tree, error) {
	result := tree{Scanned: time.Now().UnixNano()}
	if _, err := os.Stat(s.view.Root); err != nil {
		return result, err
	}
	result.Root.Stamp = folders.StampOf(s.view.Root)
	top := folderJob{path: ".", node: &result.Root, old: &s.earlier.Root}
	for range workspace.Descend(top, func(job folderJob) ([]struct{}, []folderJob) { return nil, s.scanFolder(job) }) {
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
	}
	return result, nil
}

func (s *scanner) unchanged(now, old *node) bool {
	return old != nil && old.Stamp == now.Stamp && old.Stamp.SettledBefore(s.earlier.Scanned)
}

func (s *scanner) scanFolder(job folderJob) (below []folderJob) {
	s.list(job)
	// A folder's own times do not count. They change even if all that has come has gone again.
	if old := job.old; old == nil || old.Skipped != job.node.Skipped || old.Stamp.Mode != job.node.Stamp.Mode {
		s.differs.Store(true)
	}
	s.compareChildren(job.node, job.old)
	for i := range job.node.Children {
		switch child := &job.node.Children[i]; {
		case !child.Stamp.Mode.IsDir():
		case child.Skipped:
			s.scanIgnored(path.Join(job.path, child.Name), child, job.old.child(child.Name))
		default:
			below = append(below, folderJob{path.Join(job.path, child.Name), child, job.old.child(child.Name)})
		}
	}
	return below
}

// compareChildren lets each entry that is unchanged keep the place of its content.
func (s *scanner) compareChildren(folder, earlier *node) {
	kept := 0
	for i := range folder.Children {
		child := &folder.Children[i]
		old := earlier.child(child.Name)
		if old != nil {
			kept++
		}
		switch {
		case old == nil || old.Stamp.Mode.Type() != child.Stamp.Mode.Type():
			s.differs.Store(true)
		case s.unchanged(child, old):
			child.Blob, child.Packed, child.Offset, child.Length = old.Blob, old.Packed, old.Offset, old.Length
		case !child.Stamp.Mode.IsDir() && (!child.Skipped || child.Stamp.Mode.IsRegular()):
			s.differs.Store(true)
		}
		// Whether a folder is skipped may depend on what it holds, so its own scan compares that.
		if old != nil && old.Skipped != child.Skipped && (child.Skipped || !child.Stamp.Mode.IsDir()) {
			s.differs.Store(true)
		}
	}
	if earlier != nil && kept < len(earlier.Children) {
		s.differs.Store(true)
	}
}

// list fills in a folder's entries, and decides which of them are skipped.
func (s *scanner) list(job folderJob) {
	entriesOf := s.view.EntriesWithStamps
	if s.trustWatch {
		entriesOf = s.view.EntriesWithWatchedStamps
	}
	entries, err := entriesOf(job.path)
	isGenerated := slices.ContainsFunc(entries, func(entry workspace.Entry) bool {
		return workspace.MarksGeneratedFolder(entry.Name())
	})
	wasCovered := s.keepSkipped && job.old != nil
	if err != nil || isGenerated && job.path != "." && !wasCovered && !s.view.Tracked(job.path, true) {
		job.node.Skipped = true
		return
	}
	job.node.Children = make([]node, len(entries))
	for i, entry := range entries {
		child := node{Attributes: Attributes{Name: entry.Name(), Stamp: *entry.Stamp}}
		var old *node
		if s.keepSkipped {
			old = job.old.child(child.Name)
		}
		if old != nil && old.Stamp.Mode.IsDir() == entry.IsDir() {
			child.Skipped = old.Skipped
		} else {
			child.Skipped = s.skips(entry)
		}
		child.Skipped = child.Skipped || fileOf(child.Stamp.Mode).Type == Absent
		job.node.Children[i] = child
	}
}

// skips is true for what git ignores, and for git's own files. A private file such as .env is
// covered even if git ignores it, because it is the user's work and has no other copy.
func (s *scanner) skips(entry workspace.Entry) bool {
	switch name := entry.Name(); {
	case name == ".git":
		return true
	case entry.IsDir() && isGeneratedFolder(name):
		return !s.view.Tracked(entry.Path, true)
	}
	return entry.Withheld != nil && !entry.Confidential()
}
