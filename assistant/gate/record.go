package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// newHeader starts the journal's record of a change that this turn makes in root.
func (g *Gate) newHeader(cause journal.Cause, root string) journal.Header {
	g.session.Home.MarkUsed()
	entry := g.session.Header("")
	if root == g.session.Home.Root {
		root = "" // So the record still holds after the project's folder has been renamed.
	}
	return journal.Header{ID: entry.ID, Conversation: entry.Conversation, Turn: entry.Turn, Batch: g.batch, Root: root, Cause: cause, Started: entry.At}
}

func (g *Gate) rootOf(header journal.Header) string {
	if header.Root == "" {
		return g.session.Home.Root
	}
	return g.session.Home.CurrentPath(header.Root, header.Started)
}

// commit adds a change that has been made to the history, and then finishes its record. In that
// order, a crash in between loses nothing. pending is nil if the journal could not be written.
func (g *Gate) commit(record journal.Record, pending *journal.Pending) {
	s := g.session
	g.changes++
	for _, change := range record.Changes {
		if change.InBuffer {
			g.buffers = append(g.buffers, change.Path)
		}
	}
	header := history.NewHeader(record.Conversation, record.Turn, "")
	header.ID = record.ID
	if len(record.Undoes) > 0 {
		g.appendUndo(history.Undo{Header: header}, record.Undoes)
	} else {
		shown := g.describe(g.rootOf(record.Header), record.Changes)
		header.Text = shown.Diff
		entry := &history.Edit{Header: header, Files: history.Files{Root: g.rootOf(record.Header), Paths: shown.Paths}, Batch: record.Batch}
		if pending == nil {
			entry.Changes = storedChanges(textChanges(record.Changes))
		}
		s.Append(entry)
	}
	s.Flush()
	if pending == nil {
		return
	}
	if err := pending.Finish(); err != nil {
		s.UI.Notice("The journal could not keep this change (%v), so it cannot be undone.", err)
	}
}

// appendUndo marks changes as taken back. The first mark has mark's ID, which is that of the undo's own record.
func (g *Gate) appendUndo(mark history.Undo, undone []string) {
	first := mark.ID
	for i, id := range undone {
		if i > 0 {
			mark.ID = fmt.Sprint(first, "-", i)
		}
		mark.Undoes = id
		g.session.Append(new(mark))
	}
}

func (g *Gate) recordsOf(edits []*history.Edit) (records []journal.Record, err error) {
	for _, entry := range edits {
		record, err := g.recordOf(entry)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// recordOf returns the real bytes of a change in the history. If the journal lacks them, the entry may have masked copies.
func (g *Gate) recordOf(entry *history.Edit) (journal.Record, error) {
	record, err := g.session.Home.Journal.Read(entry.Conversation, entry.ID)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return record, err
	}
	set, err := restoreChanges(g.session, entry.ID, entry.Files)
	if err == nil && len(set) == 0 {
		err = fmt.Errorf("the journal no longer has the change to %s: it keeps changes for %d days, and %d GB of them at most",
			textutil.ListPaths(entry.Paths), int(journal.MaxAge.Hours()/24), journal.MaxBytes>>30)
	}
	return journal.Record{Header: journal.Header{Root: entry.Root, Cause: journal.ByEdit}, Changes: journal.FromEdit(set)}, err
}

// pathsOf lists the files among changes. If only folders have changed, it lists those.
func pathsOf(changes []journal.Change) (paths []string) {
	var folders []string
	for _, change := range changes {
		if change.OnlyFolders() {
			folders = append(folders, change.Path+"/")
		} else {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return folders
	}
	return paths
}
