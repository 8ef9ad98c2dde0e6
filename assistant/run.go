package assistant

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/edit"
	"aiserve/assistant/gather"
	"aiserve/assistant/history"
	"aiserve/assistant/sandbox"
	"aiserve/assistant/sqlite"
	"aiserve/assistant/tool"
	"aiserve/assistant/workspace"
)

const maxFailedChecks = 3

// runShell runs a command that the gate has permitted.
func (t *running) runShell(ctx context.Context, shell tool.Shell) (sandbox.Result, error) {
	sources := t.assistant.Sources()
	view, err := t.assistant.view(t.now(), t.code.root)
	if err != nil {
		return sandbox.Result{}, err
	}
	policy, err := sandbox.PolicyFor(view, t.assistant.userHome(), sources.Getenv, sources.ConfigDir(), sources.StateDir())
	if err != nil {
		return sandbox.Result{}, err
	}
	if sources.EnvFile != "" {
		named, _ := filepath.Abs(sources.EnvFile) // it has been read
		policy.Hidden = append(policy.Hidden, workspace.RealPath(named))
	}
	for _, path := range policy.Hidden {
		t.assistant.rememberEnv(path)
	}
	result, err := sandbox.Run(ctx, sandbox.Command{
		Line: shell.Line, Network: shell.Network, Timeout: t.settings.RunTimeout, Env: append(t.environment(), "HOME="+t.assistant.userHome()), Policy: policy,
	})
	if err != nil {
		return result, err
	}
	if len(policy.Unsaved) > 0 && !sandbox.ShowsUnsaved() {
		result.Ending += "; it did not see the editor's unsaved changes, so ask the user to save"
	}
	result.Output = t.capped(Printable(workspace.Decode(result.Output)))
	t.host.Emit(Event{Type: ToolEvent, Name: "run", Output: describe(result)})
	return result, nil
}

func describe(result sandbox.Result) string {
	return strings.TrimLeft(fmt.Sprintf("%s\n(%s)", strings.TrimRight(result.Output, "\n"), result.Ending), "\n")
}

// check runs the check command after edits. It returns what to tell the model, or "".
func (t *running) check(ctx context.Context) (feedback string) {
	x, shell := t.exchange, tool.Shell{Line: t.settings.Check}
	if !x.edited || shell.Line == "" || t.code != t.home {
		return ""
	}
	x.edited = false
	t.host.Emit(Event{Type: ToolEvent, Name: "check", Text: t.assistant.Mask(shell.Line)})
	if !t.permitsShell(ctx, shell, true) {
		return ""
	}
	result, err := t.runShell(ctx, shell)
	if err != nil {
		t.notice("The check could not run: %v.", err)
	}
	if err != nil || !result.Failed {
		return ""
	}
	report := fmt.Sprintf("After that edit, `%s` fails:\n%s\n", shell.Line, gather.Fenced("", describe(result)))
	if x.checks++; x.checks == maxFailedChecks {
		t.tell(history.Note, report)
		t.notice("The check still fails after %d edits, so the model was not asked again.", maxFailedChecks)
		return ""
	}
	if x.target != nil {
		return report + "Mend it." + x.target.instruction()
	}
	return report + "Mend it, or say why it is not the edit's fault."
}

// runBlock runs the last answer's shell or SQL block. If it fails, the model gets to try again.
func (t *running) runBlock(ctx context.Context, argument string) (string, error) {
	block, database, err := t.block(argument, Runnable)
	switch {
	case err != nil:
		return "", err
	case !isSQL(block) && (!isShell(block) && block.Language != "" || database != ""):
		return "", fmt.Errorf("%w: /run takes a shell block, or an SQL block and a database", ErrBadTurn)
	case t.mode() == config.ReadOnly:
		return "", errReadOnly
	}
	var output string
	var failed bool
	if isSQL(block) {
		output, failed, err = t.runSQL(ctx, block.Code, database)
	} else {
		output, failed, err = t.runScript(ctx, block)
	}
	if err != nil {
		return "", err
	}
	report := "I ran that, and it gave:\n" + gather.Fenced("", output)
	if failed && ctx.Err() == nil {
		return "", t.ask(ctx, question{text: report + "\nIt failed. Give a corrected version.", title: "After the failed run", alone: true})
	}
	t.tell(history.Note, report)
	return "", nil
}

func (t *running) runScript(ctx context.Context, block edit.Block) (output string, failed bool, err error) {
	line := strings.TrimSpace(block.Code)
	if strings.HasPrefix(line, "$ ") { // a transcript, whose other lines are output
		var commands []string
		for each := range strings.Lines(line) {
			if command, prompted := strings.CutPrefix(each, "$ "); prompted {
				commands = append(commands, strings.TrimSpace(command))
			}
		}
		line = strings.Join(commands, "\n")
	}
	if !t.permitsShell(ctx, tool.Shell{Line: line}, false) {
		return "", false, fmt.Errorf("it was not run: %w", errRefused)
	}
	result, err := t.runShell(ctx, tool.Shell{Line: line})
	return describe(result), result.Failed, err
}

// runSQL needs no approval, since it can change nothing.
func (t *running) runSQL(ctx context.Context, statements, database string) (output string, failed bool, err error) {
	if database != "" {
		view, err := t.assistant.view(t.now(), t.code.root)
		if err != nil {
			return "", false, err
		}
		// Git ignores most databases, and the user has named this one.
		name, inside := workspace.Relative(view.Root, workspace.RealPath(view.Abs(strings.Trim(database, `"`))))
		if _, err := view.Resolve(name, false); !inside || !view.IsFile(name) || err != nil && !errors.Is(err, workspace.ErrGitIgnored) {
			return "", false, fmt.Errorf("%w: %s is no file of this workspace that may be read", ErrBadTurn, database)
		}
		database = view.Abs(name)
	}
	ctx, cancel := context.WithTimeout(ctx, t.settings.RunTimeout)
	defer cancel()
	output, failure := sqlite.Try(ctx, database, statements)
	if failure != nil {
		output = failure.Error()
	}
	output = t.capped(Printable(output))
	t.host.Emit(Event{Type: ToolEvent, Name: "sql", Output: output})
	return output, failure != nil, nil
}
