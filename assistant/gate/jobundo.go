package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// JobUndo takes back the latest changes that were made while a background job ran. The user may
// have made them, and so is always shown them and asked. It is a new change, which /undo takes back.
type JobUndo struct {
	Path string // limits it to a file or a folder, unless it is ""
}

func (u JobUndo) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	set, planned, err := u.latest(g)
	if err != nil {
		return nil, err
	}
	shown := g.describe(g.rootOf(set.header), planned)
	shown.Applied = false
	g.session.UI.Emit(shown)
	question := fmt.Sprintf("Put %s back as shown? Any change of your own there, made outside the editor while the job ran, goes too.", textutil.ListPaths(pathsOf(planned)))
	if !approver.confirm(ctx, question, "Put back", "Leave") {
		return nil, ErrRefused
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		applied, err := g.apply(ctx, set)
		if err != nil {
			return Result{}, err
		}
		g.session.AppendNote("(I have undone what a background job did to " + g.namesForModel(set.header, applied) + ".)")
		return Result{Text: "The change to " + textutil.ListPaths(pathsOf(planned)) + " is undone.\n"}, nil
	}, nil
}

// latest returns the inverse of the newest record that still has something to take back, and what that would write.
func (u JobUndo) latest(g *Gate) (set changeSet, planned []journal.Change, err error) {
	var conflict error
	for record := range g.session.Home.Journal.OfJobs() {
		changes := slices.DeleteFunc(record.Changes, func(change journal.Change) bool {
			_, inside := workspace.Relative("/"+u.Path, "/"+change.Path)
			return !inside
		})
		set = changeSet{header: g.newHeader(journal.ByUndo, g.rootOf(record.Header)), changes: journal.Inverse(changes)}
		if planned, err = g.plan(set); err == nil && len(planned) > 0 {
			return set, planned, nil
		} else if conflict == nil && err != nil {
			conflict = fmt.Errorf("%w (/jobs undo PATH takes back one file or folder)", err)
		}
	}
	if conflict != nil {
		return set, nil, conflict
	}
	return set, nil, errors.New("the journal has no such change from the time of a background job")
}

// plan returns what applying a set would write now.
func (g *Gate) plan(set changeSet) ([]journal.Change, error) {
	w, err := newWriter(g.session, g.rootOf(set.header), set)
	if err != nil {
		return nil, err
	}
	defer w.close()
	return w.planAll()
}
