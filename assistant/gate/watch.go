package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/workspace"
)

// watched calls run, which starts a program, and journals what that changes in the workspace. If
// the journal cannot be written, it asks the user whether to go on without it.
func (g *Gate) watched(ctx context.Context, approver approver, run func() (Result, error)) (Result, error) {
	s := g.session
	view, err := s.View()
	if err = cmp.Or(g.checkRoot(s.Code.Root), err); err != nil {
		return Result{}, err
	}
	if view.Root == "" || view.HoldsHome() {
		return run() // There is no project to watch.
	}
	watch, err := s.Home.Journal.Watch(ctx, view, g.newHeader(journal.ByCommand, view.Root))
	if err != nil {
		if !approver.confirm(ctx, fmt.Sprintf("The journal cannot be written (%v), so what this changes CANNOT BE UNDONE. Run it anyway?", err), "Run", "Refuse") {
			return Result{}, fmt.Errorf("%w, since the journal cannot be written: %w", ErrRefused, err)
		}
		approver.call.SetStatus(event.Running)
		return run()
	}
	defer watch.Close()
	result, err := run()
	if report := g.finishWatch(ctx, watch); report != "" {
		result.Text += "\n" + report
	}
	return result, err
}

// finishWatch records what a command has changed, and shows that to the user. It returns a
// sentence for the model, or "" if nothing has changed.
func (g *Gate) finishWatch(ctx context.Context, watch *journal.Watch) (report string) {
	s, root := g.session, g.rootOf(watch.Header)
	// The privacy rules do not matter here, so settings that the command has broken do not either.
	view := s.Projects.ViewWith(s.Settings(), s.EditorNow(), root)
	changes, uncovered, err := watch.Compare(context.WithoutCancel(ctx), view)
	watch.Changes, report = g.returnExposedFiles(ctx, view, watch.Header, g.withoutOthersChanges(view, watch.Header, changes))
	if err == nil && len(watch.Changes) > 0 {
		err = watch.Save()
	}
	if err != nil {
		s.UI.Notice("What the command has changed could not be recorded (%v), so it cannot be undone.", err)
	}
	if err != nil || len(watch.Changes) == 0 {
		watch.Discard()
	} else {
		g.commit(watch.Record, watch.Pending)
		s.UI.Emit(g.describe(root, watch.Changes))
		s.UI.Notice("The command changed %s. /undo takes it back.", listPaths(pathsOf(watch.Changes)))
		report += fmt.Sprintf("(It changed %s.)", g.namesForModel(watch.Header, watch.Changes))
	}
	if len(uncovered) > 0 {
		s.UI.Notice("The command removed, moved or changed %s, which /undo cannot take back: the journal keeps no copy of ignored folders, or of large files.", listPaths(uncovered))
	}
	return report
}

// withoutOthersChanges takes out of a command's changes what the user has saved in the editor, and
// what other turns have written, while the command ran. An undo must not take those back.
func (g *Gate) withoutOthersChanges(view *workspace.View, header journal.Header, changes []journal.Change) []journal.Change {
	if len(changes) == 0 {
		return nil
	}
	written := map[string]journal.File{}
	for _, record := range g.session.Home.Journal.FinishedSince(header.Started) {
		for _, change := range record.Changes {
			if record.Root == header.Root && !change.InBuffer {
				written[change.Path] = change.After
			}
		}
	}
	for i := range changes {
		change := &changes[i]
		if file, found := written[change.Path]; found {
			change.Before.Type, change.Before.Data = file.Type, file.Data
			change.Before.Permissions = cmp.Or(file.Permissions, change.After.Permissions)
		}
		if document := view.Buffer(change.Path); document != nil && document.LastSave().At.After(header.Started) {
			change.Before = savedVersion(*change, document.LastSave().Text)
		}
	}
	return slices.DeleteFunc(changes, func(change journal.Change) bool {
		return change.IsEmpty() || change.Before.Type == journal.Absent && change.After.Type == journal.Absent
	})
}

// savedVersion returns the file that an editor wrote when it saved text. The editor reports the
// text without its byte-order mark, and may report other line endings.
func savedVersion(change journal.Change, text string) journal.File {
	if change.After.Type == journal.Regular && workspace.Decode(change.After.Data) == workspace.Decode(text) {
		return change.After
	}
	saved := journal.File{Type: journal.Regular, Permissions: change.Before.Permissions, Data: text}
	if restyled, err := edit.Restyle(change.Before.Data, workspace.Decode(text)); err == nil && change.Before.Type == journal.Regular {
		saved.Data = restyled
	}
	return saved
}
