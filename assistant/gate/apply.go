package gate

import (
	"context"
	"fmt"
	"sync"
	"time"

	"aiserve/assistant/gate/journal"
)

// lockWait is how long a change waits for another window to finish writing.
const lockWait = 30 * time.Second

// writing lets the process write one set of changes at a time, even if the journal cannot be locked.
var writing sync.Mutex

// changeSet is changes that are applied together or not at all.
type changeSet struct {
	header  journal.Header
	changes []journal.Change // a path may have several, in order
	// edited holds the paths whose changes belong in the editor's buffer if the file is open. Any
	// other change goes to the disk, unless the file's buffer has unsaved text.
	edited   map[string]bool
	diskOnly bool // no buffer is changed, even one with unsaved text
}

// apply merges a set with whatever has happened since it was made, journals it, writes it and
// adds it to the history. It returns the changes as they were made. If they are all made already,
// it returns none and stores nothing.
func (g *Gate) apply(ctx context.Context, set changeSet) ([]journal.Change, error) {
	s, root := g.session, g.rootOf(set.header)
	unlock, err := g.lockWrites(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := g.checkRoot(root); err != nil {
		return nil, err
	}
	w, err := newWriter(s, root, set)
	if err != nil {
		return nil, err
	}
	defer w.close()
	planned, err := w.planAll()
	if err != nil || len(planned) == 0 {
		return nil, err
	}
	w.record = journal.Record{Header: set.header, Changes: planned}
	if w.pending, err = s.Home.Journal.Begin(w.record); err != nil {
		s.UI.NoticeOn("journal", fmt.Sprintf("The journal could not be written (%v), so this change may not be undoable after a restart.", err))
	} else {
		defer w.pending.Release() // If it is neither finished nor discarded, the next turn settles it.
	}
	if err := w.writeAll(context.WithoutCancel(ctx)); err != nil { // Half of a set is worse than a late stop.
		return nil, err
	}
	g.commit(w.record, w.pending)
	return w.record.Changes, nil
}

func (g *Gate) lockWrites(ctx context.Context) (unlock func(), err error) {
	writing.Lock()
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	unlockFile, err := g.session.Home.Journal.LockWrites(ctx)
	switch {
	case err == nil:
		return func() {
			unlockFile()
			writing.Unlock()
		}, nil
	case ctx.Err() != nil:
		writing.Unlock()
		return nil, fmt.Errorf("the wait for another window's edit has ended: %w", ctx.Err())
	}
	return writing.Unlock, nil // The state folder cannot be written, and the journal will say so.
}
