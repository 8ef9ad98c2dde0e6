package gate

import (
	"context"
	"io"

	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session"
)

// Plugin runs a plugin's executable in a sandbox where it can write nothing. What the plugin wants
// done comes back through the gate as further plans.
type Plugin struct {
	Path        string // is shown if the user must be asked
	Program     []byte
	Input       []byte
	Stdout      io.Writer // the result's output is standard error alone
	OutputLimit int       // the most tokens of output in the result's text
}

// harmless reports whether the plugin can change nothing, which is so wherever there is a sandbox.
func (Plugin) harmless() bool { return sandbox.Name() != "" }

func (p Plugin) authorize(ctx context.Context, _ *Gate, approver *approver) (action, error) {
	if !(Command{Line: p.Path, Configured: true}).approved(ctx, approver) {
		return nil, ErrRefused
	}
	return func(ctx context.Context, _ *session.ToolCall) (Result, error) {
		launcher := Command{Line: `"$TMPDIR/aiserve-plugin" <"$TMPDIR/aiserve-request"`, OutputLimit: p.OutputLimit}
		command, err := launcher.confine(approver.session)
		if err != nil {
			return Result{}, err
		}
		command.Policy, command.Stdout = command.Policy.ReadOnly(), p.Stdout
		command.Files = map[string][]byte{"aiserve-plugin": p.Program, "aiserve-request": p.Input}
		ended, err := sandbox.Run(ctx, command)
		return launcher.describe(approver.session, ended), err
	}, nil
}
