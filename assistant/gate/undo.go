package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// Undo takes back changes that edits or commands have made. It works on the conversation's
// changes. If the conversation has made none, it works on those of the conversation that made the
// workspace's latest change.
type Undo struct {
	Scope UndoScope
	Batch string // with LastTurn, it names an earlier turn to take back instead
}

// UndoScope says what an Undo takes back.
type UndoScope int

// The scopes of an undo.
const (
	LastChange UndoScope = iota
	LastTurn             // all that the last changing turn has done
	LastUndo             // the undo just before, so that its changes are made again
	SkipChange           // nothing: the last change stays, and later undos pass over it
)

// authorize does not ask, because the user has asked for the undo.
//
//nolint:unparam // The Effect interface sets the results.
func (u Undo) authorize(_ context.Context, g *Gate, _ *approver) (action, error) {
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		text, err := u.run(ctx, g)
		if err != nil {
			return Result{}, fmt.Errorf("nothing was undone: %w", err)
		}
		return Result{Text: text + "\n"}, nil
	}, nil
}

func (u Undo) run(ctx context.Context, g *Gate) (string, error) {
	if root := g.session.Home.Root; root != "" {
		if _, err := os.Stat(root); err != nil {
			return "", fmt.Errorf("%w. If the project's folder has moved, give /undo in its new place", err)
		}
	}
	log, err := g.changeLog()
	if err != nil {
		return "", err
	}
	if u.Scope == LastUndo {
		return g.redo(ctx, log)
	}
	edits := g.standing(log)
	if u.Batch != "" {
		edits = slices.DeleteFunc(edits, func(entry *history.Edit) bool { return entry.Batch != u.Batch })
	}
	if len(edits) == 0 {
		return "There is no edit to take back.", nil
	}
	last := edits[len(edits)-1]
	switch u.Scope {
	case SkipChange:
		g.session.Append(&history.Undo{Header: log.header(""), Undoes: last.ID, Skipped: true})
		return fmt.Sprintf("The change to %s stays as it is. The next /undo takes back the change before it.", textutil.ListPaths(last.Paths)), nil
	case LastTurn:
		return g.undo(ctx, log, slices.DeleteFunc(edits, func(entry *history.Edit) bool { return !sameTurn(entry, last) }), true)
	}
	return g.undo(ctx, log, []*history.Edit{last}, false)
}

// sameTurn reports whether one message has caused both changes. An entry of an earlier release knows only its question.
func sameTurn(a, b *history.Edit) bool {
	return a.Root == b.Root && a.Batch == b.Batch && (a.Batch != "" || a.Turn == b.Turn)
}

func (g *Gate) undo(ctx context.Context, log changeLog, edits []*history.Edit, wholeTurn bool) (string, error) {
	records, err := g.recordsOf(edits)
	if err != nil {
		return "", fmt.Errorf("%w (/undo skip passes over it)", err)
	}
	var ids []string
	for _, entry := range edits {
		ids = append(ids, entry.ID)
	}
	records, rescued := g.withClosedBuffers(records)
	set := g.inverseOf(log, records)
	set.header.Undoes = ids
	unreachable := g.inOtherBuffers(records)
	applied, err := g.apply(ctx, set)
	switch {
	case err != nil:
		return "", fmt.Errorf("%w (/undo skip passes over this change)", err)
	case len(applied) == 0 && len(unreachable) > 0:
		return "", fmt.Errorf("the edit to %s was made in an editor's buffer and has not been saved: undo it in that editor, or pass over it with /undo skip", textutil.ListPaths(unreachable))
	case len(applied) == 0:
		g.appendUndo(history.Undo{Header: log.header(""), Absent: true}, ids)
		return "", fmt.Errorf("the change to %s has been taken back already, or its file has moved. Unless the change returns, the next /undo goes further back", textutil.ListPaths(pathsOf(journal.Join(set.changes))))
	case len(unreachable) > 0:
		g.session.UI.Notice("The edit to %s was made in an editor's buffer and has not been saved, so take that part back with the editor's own undo.", textutil.ListPaths(unreachable))
	}
	if len(rescued) > 0 {
		g.session.UI.Notice("Your unsaved text is back in %s, and is now saved.", textutil.ListPaths(rescued))
	}
	g.showMade(g.rootOf(set.header), applied, event.LastChange)
	commits, writes := g.leftBehind(ctx, log, edits, wholeTurn, g.rootOf(set.header))
	g.session.Append(&history.Note{Header: log.header("(I have undone your edit to " + g.namesForModel(set.header, applied) + "." + commits + ")")})
	return "The change to " + textutil.ListPaths(pathsOf(applied)) + " is undone." + commits + writes, nil
}

// redo takes back an undo. That is a new change, which can be undone in turn.
func (g *Gate) redo(ctx context.Context, log changeLog) (string, error) {
	for _, entry := range slices.Backward(history.Since[history.Edit](log.entries)) {
		if !history.Is[*history.Undo](entry) {
			continue
		}
		record, err := g.session.Home.Journal.Read(log.conversation, entry.Head().ID)
		if err != nil {
			continue // This mark has no record of its own.
		}
		set := g.inverseOf(log, []journal.Record{record})
		applied, err := g.apply(ctx, set)
		if err != nil || len(applied) == 0 {
			return "", cmp.Or(err, errors.New("the files are as they were before that undo already"))
		}
		g.showMade(g.rootOf(set.header), applied, event.LastChange)
		g.session.Append(&history.Note{Header: log.header("(I have put your edit to " + g.namesForModel(set.header, applied) + " back.)")})
		return "The change to " + textutil.ListPaths(pathsOf(applied)) + " is back.", nil
	}
	return "", errors.New("there has been no undo since the last change")
}

// inverseOf returns the set that takes records back. They are in order, and share a root.
func (g *Gate) inverseOf(log changeLog, records []journal.Record) changeSet {
	set := changeSet{header: g.newHeader(journal.ByUndo, g.rootOf(records[0].Header)), edited: map[string]bool{}}
	set.header.Conversation, set.header.Turn = log.conversation, log.header("").Turn
	var changes []journal.Change
	for _, record := range records {
		changes = append(changes, record.Changes...)
		for _, change := range record.Changes {
			set.edited[change.Path] = set.edited[change.Path] || change.InBuffer || record.Cause == journal.ByEdit
		}
	}
	set.changes = journal.Inverse(journal.Join(changes))
	return set
}

// inOtherBuffers lists the files that were changed in a buffer which this window does not have,
// and whose changes never reached the disk.
func (g *Gate) inOtherBuffers(records []journal.Record) (names []string) {
	view, err := g.session.ViewOf(g.session.EditorNow(), g.rootOf(records[0].Header))
	if err != nil {
		return nil // Applying the undo reports that.
	}
	for _, record := range records {
		for _, change := range record.Changes {
			if !change.InBuffer || view.FetchBuffer(change.Path) != nil || slices.Contains(names, change.Path) {
				continue
			}
			text, _ := view.ReadRaw(change.Path) // A file that was never saved is empty.
			if undone, err := journal.Inverse([]journal.Change{change})[0].AsEdit().Onto(text); err != nil || undone.After == text {
				names = append(names, change.Path)
			}
		}
	}
	return names
}

// namesForModel lists changed files without the withheld ones.
func (g *Gate) namesForModel(header journal.Header, changes []journal.Change) string {
	view, err := g.session.ViewOf(g.session.EditorNow(), g.rootOf(header))
	changes = slices.DeleteFunc(slices.Clone(changes), func(change journal.Change) bool { return change.Ignored })
	names := slices.DeleteFunc(pathsOf(changes), func(name string) bool { return err != nil || !mayShow(view, name) })
	return cmp.Or(textutil.ListPaths(names), "withheld files")
}
