package gate

import (
	"context"
	"errors"
	"fmt"

	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// External is an effect that aiserve cannot confine, such as a call to an MCP server. Only
// what it changes in the workspace can be undone.
type External struct {
	Title, Detail string
	Run           func(ctx context.Context) (string, error) // only the gate calls it
}

func (e External) authorize(ctx context.Context, g *Gate, approver approver) (action, error) {
	if placeholders := redact.Placeholders(e.Detail); len(placeholders) > 0 {
		return nil, fmt.Errorf("%s stands for a secret, which is never given to another program: to keep it in a file, change that file with an edit", placeholders[0])
	}
	if !approver.allow(ctx, event.Approval{Question: e.Title + ": " + textutil.Verbatim(e.Detail)}, e.Title+"\n"+e.Detail) {
		return nil, ErrRefused
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		return g.watched(ctx, approver, func() (Result, error) {
			text, err := e.Run(ctx)
			return Result{Text: text}, err
		})
	}, nil
}

// Commit is the user's own git commit, outside the sandbox. The user is asked every time.
type Commit struct {
	Title       string // says what will be committed
	Message     string
	Stamp       string // identifies the staged changes that the message describes
	OutputLimit int    // the most tokens of git's output that are shown
}

func (c Commit) authorize(ctx context.Context, g *Gate, approver approver) (action, error) {
	if !approver.confirm(ctx, c.Title+": "+textutil.Verbatim(c.Message), "Commit", "Refuse") {
		return nil, ErrRefused
	}
	s := approver.session
	return func(ctx context.Context, call *session.ToolCall) (Result, error) {
		view, err := s.View()
		if err != nil {
			return Result{}, err
		}
		if staged, err := view.Diff(ctx, workspace.Staged); err != nil || staged.Stamp != c.Stamp {
			return Result{}, errors.Join(errors.New("what is staged has changed since the message was drafted"), err)
		}
		return g.watched(ctx, approver, func() (Result, error) { // A hook may change files.
			output, err := view.Commit(ctx, c.Message)
			if err != nil {
				return Result{}, err
			}
			output = s.CapOutput(textutil.Printable(output), c.OutputLimit)
			call.End(event.Done, output)
			return Result{Text: output}, nil
		})
	}, nil
}
