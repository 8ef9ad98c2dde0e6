package gate

import (
	"context"
	"fmt"
	"slices"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// returnExposedFiles moves back each private file that a command has moved to a path which no rule
// covers, as happens when its folder is renamed. Otherwise the model could read the file next. It
// returns the changes that are left, and a sentence for the model.
func (g *Gate) returnExposedFiles(ctx context.Context, view *workspace.View, header journal.Header, changes []journal.Change) (left []journal.Change, report string) {
	removed := map[string]journal.Change{} // by content
	for _, change := range changes {
		if change.Before.Type == journal.Regular && change.Before.Data != "" && change.After.Type == journal.Absent && view.Confidential(change.Path, false) {
			removed[change.Before.Data] = change
		}
	}
	var moves []journal.Change
	var origins []string
	moved := map[string]bool{}
	for _, change := range changes {
		if origin, found := removed[change.After.Data]; found && !view.Confidential(change.Path, false) {
			moves, origins = append(moves, origin, change), append(origins, origin.Path)
			moved[origin.Path], moved[change.Path] = true, true
		}
	}
	if len(moves) == 0 {
		return changes, ""
	}
	mover := "The command"
	if header.Cause == journal.ByJob {
		mover = "A background job, or another program,"
	}
	if err := g.takeBack(ctx, header, moves); err != nil {
		g.session.UI.Notice("%s moved the private file %s out of the rules that withhold it, and it could not be moved back (%v). Give /undo before you ask anything else.", mover, textutil.ListPaths(origins), err)
		return changes, ""
	}
	g.session.UI.Notice("%s moved the private file %s out of the rules that withhold it, so it has been moved back. To move it, first add its new path to .aiserveignore.", mover, textutil.ListPaths(origins))
	return slices.DeleteFunc(changes, func(change journal.Change) bool { return moved[change.Path] }),
		fmt.Sprintf("(%d private files were moved back to where they were. Only the user can move those.) ", len(origins))
}

// confirmSensitiveChanges asks whether to keep what a command has done to sensitive files, and
// takes it back otherwise. Nobody could tell that from the command before it ran. It returns the
// changes that are left, and a sentence for the model.
func (g *Gate) confirmSensitiveChanges(ctx context.Context, header journal.Header, changes []journal.Change) (left []journal.Change, report string) {
	var doubted []journal.Change
	for _, change := range changes {
		if sensitive(change.Path) && !change.OnlyFolders() {
			doubted = append(doubted, change)
		} else {
			left = append(left, change)
		}
	}
	if len(doubted) == 0 {
		return changes, ""
	}
	if g.keepsSensitive(ctx, g.rootOf(header), doubted) {
		return changes, ""
	}
	if err := g.takeBack(ctx, header, doubted); err != nil {
		g.session.UI.Notice("That change could not be taken back: %v.", err)
		return changes, ""
	}
	return left, fmt.Sprintf("(Its change to %s was not approved, and has been taken back.) ", g.namesForModel(header, doubted))
}

// keepsSensitive shows what a command has done to sensitive files, and asks whether to keep that.
func (g *Gate) keepsSensitive(ctx context.Context, root string, changes []journal.Change) bool {
	g.session.UI.Emit(g.describe(root, changes))
	question := fmt.Sprintf("Keep the command's change to %s?%s", textutil.ListPaths(pathsOf(changes)), changesSensitive)
	return (&approver{session: g.session}).confirm(ctx, question, "Keep", "Take back")
}

// takeBack reverses a part of a command's changes before they are recorded. The command's pending record still covers it.
func (g *Gate) takeBack(ctx context.Context, header journal.Header, changes []journal.Change) error {
	w, err := newWriter(g.session, g.rootOf(header), changeSet{header: header, changes: journal.Inverse(changes), diskOnly: true})
	if err != nil {
		return err
	}
	defer w.close()
	if w.record.Changes, err = w.planAll(); err != nil {
		return err
	}
	return w.writeAll(context.WithoutCancel(ctx))
}
