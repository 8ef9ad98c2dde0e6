package gate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace/redact"
)

// KeepProposal shows an edit and stores it for /apply, without asking about it.
func (g *Gate) KeepProposal(set edit.Set) {
	s := g.session
	shown := proposal(s, set)
	s.UI.Emit(shown)
	s.Append(&history.Proposal{Header: s.Header(shown.Diff), Files: storedFiles(s.Code.Root, set)})
}

// RestoreProposal reads a kept proposal back as an edit.
func (g *Gate) RestoreProposal(proposal *history.Proposal) (Edit, error) {
	set, err := restoreChanges(g.session, proposal.ID, proposal.Files)
	return Edit{Changes: set, Root: proposal.Root}, err
}

// CloseProposal ends the keeping of a proposal.
func (g *Gate) CloseProposal(kept *history.Proposal) {
	closed := *kept
	closed.Closed, closed.Changes = true, slices.Clone(kept.Changes)
	g.session.Append(&closed)
}

// closeCorrected closes each proposal that was refused with a reason, once an edit to all its files has taken its place.
func (g *Gate) closeCorrected(edited []string) {
	g.sentBack = slices.DeleteFunc(g.sentBack, func(kept *history.Proposal) bool {
		corrected := !slices.ContainsFunc(kept.Paths, func(path string) bool { return !slices.Contains(edited, path) })
		if corrected {
			g.CloseProposal(kept)
		}
		return corrected
	})
}

func storedFiles(root string, set edit.Set) history.Files {
	return history.Files{Root: root, Paths: set.Paths(), Changes: storedChanges(set)}
}

func storedChanges(set edit.Set) (changes []history.Change) {
	for _, change := range set {
		changes = append(changes, history.Change{Path: change.Path, Before: []byte(change.Before), After: []byte(change.After), Creates: change.Creates})
	}
	return changes
}

// restoreChanges reads the masked files of an entry back. Their secrets come from the files as they are now.
func restoreChanges(s *session.Session, id string, files history.Files) (set edit.Set, err error) {
	view, err := s.ViewOf(s.EditorNow(), files.Root)
	if err != nil {
		return nil, err
	}
	changes, err := s.Home.History.Changes(id, files)
	if err != nil {
		return nil, err
	}
	masker := s.Masker()
	for _, stored := range changes {
		current, _ := view.ReadRaw(stored.Path) // The merge will say if the file is gone.
		masker.Mask(current)                    // This teaches the masker the file's placeholders again.
		before, lostBefore := masker.Restore(string(stored.Before))
		after, lostAfter := masker.Restore(string(stored.After))
		for _, placeholder := range slices.Concat(lostBefore, lostAfter) {
			if !strings.Contains(current, placeholder) && !slices.Equal(linesWith(before, placeholder), linesWith(after, placeholder)) {
				return nil, fmt.Errorf("that needs a secret which is no longer in %s, and the history stores no secrets", stored.Path)
			}
		}
		newSecrets := slices.DeleteFunc(redact.Placeholders(string(stored.After)), func(placeholder string) bool {
			return bytes.Contains(stored.Before, []byte(placeholder))
		})
		set = append(set, edit.Change{Path: stored.Path, Before: before, After: after, Creates: stored.Creates, NewSecrets: strings.Join(newSecrets, " ")})
	}
	return set, nil
}

func linesWith(text, word string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.Contains(line, word) })
}
