package gate

import (
	"context"
	"errors"
	"slices"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Commit is the user's own git commit, outside the sandbox. The user is asked every time.
type Commit struct {
	Changes     *gather.Changes // the staged changes, or with paths the uncommitted ones
	Message     string
	Paths       []string // files to stage and to commit alone; nil commits what is staged
	OutputLimit int      // the most tokens of git's output that are shown
}

func (c Commit) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	if c.Paths != nil { // The user has not staged these, and they may hold the user's own unfinished work.
		const shownTokens = 50_000
		diff, _ := c.Changes.Only(c.Paths).Fit(shownTokens)
		g.session.UI.Emit(event.Edit{Diff: diff, Paths: c.Paths})
	}
	if !approver.confirm(ctx, c.title()+": "+textutil.Verbatim(c.Message), "Commit", "Refuse") {
		return nil, ErrRefused
	}
	s := approver.session
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		view, err := s.View()
		if err != nil {
			return Result{}, err
		}
		if err := c.checkUnchanged(ctx, view); err != nil {
			return Result{}, err
		}
		return g.watched(ctx, approver, func() (Result, error) { // A hook may change files.
			output, err := view.Commit(ctx, c.Message, c.Paths)
			if err != nil {
				return Result{}, err
			}
			return Result{Text: s.CapOutput(s.MaskOutput(textutil.Printable(output)), c.OutputLimit), Ending: "exit status 0"}, nil
		})
	}, nil
}

// title says what will be committed.
func (c Commit) title() string {
	title, secrets := "Commit "+textutil.ListPaths(c.Changes.Paths()), c.Changes.AddsSecret()
	if c.Paths != nil {
		title = "Stage and commit all uncommitted changes to " + textutil.ListPaths(c.Paths) + ", also your own"
		secrets = slices.DeleteFunc(secrets, func(name string) bool { return !slices.Contains(c.Paths, name) })
	} else if len(c.Changes.Withheld) > 0 {
		title += ", AND ALSO " + textutil.ListPaths(c.Changes.Withheld) + ", which the model did not see"
	}
	if len(secrets) > 0 {
		title += ", ADDING A SECRET to " + textutil.ListPaths(secrets)
	}
	return title + ", with the repository's hooks and this message"
}

func (c Commit) checkUnchanged(ctx context.Context, view *workspace.View) error {
	if c.Paths != nil {
		return nil
	}
	if staged, err := view.Diff(ctx, workspace.Staged); err != nil || staged.Stamp != c.Changes.Stamp {
		return errors.Join(errors.New("what is staged has changed since the message was drafted"), err)
	}
	return nil
}
