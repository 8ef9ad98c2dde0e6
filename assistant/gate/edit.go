package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

// The warnings with which a change asks in every mode.
const (
	removesSecret    = " It removes a secret."
	changesSensitive = " It changes what is ignored, or what runs by itself."
)

// Edit changes files. An edit that is not applied is kept as a proposal, for /apply.
type Edit struct {
	Changes edit.Set
	Root    string // the folder that the paths start from; "" means the turn's own
	Warning string // with a warning, the user is asked in every mode
}

func (e Edit) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	s := g.session
	e.Root = cmp.Or(e.Root, s.Code.Root)
	shown := proposal(s, e.Changes)
	diff := shown.Diff
	if gather.SecretsAdded(diff) < 0 {
		e.Warning += removesSecret
	}
	if slices.ContainsFunc(e.Changes.Paths(), sensitive) {
		e.Warning += changesSensitive
	}
	accepted := e.Changes
	if g.appliesEditsUnasked() && e.Warning == "" {
		shown.ShownBy = event.AllChanges
		s.UI.Emit(shown)
	} else {
		s.UI.Emit(shown)
		accepted = approver.chooseChanges(ctx, e.Changes, e.Warning)
	}
	if len(accepted) == 0 {
		err := e.keepUnapplied(s, diff, ErrRefused)
		if approver.reason != "" {
			g.sentBack = append(g.sentBack, history.Last[history.Proposal](s.Log()))
		}
		return nil, err
	}
	for _, change := range accepted {
		if err := approver.confirmNewSecrets(ctx, change); err != nil {
			return nil, e.keepUnapplied(s, diff, err)
		}
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		set := changeSet{header: g.newHeader(journal.ByEdit, e.Root), changes: journal.FromEdit(accepted), edited: map[string]bool{}}
		for _, change := range accepted {
			set.edited[change.Path] = true
		}
		applied, err := g.apply(ctx, set)
		if err != nil {
			return Result{}, e.keepUnapplied(s, diff, err)
		}
		if len(applied) == 0 {
			s.UI.Notice("Nothing was changed: %s holds that text already.", textutil.ListPaths(accepted.Paths()))
			return Result{Text: "The files held that text already."}, nil
		}
		g.closeCorrected(e.Changes.Paths())
		s.UI.Notice("Changed %s. /undo takes it back.", textutil.ListPaths(pathsOf(applied)))
		if !slices.Equal(accepted, e.Changes) {
			s.UI.Notice("Rejected, and not applied: %s.", textutil.ListPaths(rejected(e.Changes, accepted)))
			return Result{Text: "The user accepted only this part of the edit:\n" + maskedDiff(s, accepted)}, nil
		}
		return Result{Text: "The edit was applied."}, nil
	}, nil
}

// rejected names what the user has left out of an edit, since the diff that was shown has all of it.
func rejected(proposed, accepted edit.Set) (names []string) {
	paths := accepted.Paths()
	for _, change := range proposed {
		if !slices.Contains(paths, change.Path) {
			names = append(names, change.Path)
		} else if !slices.Contains(accepted, change) {
			names = append(names, "part of "+change.Path)
		}
	}
	return names
}

func (e Edit) keepUnapplied(s *session.Session, diff string, cause error) error {
	s.Append(&history.Proposal{Header: s.Header(diff), Files: storedFiles(cmp.Or(e.Root, s.Code.Root), e.Changes)})
	s.UI.Notice("Nothing was changed: %v. The proposal is kept for /apply.", cause)
	return fmt.Errorf("the edit was not applied: %w", cause)
}

// Offer executes an edit that no tool call has made, and leaves the model a note on what became of it.
// limit is the most tokens in that note.
func (g *Gate) Offer(ctx context.Context, proposed Edit, limit int) error {
	result, err := g.Execute(ctx, Plan{Effect: proposed})
	if err != nil {
		result.Text = err.Error()
	}
	note := fmt.Sprintf("(About your code for %s: %s)", strings.Join(proposed.Changes.Paths(), ", "), result.Text)
	g.session.AppendNote(g.session.CapOutput(note, limit))
	return err
}

// sensitive reports whether a file decides what is ignored, or holds code that runs by itself.
func sensitive(name string) bool {
	names := []string{".gitignore", ".husky", ".githooks", ".vscode", ".zed", ".nvim.lua", ".nvimrc", ".exrc", ".dir-locals.el", ".helix"}
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(part string) bool { return slices.Contains(names, part) })
}
