package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"aiserve/assistant/workspace"
)

// Disk reads and writes the files of one root, with no privacy rules. No path can lead outside
// the root, and the root itself is never created.
type Disk struct {
	root  *os.Root
	draft string // the name under which a file is written before it replaces the old one
}

// OpenDisk opens a root for the change with this ID. Close must be called.
func OpenDisk(root, id string) (*Disk, error) {
	opened, err := os.OpenRoot(root)
	if err != nil {
		return nil, fmt.Errorf("the workspace's folder has been moved or deleted: %w", err)
	}
	return &Disk{root: opened, draft: ".aiserve-" + id}, nil
}

// Close releases the root.
func (d *Disk) Close() { _ = d.root.Close() }

// Read returns what is at a path now. It does not follow a link there.
func (d *Disk) Read(name string) (file File, err error) {
	info, err := d.root.Lstat(name)
	if isMissing(err) {
		return File{}, nil
	}
	if err != nil {
		return File{}, workspace.Cause(err)
	}
	file = fileOf(info.Mode())
	switch {
	case file.Type == Link:
		file.Data, err = d.root.Readlink(name)
	case file.Type == Regular && info.Size() > maxFileBytes:
		err = errTooLarge
	case file.Type == Regular:
		var data []byte
		data, err = d.root.ReadFile(name)
		file.Data = string(data)
	case file.Type == Absent:
		err = errors.New("it is not a regular file")
	}
	return file, workspace.Cause(err)
}

var errTooLarge = fmt.Errorf("it is larger than %d MB", maxFileBytes>>20)

// isMissing is also true where a file stands in the place of a parent folder.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// fileOf returns a version with no data. Pipes, sockets and devices count as absent.
func fileOf(mode fs.FileMode) File {
	switch {
	case mode.IsRegular():
		return File{Type: Regular, Permissions: mode & permissionBits}
	case mode.IsDir():
		return File{Type: Folder, Permissions: mode & permissionBits}
	case mode&fs.ModeSymlink != 0:
		return File{Type: Link}
	}
	return File{}
}

// Steps orders changes so that each can be written alone. Removals come first, deepest first.
// The rest follow, with each folder before its contents. A change of type becomes two steps.
func Steps(changes []Change) []Change {
	var removals, others []Change
	for _, change := range changes {
		if change.Before.Type != Absent && change.Before.Type != change.After.Type {
			removals = append(removals, Change{Path: change.Path, Before: change.Before})
			change.Before = File{}
		}
		if change.After.Type != Absent {
			others = append(others, change)
		}
	}
	slices.SortFunc(removals, func(a, b Change) int { return strings.Compare(b.Path, a.Path) })
	slices.SortFunc(others, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return append(removals, others...)
}

// Write makes one step. It returns workspace.ErrMoved, and changes nothing, if the path no longer
// holds step.Before. A folder that is not empty is not removed, and that is no error.
func (d *Disk) Write(step Change) error {
	if err := d.verify(step); err != nil {
		return err
	}
	name, after := step.Path, step.After
	var err error
	switch {
	case after.Type == Absent && step.Before.Type == Folder:
		_ = d.root.Remove(name) // What is still in it is not ours.
	case after.Type == Absent:
		err = d.root.Remove(name)
	case after.SameContent(step.Before):
		err = d.root.Chmod(name, cmp.Or(after.Permissions, step.Before.Permissions))
	case after.Type == Folder:
		if err = d.root.Mkdir(name, 0o777); err == nil && after.Permissions != 0 {
			err = d.root.Chmod(name, after.Permissions|0o700) // Its contents are still to be written.
		}
	case after.Type == Link:
		if err = d.root.Symlink(after.Data, d.draftFor(name)); err == nil {
			err = d.publish(step)
		}
	default:
		err = d.writeFile(step)
	}
	return workspace.Cause(err)
}

func (d *Disk) verify(step Change) error {
	current, err := d.Read(step.Path)
	if err == nil && !current.SameContent(step.Before) {
		return workspace.ErrMoved
	}
	return err
}

func (d *Disk) draftFor(name string) string { return path.Join(path.Dir(name), d.draft) }

// RemoveDraft removes the draft that an interrupted write of a path may have left.
func (d *Disk) RemoveDraft(name string) { _ = d.root.Remove(d.draftFor(name)) }

// writeFile replaces a file atomically if a new file can have all that identifies the old one.
// Otherwise it writes in place, which keeps hard links, the owner and a mount.
func (d *Disk) writeFile(step Change) error {
	defer d.RemoveDraft(step.Path)
	err := d.writeDraft(step)
	if err == nil {
		err = d.publish(step)
	}
	needsInPlace := errors.Is(err, errIdentity) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY)
	if needsInPlace && step.Before.Type == Regular {
		return d.overwrite(step)
	}
	return err
}

var errIdentity = errors.New("a new file cannot take the old file's place")

func (d *Disk) writeDraft(step Change) (err error) {
	permissions := cmp.Or(step.After.Permissions, step.Before.Permissions)
	draft, err := d.root.OpenFile(d.draftFor(step.Path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(permissions.Perm(), 0o666))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, draft.Close()) }()
	if step.Before.Type == Regular {
		old, err := d.root.Open(step.Path)
		if err != nil {
			return err
		}
		if err := cmp.Or(copyIdentity(draft, old), old.Close()); err != nil {
			return err
		}
	}
	if _, err := draft.WriteString(step.After.Data); err != nil {
		return err
	}
	if permissions != 0 {
		err = draft.Chmod(permissions)
	}
	return cmp.Or(err, draft.Sync())
}

// publish checks the path once more, because writing the draft took time.
func (d *Disk) publish(step Change) error {
	defer d.RemoveDraft(step.Path)
	if err := d.verify(step); err != nil {
		return err
	}
	return d.root.Rename(d.draftFor(step.Path), step.Path)
}

// overwrite truncates last, so that the old text can be put back even on a full disk.
func (d *Disk) overwrite(step Change) error {
	if err := d.verify(step); err != nil {
		return err
	}
	file, err := d.root.OpenFile(step.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	put := func(data string) error {
		if _, err := file.WriteAt([]byte(data), 0); err != nil {
			return err
		}
		return cmp.Or(file.Truncate(int64(len(data))), file.Sync())
	}
	if err = put(step.After.Data); err != nil {
		err = errors.Join(err, put(step.Before.Data))
	} else if step.After.Permissions != 0 && step.After.Permissions != step.Before.Permissions {
		err = file.Chmod(step.After.Permissions)
	}
	return cmp.Or(err, file.Close())
}

// IsTorn reports whether current is what an interrupted overwrite leaves: the start of the new
// text over the rest of the old.
func (c Change) IsTorn(current File) bool {
	if current.Type != Regular || c.Before.Type != Regular || len(current.Data) < len(c.Before.Data) ||
		current.SameContent(c.Before) || current.SameContent(c.After) {
		return false
	}
	written := 0
	for written < min(len(current.Data), len(c.After.Data)) && current.Data[written] == c.After.Data[written] {
		written++
	}
	return current.Data[written:] == c.Before.Data[min(written, len(c.Before.Data)):]
}
