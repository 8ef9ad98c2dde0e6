package gate

import (
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session/history"
)

// changeLog is the log of the conversation whose changes /undo and /diff work on.
type changeLog struct {
	conversation string
	entries      []history.Entry
}

// changeLog returns the session's own log if it has a change. Otherwise it returns the log with the workspace's latest change.
func (g *Gate) changeLog() (changeLog, error) {
	s := g.session
	s.LoadAll()
	own := changeLog{s.ID, s.Log()}
	if slices.ContainsFunc(own.entries, history.Is[*history.Edit]) {
		return own, nil
	}
	other, err := s.Home.History.LastEdited()
	if err != nil || other == "" {
		return own, err
	}
	entries, err := s.Home.History.Entries(other)
	return changeLog{other, entries}, err
}

// header starts an entry in the log's latest turn.
func (l changeLog) header(text string) history.Header {
	return history.NewHeader(l.conversation, history.Last[history.Question](l.entries).ID, text)
}

// standing returns the changes that have not been undone, oldest first.
func (g *Gate) standing(log changeLog) (edits []*history.Edit) {
	marks := map[string]*history.Undo{} // the latest of each change
	for _, entry := range log.entries {
		if undo, ok := entry.(*history.Undo); ok {
			marks[undo.Undoes] = undo
		}
	}
	absent := map[string][]*history.Edit{} // by batch, since a turn's changes build on each other
	for _, entry := range log.entries {
		if edit, ok := entry.(*history.Edit); ok && (marks[edit.ID] == nil || marks[edit.ID].Absent) {
			edits = append(edits, edit)
			if marks[edit.ID] != nil {
				absent[edit.Batch] = append(absent[edit.Batch], edit)
			}
		}
	}
	maps.DeleteFunc(absent, func(_ string, batch []*history.Edit) bool { return g.arePresent(log, batch) })
	return slices.DeleteFunc(edits, func(edit *history.Edit) bool { return slices.Contains(absent[edit.Batch], edit) })
}

// arePresent reports whether an undo of some changes would succeed, and would alter a file.
func (g *Gate) arePresent(log changeLog, edits []*history.Edit) bool {
	records, err := g.recordsOf(edits)
	if err != nil {
		return false
	}
	set := g.inverseOf(log, records)
	w, err := newWriter(g.session, g.rootOf(set.header), set)
	if err != nil {
		return false
	}
	defer w.close()
	planned, err := w.planAll()
	return err == nil && slices.ContainsFunc(planned, func(change journal.Change) bool { return !change.OnlyFolders() })
}

// Diff sums up the changes that Undo could take back, and names the conversation that made them.
// The diff is "" if there are none.
func (g *Gate) Diff() (diff, conversation string, err error) {
	log, err := g.changeLog()
	if err != nil {
		return "", "", err
	}
	var out strings.Builder
	var roots []string
	byRoot := map[string][]journal.Change{}
	for _, entry := range g.standing(log) {
		record, err := g.recordOf(entry)
		if err != nil {
			out.WriteString(entry.Text) // The history still has this change's own diff.
			continue
		}
		root := g.rootOf(record.Header)
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		byRoot[root] = append(byRoot[root], record.Changes...)
	}
	for _, root := range roots {
		if changes := journal.Join(byRoot[root]); len(changes) > 0 {
			out.WriteString(g.describe(root, changes).Diff)
		}
	}
	return out.String(), log.conversation, nil
}

// LastDiff is Diff for the latest change or undo alone.
func (g *Gate) LastDiff() (diff, conversation string, err error) {
	log, err := g.changeLog()
	for _, entry := range slices.Backward(log.entries) {
		switch entry := entry.(type) {
		case *history.Edit:
			return entry.Text, log.conversation, nil
		case *history.Undo:
			if record, err := g.session.Home.Journal.Read(log.conversation, entry.ID); err == nil { // Not every mark has a record.
				return g.describe(g.rootOf(record.Header), record.Changes).Diff, log.conversation, nil
			}
		}
	}
	return "", log.conversation, err
}
