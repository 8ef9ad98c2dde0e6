package journal

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
)

// File is one version of a regular file, a folder or a symbolic link. Its zero value means that
// nothing is at the path.
type File struct {
	Type        FileType
	Permissions fs.FileMode // zero means that they stay as they are, or are the default for a new file
	Data        string      // a regular file's bytes, or a link's target
}

// FileType says what is at a path.
type FileType int

// The types of file. Their numbers are part of the stored format.
const (
	Absent FileType = iota
	Regular
	Folder
	Link
)

// permissionBits are the bits of a mode that chmod sets.
const permissionBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// SameContent reports whether two versions differ at most in their permissions.
func (f File) SameContent(other File) bool { return f.Type == other.Type && f.Data == other.Data }

// IsText reports whether a version can be shown in a diff and merged by lines. An absent file is empty text.
func (f File) IsText() bool {
	return f.Type == Absent || f.Type == Regular && strings.IndexByte(f.Data, 0) < 0
}

// Change is what has happened at one path.
type Change struct {
	Path          string // from the root, with forward slashes
	Before, After File
	InBuffer      bool // it was made in the editor's buffer, and not on disk
	Ignored       bool // git ignored the path beforehand, so it stays withheld even if the rule has gone too
	Unsaved       File // what the editor's buffer held when the file was removed, if that was not Before
}

// AsSeen returns the change as the user saw it, with any unsaved text in the place of the disk's.
func (c Change) AsSeen() Change {
	if c.Unsaved.Type != Absent {
		c.Before.Data, c.Unsaved = c.Unsaved.Data, File{}
	}
	return c
}

// FromEdit converts the changes of an edit, which know only texts.
func FromEdit(set edit.Set) (changes []Change) {
	for _, each := range set {
		change := Change{Path: each.Path}
		if !each.Creates {
			change.Before = File{Type: Regular, Data: each.Before}
		}
		if !each.Deletes {
			change.After = File{Type: Regular, Data: each.After}
		}
		changes = append(changes, change)
	}
	return changes
}

// AsEdit is the reverse of FromEdit.
func (c Change) AsEdit() edit.Change {
	return edit.Change{Path: c.Path, Before: c.Before.Data, After: c.After.Data, Creates: c.Before.Type == Absent, Deletes: c.After.Type == Absent}
}

// IsEmpty reports whether the change leaves its path as it was.
func (c Change) IsEmpty() bool { return c.Before == c.After }

// OnlyFolders reports whether the change makes, removes or alters a folder, and no file.
func (c Change) OnlyFolders() bool {
	return (c.Before.Type == Folder || c.Before.Type == Absent) && (c.After.Type == Folder || c.After.Type == Absent)
}

// Inverse returns the changes that take these back, in the order in which they must be made.
func Inverse(changes []Change) (inverse []Change) {
	for _, change := range slices.Backward(changes) {
		change.Before, change.After, change.Unsaved = change.After, change.Before, File{}
		inverse = append(inverse, change)
	}
	return inverse
}

// Onto makes the change on top of what its path holds now, and returns the result. It keeps all
// that has happened there since Before, and fails if it cannot.
func (c Change) Onto(current File) (File, error) {
	result := current
	switch {
	case current.SameContent(c.After) || c.Before.SameContent(c.After):
	case current.SameContent(c.Before):
		result.Type, result.Data = c.After.Type, c.After.Data
	case current.Type == Absent && c.After.Type == Folder:
	case current.Type == Absent:
		return current, fmt.Errorf("%s has been closed, moved or deleted meanwhile", c.Path)
	case current.IsText() && c.Before.IsText() && c.After.IsText():
		merged, err := c.AsEdit().Onto(current.Data)
		if err != nil {
			return current, err
		}
		result.Data = merged.After
	default:
		return current, fmt.Errorf("%s has changed meanwhile", c.Path)
	}
	if result.Type == Absent {
		return File{}, nil
	}
	if result.Type != current.Type || current.Permissions == c.Before.Permissions && c.After.Permissions != 0 {
		result.Permissions = c.After.Permissions
	}
	return result, nil
}

// Join merges each run of changes to one path into a single change, and drops the empty ones. A
// run ends where someone else has changed the path in between.
func Join(changes []Change) (joined []Change) {
	latest := map[string]int{}
	for _, change := range changes {
		if i, seen := latest[change.Path]; seen && joined[i].After.SameContent(change.Before) {
			joined[i].After = change.After
			continue
		}
		latest[change.Path] = len(joined)
		joined = append(joined, change)
	}
	return slices.DeleteFunc(joined, func(change Change) bool {
		unknown := change.Before.Permissions == 0 || change.After.Permissions == 0
		return change.IsEmpty() || unknown && change.Before.SameContent(change.After)
	})
}
