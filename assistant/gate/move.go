package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// The limits of one move or deletion.
const (
	maxMovedFiles = 5000
	maxMovedBytes = 256 << 20
)

// Move moves or deletes a file or a folder. What is withheld inside a folder stays where it is.
type Move struct {
	From string
	To   string // "" deletes
}

func (m Move) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	s := g.session
	view, err := s.View()
	if err != nil {
		return nil, err
	}
	disk, err := journal.OpenDisk(view.Root, "")
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	planner := movePlanner{Move: m, view: view, disk: disk}
	if err := planner.addTree(m.From); err != nil {
		return nil, err
	}
	what, label, done := textutil.Verbatim(m.From)+" to "+textutil.Verbatim(m.To), "Move", "Moved"
	var shown event.Edit
	warning := ""
	if m.To == "" {
		what, label, done = textutil.ListPaths(pathsOf(planner.changes)), "Delete", "Deleted"
		seen, _ := m.withUnsavedText(view, planner.changes)
		shown = g.describe(view.Root, seen)
		shown.Applied = false
		if gather.SecretsAdded(shown.Diff) < 0 {
			warning += removesSecret
		}
	}
	if slices.ContainsFunc(pathsOf(planner.changes), sensitive) {
		warning += changesSensitive
	}
	asks := !g.appliesEditsUnasked() || warning != ""
	if !asks {
		shown.ShownBy = event.AllChanges
	}
	if m.To == "" {
		s.UI.Emit(shown)
	}
	approval := event.Approval{Question: label + " " + what + "?" + warning, Options: event.YesOrNo(label, "Refuse"), Routine: warning == ""}
	if asks && approver.ask(ctx, approval).Choice != event.Yes {
		return nil, ErrRefused
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		now, err := s.View() // The user may have typed during the approval.
		if err != nil {
			return Result{}, err
		}
		changes, unsaved := m.withUnsavedText(now, planner.changes)
		if _, err := g.apply(ctx, changeSet{header: g.newHeader(journal.ByMove, view.Root), changes: changes, diskOnly: true}); err != nil {
			return Result{}, fmt.Errorf("nothing was changed: %w", err)
		}
		s.UI.Notice("%s %s. /undo takes it back.", done, what)
		if len(unsaved) > 0 {
			s.UI.Notice("The editor still has an unsaved buffer for %s. Close it without saving: /undo brings its text back too.", textutil.ListPaths(unsaved))
		}
		if planner.withheld > 0 {
			left := textutil.Count(planner.withheld, "ignored or private path")
			s.UI.Notice("That has left %s in %s.", left, m.From)
			return Result{Text: fmt.Sprintf("Done, except for %s.", left)}, nil
		}
		return Result{Text: "Done."}, nil
	}, nil
}

func (m Move) targetOf(name string) string { return m.To + strings.TrimPrefix(name, m.From) }

// movePlanner lists the changes of a move.
type movePlanner struct {
	Move
	view *workspace.View
	disk *journal.Disk

	changes  []journal.Change
	files    int
	bytes    int
	withheld int
}

func (p *movePlanner) addTree(name string) error {
	file, err := p.disk.Read(name)
	if err == nil && file.Type == journal.Absent {
		err = fs.ErrNotExist
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	p.files, p.bytes = p.files+1, p.bytes+len(file.Data)
	if p.files > maxMovedFiles || p.bytes > maxMovedBytes {
		return fmt.Errorf("%s holds more than %d files or %d MB", p.From, maxMovedFiles, maxMovedBytes>>20)
	}
	if err := p.add(name, file); err != nil || file.Type != journal.Folder {
		return err
	}
	entries, err := p.view.Entries(name)
	for _, entry := range entries {
		if entry.Withheld != nil {
			p.withheld++
		} else if workspace.IsOwnSetting(entry.Path) {
			return fmt.Errorf("%s holds aiserve's own settings, which only the user changes", entry.Path)
		} else if err := p.addTree(entry.Path); err != nil {
			return err
		}
	}
	return err
}

func (p *movePlanner) add(name string, file journal.File) error {
	if err := p.view.CheckWritable(name); err != nil { // A folder may hold a library.
		return fmt.Errorf("%s: %w", name, err)
	}
	p.changes = append(p.changes, journal.Change{Path: name, Before: file})
	if p.To == "" {
		return nil
	}
	target := p.targetOf(name)
	existing, err := p.disk.Read(target)
	if err == nil && existing.Type != journal.Absent {
		err = errors.New("it exists already: give the whole new path, or delete it first")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	p.changes = append(p.changes, journal.Change{Path: target, After: file})
	return nil
}
