package assistant

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/sqlite"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const maxFailedChecks = 3

// runShell runs a command that the gate has permitted.
func (t *running) runShell(ctx context.Context, shell tool.Shell) (sandbox.Result, error) {
	command, err := t.confined(shell)
	if err != nil {
		return sandbox.Result{}, err
	}
	result, err := sandbox.Run(ctx, command)
	if err != nil {
		return result, err
	}
	if len(command.Policy.Unsaved) > 0 && !sandbox.ShowsUnsaved() {
		result.Ending += "; it did not see the editor's unsaved changes, so ask the user to save"
	}
	result.Output = t.assistant.Mask(textutil.Printable(workspace.Decode(result.Output)))
	t.host.Emit(Event{Type: ToolEvent, Name: "run", Output: t.describe(result)})
	return result, nil
}

// confined sets a command in the workspace's sandbox.
func (t *running) confined(shell tool.Shell) (sandbox.Command, error) {
	sources := t.assistant.Sources()
	view, err := t.assistant.view(t.now(), t.code.root)
	if err != nil {
		return sandbox.Command{}, err
	}
	policy, err := sandbox.PolicyFor(view, t.assistant.userHome(), sources.Getenv, sources.ConfigDir(), sources.StateDir())
	if sources.EnvFile != "" {
		named, _ := filepath.Abs(sources.EnvFile) // it has been read
		policy.Hidden = append(policy.Hidden, workspace.RealPath(named))
	}
	for _, path := range policy.Hidden {
		t.assistant.rememberEnv(path)
	}
	environment := slices.Concat(t.environment(), shell.Values, []string{"HOME=" + t.assistant.userHome()})
	return sandbox.Command{Line: shell.Line, Network: shell.Network, Timeout: t.settings.RunTimeout, Env: environment, Policy: policy}, err
}

// describe fits a result to what the model can take.
func (t *running) describe(result sandbox.Result) string {
	return strings.TrimLeft(fmt.Sprintf("%s\n(%s)", strings.TrimRight(t.capped(result.Output), "\n"), result.Ending), "\n")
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
	report := fmt.Sprintf("After that edit, `%s` fails:\n%s\n", shell.Line, textutil.Fenced("", t.describe(result)))
	if x.checks++; x.checks == maxFailedChecks {
		t.tell(history.Note, report)
		t.notice("The check still fails after %d edits, so the model was not asked again.", maxFailedChecks)
		return ""
	}
	if x.target != nil {
		return report + "Mend it." + x.target.Instruction()
	}
	return report + "Mend it, or say why it is not the edit's fault."
}

// runCommand runs a typed command, or else a code block of the last answer.
func (t *running) runCommand(ctx context.Context, argument string) (string, error) {
	if t.mode() == config.ReadOnly {
		return "", errReadOnly
	} else if namesBlock(t.code.root, argument) {
		return t.runBlock(ctx, argument)
	}
	return "", t.runTyped(ctx, argument)
}

// namesBlock tells [DATABASE] [N], and a block that is written out, from a command.
func namesBlock(root, argument string) bool {
	if blocks := edit.Blocks(argument); len(blocks) > 0 {
		argument = argument[:blocks[0].Start]
	}
	name, _, _ := cutNumber(strings.TrimSpace(argument))
	name = strings.Trim(name, `"`)
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, name)
	}
	info, err := os.Stat(path)
	exists := err == nil && info.Mode().IsRegular()
	if slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(name))) {
		return exists || !strings.Contains(name, " ")
	}
	return name == "" || exists && sqlite.IsDatabase(path)
}

// runTyped calls no model: the output goes along with the next question.
func (t *running) runTyped(ctx context.Context, line string) error {
	output, err := t.carryOut(ctx, tool.Plan{Shell: &tool.Shell{Line: line}}, "")
	if err != nil {
		return fmt.Errorf("it was not run: %w", err)
	}
	t.tell(history.Note, fmt.Sprintf("I ran this:\n%s\nIt gave:\n%s", textutil.Fenced("sh", line), textutil.Fenced("", output)))
	return nil
}

// runBlock runs a shell or SQL block, or hands a block to its plugin. If shell or SQL fails, the model gets to try again.
func (t *running) runBlock(ctx context.Context, argument string) (string, error) {
	plugins := t.plugins()
	block, database, err := t.block(argument, func(b edit.Block) bool { return runnable(plugins, b) })
	var output string
	var failed bool
	switch processor, processed := plugins.Processors[block.Language]; {
	case err != nil:
	case isSQL(block):
		output, failed, err = t.runSQL(ctx, block.Code, database)
	case database == "" && (isShell(block) || block.Language == ""):
		output, failed, err = t.runScript(ctx, block)
	case database == "" && processed:
		return t.runPlugin(ctx, processor, plugin.Request{Block: &plugin.Block{Language: block.Language, Code: t.assistant.Mask(block.Code)}})
	default:
		err = badTurn("/run takes a command, a shell block, an SQL block and a database, or a block that has a plugin")
	}
	if err != nil {
		return "", err
	}
	report := "I ran that, and it gave:\n" + textutil.Fenced("", t.capped(output))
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
	return t.describe(result), result.Failed, err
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
			return "", false, badTurn("%s is no file of this workspace that may be read", database)
		}
		database = view.Abs(name)
	}
	ctx, cancel := context.WithTimeout(ctx, t.settings.RunTimeout)
	defer cancel()
	output, failure := sqlite.Try(ctx, database, statements)
	if failure != nil {
		output = failure.Error()
	}
	output = t.assistant.Mask(textutil.Printable(output))
	t.host.Emit(Event{Type: ToolEvent, Name: "sql", Output: t.capped(output)})
	return output, failure != nil, nil
}
