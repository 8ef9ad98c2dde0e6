package journal

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
)

// stamp is what the file system says of a file. While it stays the same, so does the file.
type stamp struct {
	Mode              fs.FileMode
	Size              int64
	Modified, Changed int64 // in nanoseconds; only the system can set Changed
	Inode             uint64
}

// settledBefore reports whether any write after a moment must give the file another stamp.
// Clocks of file systems tick coarsely, so a write within the same tick would not.
func (s stamp) settledBefore(moment int64) bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return s.Changed+int64(tick) < moment
}

// node is one entry of a scanned tree.
type node struct {
	Name     string
	Stamp    stamp
	Skipped  bool   // git ignores it, or it is generated, so its creation is no change
	Listed   bool   // it is a skipped folder whose children are known all the same
	Children []node // sorted by name

	// A file's content is in git's objects, or in the baseline's pack, or nowhere.
	Blob   string
	Packed bool
	Offset int64
	Length int64
}

func (n *node) hasContent() bool { return n.Blob != "" || n.Packed }

// wantsCopy reports whether the baseline should have the entry's content.
func (n *node) wantsCopy() bool {
	if n.Skipped {
		return n.Stamp.Mode.IsRegular() && n.Stamp.Size <= maxIgnoredFileBytes && n.Name != ".git"
	}
	return !n.Stamp.Mode.IsDir() && n.Stamp.Size <= maxFileBytes
}

// child returns the entry with a name, or nil. n may be nil.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(n.Children, name, func(child node, name string) int { return strings.Compare(child.Name, name) }); found {
		return &n.Children[i]
	}
	return nil
}

// visit calls do for every entry below n, whose own path is dir. A folder comes before its contents.
func (n *node) visit(dir string, do func(dir string, entry *node)) {
	for i := range n.Children {
		child := &n.Children[i]
		do(dir, child)
		if len(child.Children) > 0 {
			child.visit(path.Join(dir, child.Name), do)
		}
	}
}

// tree is a scanned workspace.
type tree struct {
	Root    node
	Scanned int64 // when the scan began, in nanoseconds
}

// scanner lists a workspace. It reads only the folders that have changed since an earlier scan.
type scanner struct {
	view    *workspace.View
	earlier tree
	// keepSkipped keeps the earlier verdict on what is skipped. Otherwise a command that edits
	// .gitignore would seem to create or delete all that the file covers.
	keepSkipped bool

	differs atomic.Bool // the result is not the same as earlier
}

// folderJob is one folder that is still to be scanned.
type folderJob struct {
	path         string
	node, old    *node // old may be nil
	rulesChanged bool  // an ignore file above it has changed
}

func (s *scanner) scan(ctx context.Context) (tree, error) {
	result := tree{Scanned: time.Now().UnixNano()}
	root, err := openFolderAt(s.view.Root)
	if err != nil {
		return result, err
	}
	result.Root.Stamp, err = root.stat(".")
	root.close()
	top := folderJob{path: ".", node: &result.Root, old: &s.earlier.Root}
	for range workspace.Descend(top, func(job folderJob) ([]struct{}, []folderJob) { return nil, s.scanFolder(job) }) {
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
	}
	return result, err
}

func (s *scanner) unchanged(now, old *node) bool {
	return old != nil && old.Stamp == now.Stamp && old.Stamp.settledBefore(s.earlier.Scanned)
}

func (s *scanner) scanFolder(job folderJob) (below []folderJob) {
	folder, err := openFolderAt(s.view.Abs(job.path))
	if err != nil {
		job.node.Skipped = true
		return nil
	}
	defer folder.close()
	rulesChanged := job.rulesChanged || ignoreFileChanged(folder, job.old)
	if s.unchanged(job.node, job.old) && !rulesChanged && !s.anyNowCovered(job) {
		job.node.Children = slices.Clone(job.old.Children)
	} else {
		s.differs.Store(true)
		s.list(job)
	}
	job.node.Children = s.statChildren(folder, job)
	for i := range job.node.Children {
		switch child := &job.node.Children[i]; {
		case !child.Stamp.Mode.IsDir():
		case child.Skipped:
			s.scanIgnored(path.Join(job.path, child.Name), child, job.old.child(child.Name))
		default:
			below = append(below, folderJob{path.Join(job.path, child.Name), child, job.old.child(child.Name), rulesChanged})
		}
	}
	return below
}

// statChildren stamps a folder's entries. An entry that is unchanged keeps the place of its content.
func (s *scanner) statChildren(folder openFolder, job folderJob) []node {
	present := job.node.Children[:0]
	for _, listed := range job.node.Children {
		stamp, err := folder.stat(listed.Name)
		if err != nil {
			continue // It has just been removed.
		}
		child := node{Name: listed.Name, Stamp: stamp, Skipped: listed.Skipped || fileOf(stamp.Mode).Type == Absent}
		if old := job.old.child(child.Name); s.unchanged(&child, old) {
			child.Blob, child.Packed, child.Offset, child.Length = old.Blob, old.Packed, old.Offset, old.Length
		} else if !child.Skipped || stamp.Mode.IsRegular() {
			s.differs.Store(true)
		}
		present = append(present, child)
	}
	return present
}

func ignoreFileChanged(folder openFolder, old *node) bool {
	const name = ".gitignore"
	known := old.child(name)
	if known == nil {
		return false
	}
	stamp, _ := folder.stat(name) // A file that is gone has changed.
	return stamp != known.Stamp
}

// anyNowCovered reports whether an entry that was skipped no longer is, as after git add --force.
func (s *scanner) anyNowCovered(job folderJob) bool {
	return !s.keepSkipped && slices.ContainsFunc(job.old.Children, func(child node) bool {
		name, isFolder := path.Join(job.path, child.Name), child.Stamp.Mode.IsDir()
		return child.Skipped && !s.skips(workspace.Entry{Path: name, Withheld: s.view.Withheld(name, isFolder)}, isFolder)
	})
}

// list reads a folder's names, and decides which of them are skipped.
func (s *scanner) list(job folderJob) {
	entries, err := s.view.Entries(job.path)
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
		child := node{Name: entry.Name()}
		if old := job.old.child(child.Name); s.keepSkipped && old != nil && old.Stamp.Mode.IsDir() == entry.IsDir() {
			child.Skipped = old.Skipped
		} else {
			child.Skipped = s.skips(entry, entry.IsDir())
		}
		job.node.Children[i] = child
	}
}

// skips is true for what git ignores, and for git's own files. A private file such as .env is
// covered even if git ignores it, because it is the user's work and has no other copy.
func (s *scanner) skips(entry workspace.Entry, isFolder bool) bool {
	switch name := path.Base(entry.Path); {
	case name == ".git":
		return true
	case isFolder && isGeneratedFolder(name):
		return !s.view.Tracked(entry.Path, true)
	}
	return entry.Withheld != nil && !entry.Confidential()
}
