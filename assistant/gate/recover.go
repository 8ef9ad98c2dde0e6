package gate

import (
	"context"
	"fmt"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/support/textutil"
)

// Recover settles the changes that were cut short when a process died, so that /undo can take
// them back. It also keeps the journal within its limits. Every turn calls it first.
func (g *Gate) Recover(ctx context.Context) {
	s := g.session
	s.Home.Journal.PruneIfDue()
	for _, pending := range s.Home.Journal.Interrupted() {
		if pending.Cause == journal.ByCommand {
			g.recoverCommand(ctx, pending)
		} else if pending.Cause == journal.ByJob {
			g.recoverJob(ctx, pending)
		} else if err := g.recoverWrites(pending); err != nil {
			pending.Release()
			s.UI.NoticeOnce("An interrupted change could not be examined: " + err.Error() + ".")
		}
	}
}

func (g *Gate) recoverCommand(ctx context.Context, pending *journal.Pending) {
	watch, err := pending.Resume()
	if err != nil {
		pending.Discard()
		return
	}
	defer watch.Close()
	g.session.UI.NoticeOnce(fmt.Sprintf("aiserve ended, or lost the project's folder, while a command%s was running.", g.whose(pending.Header)))
	g.finishWatch(ctx, watch, nil, true) // The user only hears of it now, and can undo it.
}

// keepLaterFiles saves the earlier versions of files that were written after a command was cut
// short. An undo cannot tell the command's part in them from the user's, so it must leave them alone.
func (g *Gate) keepLaterFiles(watch *journal.Watch, later []journal.Change) {
	if len(later) == 0 {
		return
	}
	dir, err := watch.KeepEarlier(later)
	where := "The versions from before the command are in " + dir
	if err != nil {
		where = fmt.Sprintf("The versions from before the command could not be saved (%v)", err)
	}
	g.session.UI.Notice("%s changed after that, so what the command did there is unknown, and /undo does not take it back. %s.", textutil.ListPaths(pathsOf(later)), where)
}

// recoverWrites keeps the part of an edit that was written. A half-written undo is dropped, since giving it again completes it.
func (g *Gate) recoverWrites(pending *journal.Pending) error {
	s, planned := g.session, len(pathsOf(pending.Changes))
	written, err := g.writtenPart(pending.Record)
	if err != nil {
		return err
	}
	count, isUndo := len(pathsOf(written)), len(pending.Undoes) > 0
	switch {
	case len(written) == 0:
		pending.Discard()
		return nil
	case isUndo && len(written) < len(pending.Changes):
		pending.Discard()
		s.UI.Notice("aiserve ended in the middle of an undo%s, after %d of %d files. The same /undo takes back the rest.", g.whose(pending.Header), count, planned)
		return nil
	}
	pending.Changes = written
	if err := pending.Save(); err != nil {
		return err
	}
	g.commit(pending.Record, pending)
	if !isUndo {
		s.UI.Notice("aiserve ended in the middle of an edit%s, after %d of %d files: %s. /undo takes that back.", g.whose(pending.Header), count, planned, textutil.ListPaths(pathsOf(written)))
	}
	return nil
}

// writtenPart returns the changes of a record that were made. It removes their drafts, and restores a file that is half written.
func (g *Gate) writtenPart(record journal.Record) (written []journal.Change, err error) {
	w, err := newWriter(g.session, g.rootOf(record.Header), changeSet{header: record.Header})
	if err != nil {
		return nil, err
	}
	defer w.close()
	view, err := w.view()
	if err != nil {
		return nil, err
	}
	for _, change := range record.Changes {
		if change.InBuffer {
			if text, err := view.ReadRaw(change.Path); err == nil && text != change.Before.Data {
				written = append(written, change)
			}
			continue
		}
		w.disk.RemoveDraft(change.Path)
		current, err := w.disk.Read(change.Path)
		if err == nil && change.IsTorn(current) {
			err = w.disk.Write(journal.Change{Path: change.Path, Before: current, After: change.Before})
		} else if err == nil && current != change.Before {
			written = append(written, change)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
	}
	return written, nil
}

// whose names a change's conversation, unless it is the present one.
func (g *Gate) whose(header journal.Header) string {
	if header.Conversation == g.session.ID {
		return ""
	}
	return " of conversation " + header.Conversation
}
