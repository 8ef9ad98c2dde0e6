package journal

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"

	"aiserve/assistant/workspace/folders"
)

// comparison turns two scans into changes.
type comparison struct {
	scanner  *scanner
	baseline baseline
	until    time.Time

	suspects  []suspect
	uncovered []string

	// These hold skipped entries, so that one which has moved can be named with its new path.
	removed  map[string]folders.Stamp
	appeared map[uint64]string // by inode
}

// suspect is a path whose stamps differ. Either node is nil where nothing is at the path.
type suspect struct {
	path     string
	old, now *node
	later    bool // it was written after the command's process died
}

// compareFolders notes the differences below a path. Either node may be nil.
func (c *comparison) compareFolders(dir string, old, now *node) {
	if old != nil {
		for i := range old.Children {
			child := now.child(old.Children[i].Name)
			// In an ignored folder only a removal counts, since other programs may be writing there.
			if !old.Listed || child == nil || child.Listed {
				c.compareEntries(dir, &old.Children[i], child)
			}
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
	if (old != nil && old.Skipped || now != nil && now.Skipped) && !c.followsSkipped(name, old, now) {
		return
	}
	isLater := now != nil && !c.until.IsZero() && now.Stamp.Changed > c.until.UnixNano()
	sameFolder := old != nil && now != nil && now.Stamp.Mode.IsDir() && old.Stamp.Mode == now.Stamp.Mode
	if !sameFolder && (!isLater || old != nil && old.Stamp.Mode.IsRegular()) {
		c.suspects = append(c.suspects, suspect{name, old, now, isLater})
	}
	c.compareFolders(name, old, now)
}

// followsSkipped reports whether an entry that is or was skipped is compared all the same, as a
// file that was there before is. It notes the losses among the rest.
func (c *comparison) followsSkipped(name string, old, now *node) bool {
	switch {
	case old == nil:
		c.appeared[now.Stamp.Inode] = name
	case !old.Skipped:
		c.uncovered = append(c.uncovered, name) // It can no longer be read.
	case old.Listed && (now == nil || now.Listed):
		return true
	case now == nil && !old.hasContent():
		c.removed[name] = old.Stamp
	case now == nil:
		return true
	default: // A log is left out, since other programs write to it all the time.
		return old.Stamp.Mode.IsRegular() && path.Ext(name) != ".log"
	}
	return false
}

// load reads both versions of each suspect, as far as the limits allow.
func (c *comparison) load(ctx context.Context) (found Difference, err error) {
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
		return Difference{}, err
	}
	disk, err := OpenDisk(view.Root, "")
	if err != nil {
		return Difference{}, err
	}
	defer disk.Close()
	for _, each := range covered {
		change, known := Change{Path: each.path}, true
		if each.old != nil {
			change.Before, change.Ignored = fileOf(each.old.Stamp.Mode), each.old.Skipped
			if change.Before.Type != Folder {
				change.Before.Data, known = contents[each.old]
			}
		}
		var unreadable error
		if each.now != nil {
			change.After, unreadable = disk.Read(each.path)
		}
		switch {
		case !known || unreadable != nil:
			c.uncovered = append(c.uncovered, each.path)
		case change.IsEmpty():
		case each.later:
			found.Later = append(found.Later, change)
		case each.old != nil && each.old.Skipped && each.now != nil && !change.Before.IsText():
			c.uncovered = append(c.uncovered, each.path) // Every build would otherwise stand between /undo and the last edit.
		default:
			found.Changes = append(found.Changes, change)
		}
	}
	for name, stamp := range c.removed {
		if target, moved := c.appeared[stamp.Inode]; moved && stamp.Inode != 0 && path.Base(target) == path.Base(name) {
			name += " (now " + target + ")"
		}
		c.uncovered = append(c.uncovered, name)
	}
	slices.SortFunc(found.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	found.Uncovered = slices.Sorted(slices.Values(c.uncovered))
	return found, nil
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
	return folders.Stamp{Changed: born}.SettledBefore(c.baseline.Tree.Scanned)
}
