package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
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
	var foreign []string
	if c.Paths != nil { // The user has not staged these, and they may hold the user's own unfinished work.
		const shownTokens = 50_000
		shown := event.Edit{Paths: c.Paths}
		shown.Diff, _ = c.Changes.Only(c.Paths).Fit(shownTokens)
		if foreign = g.changedByOthers(ctx, c.Paths); len(foreign) == 0 {
			shown.ShownBy = event.AllChanges
		}
		g.session.UI.Emit(shown)
	}
	if !approver.confirm(ctx, c.question(foreign), "Commit", "Refuse") {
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
			committed := c.Paths
			if committed == nil {
				committed = c.Changes.Paths()
			}
			g.noteLasting(history.Lasting{Commit: view.Head(context.WithoutCancel(ctx)), Paths: committed})
			return Result{Text: s.CapOutput(s.MaskOutput(textutil.Printable(output)), c.OutputLimit), Ending: "exit status 0"}, nil
		})
	}, nil
}

// changedByOthers returns the paths whose uncommitted changes are not all this conversation's. In doubt it includes a path.
func (g *Gate) changedByOthers(ctx context.Context, paths []string) []string {
	view, err := g.session.View()
	if err != nil {
		return paths
	}
	g.session.LoadAll()
	var own []journal.Change
	for _, entry := range g.standing(changeLog{g.session.ID, g.session.Log()}) {
		if record, err := g.recordOf(entry); err == nil && g.rootOf(record.Header) == view.Root {
			own = append(own, record.Changes...)
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		committed, _ := view.Committed(ctx, name) // A new file is empty.
		text, _ := view.ReadRaw(name)             // So is a deleted one.
		// The conversation's changes must lead back from the file to the commit with no gap.
		for _, change := range slices.Backward(own) {
			if change.Path != name {
				continue
			}
			if change.After.Data != text {
				return false
			}
			if text = change.Before.Data; text == committed {
				return true
			}
		}
		return false
	})
}

// question says what will be committed. foreign are the paths with changes that the conversation has not made.
func (c Commit) question(foreign []string) string {
	title, secrets := "Commit "+textutil.ListPaths(c.Changes.Paths()), c.Changes.AddsSecret()
	if c.Paths != nil {
		title = "Stage and commit " + textutil.ListPaths(c.Paths)
		if len(foreign) > 0 {
			title += ", with changes to " + textutil.ListPaths(foreign) + " from outside this conversation"
		}
		secrets = slices.DeleteFunc(secrets, func(name string) bool { return !slices.Contains(c.Paths, name) })
	} else if len(c.Changes.Withheld) > 0 {
		title += ", AND ALSO " + textutil.ListPaths(c.Changes.Withheld) + ", which the model did not see"
	}
	if len(secrets) > 0 {
		title += ", ADDING A SECRET to " + textutil.ListPaths(secrets)
	}
	question := title + "? The repository's hooks will run. The message is:"
	for line := range strings.SplitSeq(strings.TrimRight(c.Message, "\n"), "\n") {
		question += strings.TrimRight("\n| "+textutil.Verbatim(line), " ")
	}
	return question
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
