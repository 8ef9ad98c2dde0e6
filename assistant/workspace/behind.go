package workspace

import (
	"errors"
	"sync/atomic"
)

// A buffer is behind its file if the file has changed on disk, and the user has typed on in the old
// version. Its text alone would revert that change, so a view reads the two merged.

// ErrDiverged means that a buffer's unsaved text cannot be merged with a change on disk.
var ErrDiverged = errors.New("it has changed on disk, and the same lines have unsaved changes in the editor: save or reload it first")

// MergeFunc gives a buffer's text the change that has turned base into onDisk. Those two are decoded.
type MergeFunc func(base, onDisk, buffer string) (string, error)

// BasedOn returns the document as one that was typed on top of base, a decoded version of its file.
func (d Document) BasedOn(base string) Document {
	d.base = new(atomic.Pointer[string])
	d.base.Store(&base)
	d.loaded = &base
	return d
}

// MarkMerged notes that the buffer has been given all that onDisk held. It also reaches the
// buffer's later versions, up to its next save, since the editor reports the write as one of those.
func (d *Document) MarkMerged(onDisk string) {
	if d.base != nil {
		d.base.Store(&onDisk)
	}
}

// ChangeSinceLoad compares the file with the version that the editor last read or wrote. Both are decoded.
func (d *Document) ChangeSinceLoad() (loaded, onDisk string, changed bool) {
	if d.loaded == nil {
		return "", "", false
	}
	onDisk, err := readAgain(d.Key, *d.loaded)
	return *d.loaded, onDisk, err == nil && onDisk != *d.loaded
}

// changeOnDisk compares the file with the buffer's base. A file that has gone, or is no text, has no change to merge.
func (d *Document) changeOnDisk() (base, onDisk string, changed bool) {
	if d.base != nil {
		base = *d.base.Load()
	}
	onDisk, err := readAgain(d.Key, base)
	return base, onDisk, err == nil && onDisk != base
}

// MergedText returns a buffer's text, with the change on disk if it is unsaved and behind its file.
// With ErrDiverged it returns the text as it is.
func (v *View) MergedText(document *Document) (string, error) {
	if v.Merge == nil || document.base == nil || !document.Unsaved() {
		return document.Text, nil
	}
	base, onDisk, changed := document.changeOnDisk()
	if !changed {
		return document.Text, nil
	}
	merged, err := v.Merge(base, onDisk, document.Text)
	if err != nil {
		return document.Text, ErrDiverged
	}
	return merged, nil
}

// IsBehind reports whether an unsaved buffer lacks a change that its file has had on disk.
func (v *View) IsBehind(document *Document) bool {
	merged, err := v.MergedText(document)
	return err != nil || merged != document.Text
}
