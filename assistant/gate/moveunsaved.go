package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/workspace"
)

// maxAskedBuffers bounds the files of a folder that an editor is asked for one by one. The buffers of the rest stay as they are.
const maxAskedBuffers = 200

// withUnsavedText adds the editor's unsaved text to a move's changes, and names the files that have some.
// The journal keeps that text for an undo, and a moved file gets it.
func (m Move) withUnsavedText(view *workspace.View, planned []journal.Change) (changes []journal.Change, unsaved []string) {
	changes = slices.Clone(planned)
	asked := 0
	for i, change := range planned {
		if change.Before.Type != journal.Regular {
			continue
		}
		if asked++; asked <= maxAskedBuffers {
			view.FetchBuffer(change.Path)
		}
		text, found := unsavedText(view, view.Buffer(change.Path), change.Before.Data)
		if !found {
			continue
		}
		unsaved = append(unsaved, change.Path)
		changes[i].Unsaved = journal.File{Type: journal.Regular, Data: text}
		if m.To != "" {
			target := m.targetOf(change.Path)
			changes[slices.IndexFunc(changes, func(each journal.Change) bool { return each.Path == target })].After.Data = text
		}
	}
	return changes, unsaved
}

// unsavedText returns what saving a buffer would make of its file's bytes, if that is anything new.
func unsavedText(view *workspace.View, document *workspace.Document, raw string) (text string, found bool) {
	if document == nil || !document.Unsaved() {
		return "", false
	}
	text, _ = view.MergedText(document) // In a conflict, the journal keeps both versions.
	plain := workspace.Decode(text)
	if readsAs(raw, plain) {
		return "", false
	}
	if restyled, err := edit.Restyle(raw, plain); err == nil { // An editor may hide line ends and a byte-order mark.
		return restyled, true
	}
	return text, true
}

// readsAs reports whether an editor could show raw as plain. A line in an unknown encoding could be shown as anything.
func readsAs(raw, plain string) bool {
	return slices.EqualFunc(strings.Split(workspace.Decode(raw), "\n"), strings.Split(plain, "\n"), func(stored, shown string) bool {
		return stored == shown || strings.ContainsRune(stored, utf8.RuneError)
	})
}

// withClosedBuffers prepares records for an undo. Where no buffer holds a removed file's unsaved text any longer,
// the file comes back with that text. It names those files.
func (g *Gate) withClosedBuffers(records []journal.Record) (prepared []journal.Record, rescued []string) {
	view, err := g.session.ViewOf(g.session.EditorNow(), g.rootOf(records[0].Header))
	if err != nil {
		return records, nil // Applying the undo reports that.
	}
	for _, record := range records {
		record.Changes = slices.Clone(record.Changes)
		for i, change := range record.Changes {
			if change.Unsaved.Type == journal.Absent {
				continue
			}
			if document := view.Buffer(change.Path); document == nil || workspace.Decode(document.Text) != workspace.Decode(change.Unsaved.Data) {
				record.Changes[i], rescued = change.AsSeen(), append(rescued, change.Path)
			}
		}
		prepared = append(prepared, record)
	}
	return prepared, rescued
}
