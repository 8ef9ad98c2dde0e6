package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// watched calls run, which starts a program, and journals what that changes in the workspace.
func (g *Gate) watched(ctx context.Context, approver *approver, run func() (Result, error)) (Result, error) {
	g.session.LearnSettingsFiles(ctx) // The program may print a value and then remove it.
	watch, err := g.startWatch(ctx, approver)
	if err != nil {
		return Result{}, err
	}
	if watch == nil {
		result, err := run()
		showOutput(approver.call, result)
		return result, err
	}
	defer watch.Close()
	besideJob, changesBefore := g.jobs.runsIn(g.session.Code.Root), g.changes
	result, err := run()
	watch.MarkEnded()
	showOutput(approver.call, result)
	if report := g.finishWatch(ctx, watch, result.displaced, approver.asked); report != "" {
		result.Text += "\n" + strings.TrimSpace(report)
	}
	if besideJob && g.changes > changesBefore { // The system does not say which program has written a file.
		g.session.UI.Notice("A background job was running too. What it wrote meanwhile is part of that change.")
	}
	return result, err
}

// showOutput ends the call of a program that has an ending, so that its output is shown before its changes.
func showOutput(call *session.ToolCall, result Result) {
	switch {
	case result.Ending == "":
	case result.Failed:
		call.End(event.Failed, result.Text)
	default:
		call.End(event.Done, result.Text)
	}
}

// startWatch returns nil if there is no project to watch, or if the journal cannot be written and the user goes on without it.
func (g *Gate) startWatch(ctx context.Context, approver *approver) (*journal.Watch, error) {
	s := g.session
	view, err := s.View()
	if err = cmp.Or(g.checkRoot(s.Code.Root), err); err != nil || view.Root == "" || view.HoldsHome() {
		return nil, err
	}
	watch, err := s.Home.Journal.Watch(ctx, view, g.newHeader(journal.ByCommand, view.Root))
	if err == nil {
		return watch, nil
	}
	if !approver.confirm(ctx, fmt.Sprintf("The journal cannot be written (%v), so what this changes CANNOT BE UNDONE. Run it anyway?", err), "Run", "Refuse") {
		return nil, fmt.Errorf("%w, since the journal cannot be written: %w", ErrRefused, err)
	}
	approver.call.SetStatus(event.Running)
	return nil, nil
}

// finishWatch records what a command has changed, and shows that to the user. It returns a
// sentence for the model, or "" if nothing has changed. approved says whether the user was asked about the command.
// displaced is as in Result.
func (g *Gate) finishWatch(ctx context.Context, watch *journal.Watch, displaced map[string]string, approved bool) (report string) {
	s, root := g.session, g.rootOf(watch.Header)
	// The privacy rules do not matter here, so settings that the command has broken do not either.
	view := s.Projects.ViewWith(s.Settings(), s.EditorNow(), root)
	found, err := watch.Compare(context.WithoutCancel(ctx), view)
	if err = cmp.Or(g.checkRoot(root), err); err != nil { // The record stays pending, so a later turn tries again.
		s.UI.NoticeOnce(fmt.Sprintf("What the command has changed cannot be examined (%v). If the project's folder has moved, give /undo in its new place.", err))
		return ""
	}
	g.keepLaterFiles(watch, found.Later)
	keepDisplacedTexts(found.Changes, displaced)
	watch.Changes, report = g.returnExposedFiles(ctx, view, watch.Header, withoutOthersChanges(s.Home.Journal, view, watch.Header, found.Changes))
	if !approved && s.Mode() == config.Auto {
		var refusal string
		watch.Changes, refusal = g.confirmSensitiveChanges(ctx, watch.Header, watch.Changes)
		report += refusal
	}
	if len(watch.Changes) == 0 {
		watch.Discard()
	} else if err := watch.Save(); err != nil {
		watch.Discard()
		s.UI.Notice("What the command has changed could not be recorded (%v), so it cannot be undone.", err)
	} else {
		g.commit(watch.Record, watch.Pending)
		g.showMade(root, watch.Changes, event.AllChanges)
		s.UI.Notice("The command changed %s. /undo takes it back.", textutil.ListPaths(pathsOf(watch.Changes)))
		report += fmt.Sprintf("(It changed %s.) ", g.namesForModel(watch.Header, watch.Changes))
	}
	g.noteLasting(history.Lasting{Change: watch.ID, Paths: slices.Concat(found.Uncovered, found.Ignored)})
	if len(found.Uncovered) > 0 {
		s.UI.Notice("The command removed, moved or changed %s, which /undo cannot take back: it does not cover build output, large ignored folders, changes to ignored binary files, or large files.", textutil.ListPaths(found.Uncovered))
		report += fmt.Sprintf("(Its changes to %d ignored or large entries cannot be undone.)", len(found.Uncovered))
	}
	return report
}

// withoutOthersChanges takes out of a command's changes what the user has saved in the editor, and
// what other turns have written, while the command ran. An undo must not take those back.
func withoutOthersChanges(records journal.Journal, view *workspace.View, header journal.Header, changes []journal.Change) []journal.Change {
	if len(changes) == 0 {
		return nil
	}
	written := map[string]journal.File{}
	for _, record := range records.FinishedSince(header.Started) {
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
			change.Before, change.Unsaved = savedVersion(*change, document.LastSave().Text), journal.File{}
		}
	}
	return slices.DeleteFunc(changes, func(change journal.Change) bool {
		return change.IsEmpty() || change.OnlyFolders() && sandbox.IsMountPoint(change.Path) ||
			change.Before.Type == journal.Absent && change.After.Type == journal.Absent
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
