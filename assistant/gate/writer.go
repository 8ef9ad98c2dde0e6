package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/workspace"
)

// maxMerges is how often a change is merged again while the user is typing in its file.
const maxMerges = 4

// writer writes one set of changes to the buffers and files of a root.
type writer struct {
	session *session.Session
	root    string
	disk    *journal.Disk // nil if there is no folder, and only buffers can change
	set     changeSet
	chains  map[string][]journal.Change // the set's changes by path
	beneath map[string]bool             // open files whose buffer and whose file on disk change separately

	record  journal.Record
	pending *journal.Pending // nil if the journal could not be written
}

func newWriter(s *session.Session, root string, set changeSet) (w *writer, err error) {
	w = &writer{session: s, root: root, set: set, chains: map[string][]journal.Change{}, beneath: map[string]bool{}}
	for _, change := range set.changes {
		w.chains[change.Path] = append(w.chains[change.Path], change)
	}
	if root != "" {
		w.disk, err = journal.OpenDisk(root, set.header.ID)
	}
	return w, err
}

func (w *writer) close() {
	if w.disk != nil {
		w.disk.Close()
	}
}

func (w *writer) view() (*workspace.View, error) {
	return w.session.ViewOf(w.session.EditorNow(), w.root)
}

// buffer returns a path's open document. It asks the editor only about the paths whose changes belong in a buffer.
func (w *writer) buffer(view *workspace.View, name string) *workspace.Document {
	if w.set.edited[name] {
		return view.FetchBuffer(name)
	}
	return view.Buffer(name)
}

// planAll returns one change for each path that must change, and for each folder that must be made.
func (w *writer) planAll() (planned []journal.Change, err error) {
	view, err := w.view()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, wanted := range w.set.changes {
		if seen[wanted.Path] {
			continue
		}
		seen[wanted.Path] = true
		onDisk, err := w.planBeneathBuffer(view, wanted.Path)
		if err != nil {
			return nil, err
		}
		change, err := w.plan(view, w.chains[wanted.Path])
		if err != nil {
			return nil, err
		}
		planned = append(planned, slices.DeleteFunc([]journal.Change{change, onDisk}, journal.Change.IsEmpty)...)
	}
	return append(planned, w.missingFolders(planned)...), nil
}

// planBeneathBuffer handles a file that was removed or made on disk, and also edited in a buffer
// that is still unsaved. It returns the change on disk, and leaves the buffer's in the path's chain.
func (w *writer) planBeneathBuffer(view *workspace.View, name string) (journal.Change, error) {
	var inBuffer, onDisk []journal.Change
	for _, change := range w.chains[name] {
		if change.InBuffer {
			inBuffer = append(inBuffer, change)
		} else {
			onDisk = append(onDisk, change)
		}
	}
	comesOrGoes := slices.ContainsFunc(onDisk, func(change journal.Change) bool { return change.Before.Type != change.After.Type })
	if document := view.Buffer(name); document == nil || !document.Unsaved() || len(inBuffer) == 0 || !comesOrGoes || w.disk == nil {
		return journal.Change{}, nil
	}
	current, err := w.disk.Read(name)
	if err != nil {
		return journal.Change{}, fmt.Errorf("%s: %w", name, err)
	}
	w.chains[name], w.beneath[name] = inBuffer, true
	return chainOnto(onDisk, current)
}

func (w *writer) missingFolders(planned []journal.Change) (folders []journal.Change) {
	handled := map[string]bool{".": true}
	for _, change := range planned {
		handled[change.Path] = true
	}
	for _, change := range planned {
		if change.InBuffer || change.After.Type == journal.Absent {
			continue
		}
		for dir := path.Dir(change.Path); !handled[dir]; dir = path.Dir(dir) {
			handled[dir] = true
			if current, err := w.disk.Read(dir); err == nil && current.Type == journal.Absent {
				folders = append(folders, journal.Change{Path: dir, After: journal.File{Type: journal.Folder}})
			}
		}
	}
	return folders
}

// plan moves the changes of one path onto what that path holds now.
func (w *writer) plan(view *workspace.View, chain []journal.Change) (journal.Change, error) {
	name := chain[0].Path
	isNewEdit := w.set.header.Cause == journal.ByEdit
	if isNewEdit { // The path may have become a link or private since the edit was made.
		if resolved, err := view.Resolve(name, false); err != nil || resolved != name {
			return journal.Change{}, fmt.Errorf("%s: %w", name, cmp.Or(err, errors.New("it has become a link")))
		}
		if err := view.CheckWritable(name); err != nil {
			return journal.Change{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	document := w.buffer(view, name)
	if document != nil && w.set.edited[name] {
		return planInBuffer(view, chain)
	}
	var current journal.File
	if w.disk != nil {
		var err error
		if current, err = w.disk.Read(name); err != nil {
			return journal.Change{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	switch {
	case isNewEdit && current.Type == journal.Link:
		return journal.Change{}, fmt.Errorf("%s: it is a link that leads nowhere", name)
	case isNewEdit && current.Type == journal.Regular && current.Permissions&0o200 == 0:
		return journal.Change{}, fmt.Errorf("%s: it is read-only", name)
	case document != nil && !w.set.diskOnly && document.Unsaved() && current.Type == journal.Regular && !view.IsBehind(document) && !lacksUndone(document, chain):
		if change, err := planInBuffer(view, chain); err != nil || !change.IsEmpty() {
			return change, err
		}
	}
	change, err := chainOnto(chain, current)
	if err == nil && w.disk == nil && !change.IsEmpty() {
		err = fmt.Errorf("%s has been closed meanwhile", name)
	}
	return change, err
}

// lacksUndone reports whether a buffer lacks a part of the change on disk that chain takes back. Its
// text then does not come from that file, and what the two have in common may be the user's typing.
func lacksUndone(document *workspace.Document, chain []journal.Change) bool {
	redone, err := chainOnto(journal.Inverse(chain), journal.File{Type: journal.Regular, Data: document.Text})
	return err == nil && !redone.Before.SameContent(redone.After)
}

func planInBuffer(view *workspace.View, chain []journal.Change) (journal.Change, error) {
	name := chain[0].Path
	text, err := view.ReadRaw(name)
	current := journal.File{Type: journal.Regular, Data: text}
	if errors.Is(err, fs.ErrNotExist) {
		current = journal.File{} // The buffer is unchanged, and its file has been deleted.
	} else if err != nil {
		return journal.Change{}, fmt.Errorf("%s: %w", name, err)
	}
	change, err := chainOnto(chain, current)
	if change.After.Type == journal.Regular { // A buffer cannot be deleted, and it has no permissions.
		change.Before.Type, change.After.Permissions, change.InBuffer = journal.Regular, 0, true
	}
	return change, err
}

func chainOnto(chain []journal.Change, current journal.File) (result journal.Change, err error) {
	result = journal.Change{Path: chain[0].Path, Before: current, After: current, Ignored: chain[0].Ignored, Unsaved: chain[0].Unsaved}
	for _, change := range chain {
		if result.After, err = change.Onto(result.After); err != nil {
			return result, err
		}
	}
	return result, nil
}

// writeAll writes every step, or else takes back the steps that it has written.
func (w *writer) writeAll(ctx context.Context) error {
	var done []journal.Change
	for _, step := range journal.Steps(w.record.Changes) {
		chain := w.chains[step.Path]
		if w.beneath[step.Path] && !step.InBuffer {
			chain = nil // That chain is the buffer's.
		}
		written, err := w.writeMerging(ctx, step, chain, w.amendRecord)
		if err != nil {
			return w.rollBack(ctx, done, err)
		}
		done = append(done, written)
	}
	return nil
}

func (w *writer) rollBack(ctx context.Context, done []journal.Change, cause error) error {
	complete := true
	for _, step := range journal.Inverse(done) {
		if _, err := w.writeMerging(ctx, step, []journal.Change{step}, func(journal.Change) error { return nil }); err != nil {
			cause, complete = fmt.Errorf("%w; and the part in %s could not be taken back: %w", cause, step.Path, err), false
		}
	}
	if w.pending != nil && complete {
		w.pending.Discard()
	}
	return cause
}

// writeMerging writes a step. If its file has changed meanwhile, it plans chain again, and tells replanned before it writes.
func (w *writer) writeMerging(ctx context.Context, step journal.Change, chain []journal.Change, replanned func(journal.Change) error) (journal.Change, error) {
	for attempt := 1; ; attempt++ {
		view, err := w.view()
		if err == nil {
			err = w.write(ctx, view, step)
		}
		if err == nil {
			return step, nil
		}
		if !errors.Is(err, workspace.ErrMoved) || attempt == maxMerges || len(chain) == 0 {
			return step, fmt.Errorf("%s: %w", step.Path, err)
		}
		if view, err = w.view(); err == nil {
			step, err = w.plan(view, chain)
		}
		if err == nil {
			err = replanned(step)
		}
		if err != nil {
			return step, err
		}
	}
}

func (w *writer) write(ctx context.Context, view *workspace.View, step journal.Change) error {
	document := w.buffer(view, step.Path)
	switch {
	case step.IsEmpty():
		return nil
	case step.InBuffer:
		return w.writeBuffer(ctx, view, document, step)
	case document != nil && w.set.edited[step.Path] && step.Before.Type == journal.Regular && step.After.Type == journal.Regular:
		return workspace.ErrMoved // The file has been opened meanwhile.
	case w.disk == nil:
		return errors.New("it is not a file")
	}
	return w.disk.Write(step)
}

// writeBuffer also brings a buffer up to date that is behind its file, since the step was planned on the two merged.
func (w *writer) writeBuffer(ctx context.Context, view *workspace.View, document *workspace.Document, step journal.Change) error {
	if document == nil {
		return workspace.ErrMoved
	}
	onDisk, unreadable := workspace.ReadText(document.Key)
	if _, err := view.MergedText(document); err != nil {
		return err
	}
	if text, _ := view.ReadRaw(step.Path); text != step.Before.Data {
		return workspace.ErrMoved
	}
	err := w.session.UI.WriteBuffer(ctx, document, step.After.Data)
	if err == nil && unreadable == nil {
		document.MarkMerged(onDisk)
	}
	return err
}

// amendRecord keeps the journal true to what is about to be written.
func (w *writer) amendRecord(change journal.Change) error {
	w.record.Changes[slices.IndexFunc(w.record.Changes, func(old journal.Change) bool { return old.Path == change.Path })] = change
	if w.pending == nil {
		return nil
	}
	w.pending.Changes = w.record.Changes
	return w.pending.Save()
}
