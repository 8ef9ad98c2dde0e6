package journal

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"
)

// comparison turns two scans into changes.
type comparison struct {
	scanner  *scanner
	baseline baseline
	until    time.Time

	suspects  []suspect
	uncovered []string
}

// suspect is a path whose stamps differ. Either node is nil where nothing is at the path.
type suspect struct {
	path     string
	old, now *node
}

// compareFolders notes the differences below a path. Either node may be nil.
func (c *comparison) compareFolders(dir string, old, now *node) {
	if old != nil {
		for i := range old.Children {
			c.compareEntries(dir, &old.Children[i], now.child(old.Children[i].Name))
		}
	}
	if now != nil {
		for i := range now.Children {
			if old.child(now.Children[i].Name) == nil {
				c.compareEntries(dir, nil, &now.Children[i])
			}
		}
	}
}

func (c *comparison) compareEntries(dir string, old, now *node) {
	entry := cmp.Or(now, old)
	if now != nil && !now.Stamp.Mode.IsDir() && c.scanner.unchanged(now, old) {
		return
	}
	name := path.Join(dir, entry.Name)
	switch {
	case old != nil && old.Skipped && now == nil && old.hasContent():
	case old != nil && old.Skipped && now == nil:
		c.uncovered = append(c.uncovered, name)
		return
	case old != nil && old.Skipped || now != nil && now.Skipped:
		if old != nil && !old.Skipped {
			c.uncovered = append(c.uncovered, name) // It can no longer be read.
		}
		return
	}
	isLater := now != nil && !c.until.IsZero() && now.Stamp.Changed > c.until.UnixNano()
	sameFolder := old != nil && now != nil && now.Stamp.Mode.IsDir() && old.Stamp.Mode == now.Stamp.Mode
	if !isLater && !sameFolder {
		c.suspects = append(c.suspects, suspect{name, old, now})
	}
	c.compareFolders(name, old, now)
}

// load reads both versions of each suspect, as far as the limits allow.
func (c *comparison) load(ctx context.Context) (changes []Change, uncovered []string, err error) {
	view := c.scanner.view
	covered := c.selectCovered()
	var oldFiles []*node
	for _, each := range covered {
		if each.old != nil && !each.old.Stamp.Mode.IsDir() {
			oldFiles = append(oldFiles, each.old)
		}
	}
	contents, err := c.baseline.contents(ctx, view, oldFiles)
	if err != nil {
		return nil, nil, err
	}
	disk, err := OpenDisk(view.Root, "")
	if err != nil {
		return nil, nil, err
	}
	defer disk.Close()
	for _, each := range covered {
		change, known := Change{Path: each.path}, true
		if each.old != nil {
			change.Before = fileOf(each.old.Stamp.Mode)
			if change.Before.Type != Folder {
				change.Before.Data, contents, known = contents[0], contents[1:], each.old.hasContent()
			}
		}
		var unreadable error
		if each.now != nil {
			change.After, unreadable = disk.Read(each.path)
		}
		if !known || unreadable != nil {
			c.uncovered = append(c.uncovered, each.path)
		} else if !change.IsEmpty() {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(c.uncovered)
	return changes, c.uncovered, nil
}

// selectCovered returns the suspects that can be taken back, and notes the rest as uncovered.
func (c *comparison) selectCovered() (covered []suspect) {
	// What git does not hold comes first, since it has no other copy. Small files come before large ones.
	rank := func(each suspect) int64 {
		if each.old == nil || each.old.Blob != "" {
			return maxChangeBytes + each.size()
		}
		return each.size()
	}
	slices.SortFunc(c.suspects, func(a, b suspect) int { return cmp.Compare(rank(a), rank(b)) })
	var total int64
	restorable := map[uint64]bool{} // by inode
	var added []suspect
	for _, each := range c.suspects {
		hasOld := each.old == nil || each.old.Stamp.Mode.IsDir() || each.old.hasContent()
		switch {
		case !hasOld && each.now != nil && each.now.Stamp == each.old.Stamp:
			continue // It was a suspect only because it is new, and there is no copy to compare it with.
		case !hasOld || total+each.size() > maxChangeBytes:
			c.uncovered = append(c.uncovered, each.path)
			continue
		case each.old == nil:
			added = append(added, each)
		default:
			restorable[each.old.Stamp.Inode] = true
			covered = append(covered, each)
		}
		total += each.size()
	}
	for _, each := range added {
		// A file that was moved here from a place that is not covered must not be deleted by an undo.
		if !each.now.Stamp.Mode.IsDir() && !restorable[each.now.Stamp.Inode] && c.existedBefore(each) {
			c.uncovered = append(c.uncovered, each.path)
		} else {
			covered = append(covered, each)
		}
	}
	return covered
}

func (s suspect) size() (total int64) {
	for _, version := range []*node{s.old, s.now} {
		if version != nil && !version.Stamp.Mode.IsDir() {
			total += version.Stamp.Size
		}
	}
	return total
}

// existedBefore reports whether the file at a new path is older than the command. Where the file
// system keeps no birth time, the time of the last write stands in.
func (c *comparison) existedBefore(added suspect) bool {
	born := added.now.Stamp.Modified
	if info, err := times.Lstat(c.scanner.view.Abs(added.path)); err == nil && info.HasBirthTime() {
		born = info.BirthTime().UnixNano()
	}
	return stamp{Changed: born}.settledBefore(c.baseline.Tree.Scanned)
}
