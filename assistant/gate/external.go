package gate

import (
	"context"
	"fmt"

	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace/redact"
)

// External is an effect that aiserve cannot confine, such as a call to an MCP server. Only
// what it changes in the workspace can be undone.
type External struct {
	Name          string // SERVER/TOOL, for the allow and deny settings
	Title, Detail string
	Run           func(ctx context.Context) (Result, error) // only the gate calls it
}

func (e External) authorize(ctx context.Context, g *Gate, approver *approver) (action, error) {
	if placeholders := redact.Placeholders(e.Detail); len(placeholders) > 0 {
		return nil, fmt.Errorf("%s stands for a secret, which is never given to another program: to keep it in a file, change that file with an edit", placeholders[0])
	}
	if pattern := rulesOf(g.session).DeniesTool(e.Name); pattern != "" {
		return nil, errDenied(pattern)
	}
	if !rulesOf(g.session).AllowsTool(e.Name) && !approver.allow(ctx, event.Approval{Question: e.Title + ": " + textutil.Verbatim(e.Detail)}, e.Title+"\n"+e.Detail) {
		return nil, ErrRefused
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		return g.watched(ctx, approver, func() (Result, error) {
			result, err := e.Run(ctx)
			if err != nil {
				g.session.LearnSettingsFiles(context.WithoutCancel(ctx)) // An error may quote them too.
			}
			result.Text = g.session.MaskOutput(result.Text)
			return result, err
		})
	}, nil
}
