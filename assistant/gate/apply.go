package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/workspace"
)

// maxMerges is how often an edit is merged again while the user is typing in its file.
const maxMerges = 4

// applying lets the process apply one edit at a time.
var applying sync.Mutex

// applier writes changes to the buffers and files of one root.
type applier struct {
	session *session.Session
	root    string
}

// apply applies a set whole or not at all, merged with whatever has changed since it was made.
// It returns the changes as they were applied.
func (a applier) apply(ctx context.Context, set edit.Set) (applied edit.Set, err error) {
	applying.Lock()
	defer applying.Unlock()
	ctx = context.WithoutCancel(ctx) // half of a set is worse than a late stop
	for _, change := range set {
		if _, _, err := a.merge(change); err != nil {
			return nil, err
		}
	}
	for _, change := range set {
		merged, err := a.applyOne(ctx, change)
		if err == nil {
			applied = append(applied, merged)
			continue
		}
		for _, back := range applied.Inverse() {
			if _, stuck := a.applyOne(ctx, back); stuck != nil {
				err = fmt.Errorf("%w; and the part in %s could not be taken back: %w", err, back.Path, stuck)
			}
		}
		return nil, err
	}
	return applied, nil
}

func (a applier) applyOne(ctx context.Context, change edit.Change) (merged edit.Change, err error) {
	for range maxMerges {
		var view *workspace.View
		if merged, view, err = a.merge(change); err != nil {
			return merged, err
		}
		switch document := view.Buffer(merged.Path); {
		case merged.Deletes:
			err = view.Remove(merged.Path, merged.Before)
		case merged.Creates && document == nil:
			err = view.Create(merged.Path, merged.After)
		case merged.After == merged.Before:
		case document != nil:
			merged.Creates = false
			err = a.session.UI.WriteBuffer(ctx, document, merged.After)
		default:
			err = view.Replace(merged.Path, merged.Before, merged.After)
		}
		if !errors.Is(err, workspace.ErrMoved) {
			break
		}
	}
	if err != nil {
		return merged, fmt.Errorf("%s: %w", change.Path, err)
	}
	return merged, nil
}

// merge moves a change onto its file as it is now. The path is checked again, since it may have
// become a link meanwhile.
func (a applier) merge(change edit.Change) (edit.Change, *workspace.View, error) {
	view, err := a.session.ViewOf(a.session.EditorNow(), a.root)
	if err != nil {
		return change, nil, err
	}
	now, err := view.ReadRaw(change.Path)
	if resolved, _ := view.Resolve(change.Path, false); err == nil && resolved != change.Path {
		err = errors.New("it has become a link")
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && change.Creates:
		return change, view, nil
	case missing:
		return change, view, fmt.Errorf("%s has been closed, moved or deleted meanwhile", change.Path)
	case err != nil:
		return change, view, fmt.Errorf("%s: %w", change.Path, err)
	}
	change.Creates = false
	change, err = change.Onto(now)
	return change, view, err
}
