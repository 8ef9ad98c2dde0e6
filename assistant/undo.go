package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session/history"
)

// keep stores an edit, masked like everything else.
func (t *running) keep(kind history.Kind, set edit.Set) {
	entry := t.newEntry(kind)
	entry.Root, entry.Text, entry.Paths = t.code.root, set.Diff(t.shown), set.Paths()
	for _, c := range set {
		before := t.assistant.Mask(c.Before)
		entry.Changes = append(entry.Changes, history.Change{Path: c.Path, Before: []byte(before), After: []byte(t.assistant.Mask(c.After)), Creates: c.Creates})
	}
	t.record(entry)
}

// restore reads a stored edit back, and makes its root the turn's. The secrets come from the
// files as they are now.
func (t *running) restore(entry history.Entry) (set edit.Set, err error) {
	t.code = t.assistant.project(entry.Root)
	view, err := t.assistant.view(t.now(), entry.Root)
	if err != nil {
		return nil, err
	}
	changes, err := t.home.history.Changes(entry)
	if err != nil {
		return nil, err
	}
	masker := t.assistant.masker()
	for _, c := range changes {
		now, _ := view.ReadRaw(c.Path) // the merge will say if it is gone
		masker.Mask(now)
		before, lostBefore := masker.Restore(string(c.Before))
		after, lostAfter := masker.Restore(string(c.After))
		change := edit.Change{Path: c.Path, Before: before, After: after, Creates: c.Creates}
		for _, placeholder := range slices.Concat(lostBefore, lostAfter) {
			holding := func(text string) (lines []string) {
				return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.Contains(line, placeholder) })
			}
			if !strings.Contains(now, placeholder) && !slices.Equal(holding(before), holding(after)) {
				return nil, fmt.Errorf("that needs a secret which is no longer in %s, and aiserve never stores secrets", c.Path)
			}
		}
		set = append(set, change)
	}
	return set, nil
}

// undo takes back the conversation's last edit, or if it has made none, the workspace's.
func (t *running) undo(ctx context.Context, _ string) (string, error) {
	t.loadWhole()
	entries := t.entries
	if !slices.ContainsFunc(entries, func(e history.Entry) bool { return e.Kind == history.Edit }) {
		other, err := t.home.history.LastEdited()
		if err != nil {
			return "", err
		}
		entries, _ = t.home.history.Entries(other) // it has just been read
	}
	undone := map[string]bool{}
	for _, entry := range slices.Backward(entries) {
		if undone[entry.Undoes] = true; entry.Kind == history.Edit && !undone[entry.ID] {
			return t.takeBack(ctx, entry, entries)
		}
	}
	return "There is no edit to take back.\n", nil
}

func (t *running) takeBack(ctx context.Context, entry history.Entry, log []history.Entry) (string, error) {
	set, err := t.restore(entry)
	if err == nil {
		set, err = t.land(ctx, set.Inverse())
	}
	if err != nil {
		return "", fmt.Errorf("nothing was undone: %w", err)
	}
	t.showEdit(set)
	paths := strings.Join(set.Paths(), ", ")
	mark, note := history.NewEntry(entry.Conversation, history.Undo), history.NewEntry(entry.Conversation, history.Note)
	mark.Turn = history.Last(log, history.Question).ID
	mark.Undoes, note.Turn, note.Text = entry.ID, mark.Turn, "(I have undone your edit to "+paths+".)"
	t.home.history.Save(mark, note)
	return "The edit to " + paths + " is undone.\n", nil
}
