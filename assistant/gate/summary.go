package gate

import (
	"slices"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// Summarize ends a turn. It shows and stores all that the turn has changed, and names the changed files that are not saved.
func (g *Gate) Summarize() {
	s := g.session
	if g.changes == 0 {
		return
	}
	var changes []journal.Change
	root := ""
	for _, entry := range g.standing(changeLog{s.ID, s.Log()}) {
		if entry.Batch != g.batch {
			continue
		}
		if record, err := g.recordOf(entry); err == nil { // The change's own diff has been shown, and the journal's fault too.
			root, changes = entry.Root, append(changes, record.Changes...)
		}
	}
	if files := g.changedFiles(root, journal.Join(changes)); len(files) > 0 {
		summary := &history.Changed{Header: s.Header(""), Batch: g.batch, Files: files}
		s.Append(summary)
		s.UI.Emit(event.Changes{ID: summary.Batch, Files: summary.Files})
	}
	g.nameUnsaved()
}

// changedFiles lists each path once. A path has several changes if the user has changed it in between.
func (g *Gate) changedFiles(root string, changes []journal.Change) (files []event.ChangedFile) {
	changes = slices.DeleteFunc(changes, journal.Change.OnlyFolders)
	for i, diff := range g.diffsOf(root, changes) {
		change := changes[i]
		at := slices.IndexFunc(files, func(file event.ChangedFile) bool { return file.Path == change.Path })
		if at >= 0 {
			addChange(&files[at], change, diff)
		} else if len(files) < maxListedPaths {
			files = append(files, event.ChangedFile{Path: change.Path, Status: verbFor(change)})
			addChange(&files[len(files)-1], change, diff)
		}
	}
	return files
}

// addChange puts a change's hunks after those that a file has, so that the user's own lines are never among them.
func addChange(file *event.ChangedFile, change journal.Change, diff string) {
	if change.After.Type == journal.Absent || file.Status == "deleted" {
		file.Status = verbFor(change)
	}
	_, hunks, found := strings.Cut(diff, "\n@@")
	file.Added += strings.Count(hunks, "\n+")
	file.Removed += strings.Count(hunks, "\n-")
	if found && strings.Contains(file.Diff, "\n@@") {
		file.Diff += "@@" + hunks
	} else if file.Diff != diff {
		file.Diff += diff
	}
}

// nameUnsaved warns of changes that a terminal does not see yet, because they are only in the editor's buffers.
func (g *Gate) nameUnsaved() {
	view, err := g.session.View()
	if err != nil {
		return
	}
	unsaved := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(g.buffers))), func(name string) bool {
		document := view.Buffer(name)
		return document == nil || !document.Unsaved()
	})
	if len(unsaved) > 0 {
		text := "Not saved yet: " + textutil.ListPaths(unsaved) + ". Until you save, your terminal and other programs see the old text."
		g.session.UI.Emit(event.Notice{Text: text, Unsaved: unsaved})
	}
}
