package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// applyRewritten carries what a command did to unsaved files into their buffers, merged with what
// has been typed meanwhile. It returns a sentence for the model. approved is as for finishWatch.
func (g *Gate) applyRewritten(ctx context.Context, rewritten []sandbox.Rewrite, approved bool) string {
	s := g.session
	set := changeSet{header: g.newHeader(journal.ByEdit, s.Code.Root), edited: map[string]bool{}}
	for _, each := range rewritten {
		name, _ := workspace.Relative(s.Code.Root, each.Path) // Only files inside can be written.
		set.edited[name] = true
		set.changes = append(set.changes, journal.Change{
			Path: name, Before: journal.File{Type: journal.Regular, Data: each.Before}, After: journal.File{Type: journal.Regular, Data: each.After},
		})
	}
	slices.SortFunc(set.changes, func(a, b journal.Change) int { return strings.Compare(a.Path, b.Path) })
	var applied []journal.Change
	err := g.checkRewritten(ctx, set.changes, approved)
	if err == nil {
		applied, err = g.apply(ctx, set)
	}
	switch {
	case err != nil:
		s.UI.Notice("The command's change to the unsaved %s was not applied: %v.", textutil.ListPaths(pathsOf(set.changes)), err)
		return fmt.Sprintf("\n(Its change to %s was lost, since the user has unsaved changes there: %v.)", g.namesForModel(set.header, set.changes), err)
	case len(applied) == 0:
		return ""
	}
	g.showMade(s.Code.Root, applied, event.AllChanges)
	s.UI.Notice("The command changed the unsaved %s in the editor. /undo takes it back.", textutil.ListPaths(pathsOf(applied)))
	return fmt.Sprintf("\n(It changed %s, in the editor's unsaved buffer.)", g.namesForModel(set.header, applied))
}

func (g *Gate) checkRewritten(ctx context.Context, changes []journal.Change, approved bool) error {
	for _, change := range changes {
		if !change.After.IsText() || !utf8.ValidString(change.After.Data) {
			return fmt.Errorf("%s would no longer be text", change.Path)
		}
	}
	if !g.mayDropTyping(ctx, changes) {
		return ErrRefused
	}
	if approved || g.session.Mode() != config.Auto || !slices.ContainsFunc(pathsOf(changes), sensitive) || g.keepsSensitive(ctx, g.session.Code.Root, changes) {
		return nil
	}
	return ErrRefused
}

// mayDropTyping asks, in every mode, before a command such as git checkout takes away what the user has typed and not saved.
func (g *Gate) mayDropTyping(ctx context.Context, changes []journal.Change) bool {
	root := g.session.Code.Root
	dropping := slices.DeleteFunc(slices.Clone(changes), func(change journal.Change) bool {
		saved, _ := workspace.ReadText(filepath.Join(root, change.Path)) // If the file has gone, all of the text is unsaved.
		return !edit.DropsTyping(saved, change.Before.Data, change.After.Data)
	})
	if len(dropping) == 0 {
		return true
	}
	shown := g.describe(root, dropping)
	shown.Applied = false
	g.session.UI.Emit(shown)
	question := fmt.Sprintf("Keep the command's change to %s? It removes text that you have not saved.", textutil.ListPaths(pathsOf(dropping)))
	return (&approver{session: g.session}).confirm(ctx, question, "Keep", "Take back")
}

// stillUnsaved reports whether a file has unsaved text, and the editor has not saved it since a moment.
func (g *Gate) stillUnsaved(root, path string, since time.Time) bool {
	s := g.session
	name, _ := workspace.Relative(root, path) // Only files inside can be written.
	document := s.Projects.ViewWith(s.Settings(), s.EditorNow(), root).Buffer(name)
	return document != nil && document.Unsaved() && !document.LastSave().At.After(since)
}

func displacedTexts(policy sandbox.Policy, paths []string) map[string]string {
	texts := map[string]string{}
	for _, path := range paths {
		name, _ := workspace.Relative(policy.Root, path)
		texts[name] = policy.Unsaved[path]
	}
	return texts
}

// keepDisplacedTexts has the journal keep the unsaved text of the files that a command has removed, as it does for a Move.
func keepDisplacedTexts(changes []journal.Change, texts map[string]string) {
	for i, change := range changes {
		if text, found := texts[change.Path]; found {
			changes[i].Unsaved = savedVersion(change, text)
		}
	}
}
