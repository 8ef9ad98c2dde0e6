package gate

import (
	"context"
	"slices"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// jobWatch records what changes in a root while jobs run there. The system does not say which
// program has written a file, so such a record is in no history, and only JobUndo takes it back.
type jobWatch struct {
	*journal.Watch
	scope *session.Scope
	root  string
}

// view serves only to compare files, so settings that are broken do not matter.
func (w *jobWatch) view() *workspace.View {
	return w.scope.Projects.ViewWith(w.scope.Settings(), w.scope.EditorNow(), w.root)
}

// store ends the watch. It needs no turn: Recover finds the record, and tells the user.
func (w *jobWatch) store(ctx context.Context) {
	defer w.Close()
	w.MarkEnded()
	view := w.view()
	found, err := w.Compare(ctx, view)
	if err != nil {
		return // Recover compares again.
	}
	w.Changes, w.Uncovered = withoutOthersChanges(w.scope.Home.Journal, view, w.Header, found.Changes), found.Uncovered
	if len(w.Changes)+len(w.Uncovered) == 0 {
		w.Discard()
		return
	}
	_ = w.Save() // Without it, Recover compares again.
}

// newJobWatch returns nil if the journal cannot be written.
func (g *Gate) newJobWatch(ctx context.Context, root string) *jobWatch {
	w := &jobWatch{scope: g.session.Scope, root: root}
	var err error
	if w.Watch, err = g.session.Home.Journal.Watch(context.WithoutCancel(ctx), w.view(), g.newHeader(journal.ByJob, root)); err != nil {
		g.session.UI.NoticeOn("journal", "The journal cannot be written ("+err.Error()+"), so what a background job changes cannot be undone.")
		return nil
	}
	return w
}

// watchJobsIn starts the watch of a root, unless it has one.
func (g *Gate) watchJobsIn(ctx context.Context, root string) {
	set := g.jobs
	set.settling.Lock()
	defer set.settling.Unlock()
	if set.watches[root] != nil {
		return
	}
	if watch := g.newJobWatch(ctx, root); watch != nil {
		if set.watches == nil {
			set.watches = map[string]*jobWatch{}
		}
		set.watches[root] = watch
	}
}

// renewJobWatches stores what has changed so far. A new watch starts before the old one ends, so that no write falls between them.
func (g *Gate) renewJobWatches(ctx context.Context) {
	set := g.jobs
	set.settling.Lock()
	defer set.settling.Unlock()
	if set.tidyLocked(context.WithoutCancel(ctx)); set.effects > 0 {
		return
	}
	for root, old := range set.watches {
		if old.Unchanged(ctx, old.view()) || ctx.Err() != nil {
			continue
		}
		if watch := g.newJobWatch(ctx, root); watch != nil {
			old.store(context.WithoutCancel(ctx))
			set.watches[root] = watch
		}
	}
}

// recoverJob finishes the record of a job's watch, and tells the user what it holds.
func (g *Gate) recoverJob(ctx context.Context, pending *journal.Pending) {
	s, root := g.session, g.rootOf(pending.Header)
	view := s.Projects.ViewWith(s.Settings(), s.EditorNow(), root)
	if len(pending.Changes)+len(pending.Uncovered) == 0 && !g.compareAfterJob(ctx, pending, view) {
		return
	}
	during := "While a background job" + g.whose(pending.Header) + " was running"
	if len(pending.Uncovered) > 0 {
		s.UI.NoticeOnce(during + ", something removed, moved or changed " + textutil.ListPaths(pending.Uncovered) + ", which the journal does not cover.")
	}
	pending.Changes, _ = g.returnExposedFiles(ctx, view, pending.Header, pending.Changes)
	if len(pending.Changes) == 0 {
		pending.Discard()
		return
	}
	paths := pathsOf(pending.Changes)
	notice := during + ", " + textutil.ListPaths(paths) + " changed. That may be your own work, so /undo leaves it. If it was the job's, /jobs undo takes it back."
	if slices.ContainsFunc(paths, sensitive) {
		notice += changesSensitive
	}
	err := pending.Save()
	if err == nil {
		err = pending.Finish()
	}
	if err != nil {
		pending.Discard()
		notice = during + ", " + textutil.ListPaths(paths) + " changed, and the journal could not keep that (" + err.Error() + ")."
	}
	s.UI.NoticeOn(notice, notice)
}

// compareAfterJob fills the record of a watch that was cut short. If it cannot, it gives the record up.
func (g *Gate) compareAfterJob(ctx context.Context, pending *journal.Pending, view *workspace.View) bool {
	watch, err := pending.Resume()
	if err != nil {
		pending.Discard()
		return false
	}
	found, err := watch.Compare(context.WithoutCancel(ctx), view)
	if err != nil {
		watch.Close()
		g.session.UI.NoticeOnce("What a background job has changed cannot be examined (" + err.Error() + ").")
		return false
	}
	// The job may have changed the later files too, and JobUndo shows each change before it takes it back.
	pending.Changes = withoutOthersChanges(g.session.Home.Journal, view, pending.Header, slices.Concat(found.Changes, found.Later))
	pending.Uncovered = found.Uncovered
	return true
}
