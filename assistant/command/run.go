package command

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/sqlite"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

const networkFlag = "--network"

// runCommand runs a typed command, or else a code block of the last answer.
func runCommand(ctx context.Context, env *Env, argument string) (Result, error) {
	if err := env.Gate.CheckWritable(); err != nil {
		return Result{}, err
	}
	command := gate.Command{Typed: true}
	if words := strings.Fields(argument); len(words) > 0 && words[0] == networkFlag {
		command.Network, argument = true, strings.TrimSpace(strings.Replace(argument, networkFlag, "", 1))
	}
	if namesBlock(env.Session.Code.Root, argument) {
		return runBlock(ctx, env, command, argument)
	}
	command.Line = argument
	return runLine(ctx, env, command)
}

// namesBlock tells [DATABASE] [N], and a block that is written out, from a command.
func namesBlock(root, argument string) bool {
	if blocks := edit.Blocks(argument); len(blocks) > 0 {
		argument = argument[:blocks[0].Start]
	}
	name, _, _ := cutLastNumber(strings.TrimSpace(argument))
	name = wholePath(name)
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, name)
	}
	start, err := workspace.ReadStart(path, int64(len(sqlite.Header)))
	if slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(name))) {
		return err == nil || !strings.Contains(name, " ")
	}
	return name == "" || string(start) == sqlite.Header
}

// runShell runs a command that the user, a plugin or a workflow has given.
func runShell(ctx context.Context, env *Env, command gate.Command) (gate.Result, error) {
	command.OutputLimit = env.outputLimit()
	return env.Gate.Execute(ctx, gate.Plan{Effect: command, Call: env.Session.UI.StartStep("run", command.Line)})
}

// runLine calls no model. The output goes with the next question.
func runLine(ctx context.Context, env *Env, command gate.Command) (Result, error) {
	result, err := runShell(ctx, env, command)
	if err != nil {
		return Result{}, fmt.Errorf("it was not run: %w", err)
	}
	env.Session.AppendNote(fmt.Sprintf("I ran this:\n%s\nIt gave:\n%s", textutil.Fenced("sh", command.Line), textutil.Fenced("", result.Text)))
	return Result{Failed: result.Failed}, nil
}

// runBlock runs a shell or SQL block, or hands a block to its plugin. If shell or SQL fails, the model gets to try again.
// shell is the command for a shell block, without its line.
func runBlock(ctx context.Context, env *Env, shell gate.Command, argument string) (Result, error) {
	plugins := env.plugins()
	block, database, err := pickBlock(env.Session.Log(), argument, func(b edit.Block) bool { return Runnable(plugins, b) })
	if err != nil {
		return Result{}, err
	}
	var result gate.Result
	switch processor, processed := plugins.Processors[block.Language]; {
	case isSQL(block):
		result.Text, result.Failed, err = runSQL(ctx, env, block.Code, wholePath(database))
	case database == "" && (isShell(block) || block.Language == ""):
		shell.Line = commandsIn(block.Code)
		if result, err = runShell(ctx, env, shell); err != nil {
			err = fmt.Errorf("it was not run: %w", err)
		}
	case database == "" && processed:
		return runPlugin(ctx, env, processor, plugin.Request{Block: &plugin.Block{Language: block.Language, Code: block.Code}})
	default:
		err = event.BadRequest("/run takes a command, a shell block, an SQL block and a database, or a block that has a plugin")
	}
	if err != nil {
		return Result{}, err
	}
	report := "I ran that, and it gave:\n" + textutil.Fenced("", env.Session.CapOutput(result.Text, env.outputLimit()))
	if result.Failed && ctx.Err() == nil {
		request := env.withoutSelection(report+"\nIt failed. Give a corrected version.", agent.NoSearch)
		request.Title = "After the failed run"
		answered, err := env.answer(ctx, request)
		answered.Failed = true
		return answered, err
	}
	env.Session.AppendNote(report)
	return Result{Failed: result.Failed}, nil
}

// commandsIn returns a shell block's script. If the block is a transcript, only the lines with a prompt count.
func commandsIn(code string) string {
	code = strings.TrimSpace(code)
	if !strings.HasPrefix(code, "$ ") {
		return code
	}
	var commands []string
	for line := range strings.Lines(code) {
		if command, prompted := strings.CutPrefix(line, "$ "); prompted {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return strings.Join(commands, "\n")
}

// runSQL works on a scratch copy of the database. It can change nothing, so it does not go through the gate.
func runSQL(ctx context.Context, env *Env, statements, database string) (output string, failed bool, err error) {
	s := env.Session
	if database != "" {
		view, err := s.View()
		if err != nil {
			return "", false, err
		}
		// Git ignores most databases, and the user has named this one, so only the privacy rules count.
		name, inside := workspace.Relative(view.Root, workspace.RealPath(view.Abs(database)))
		if !inside || !view.IsFile(name) || view.Confidential(name, false) {
			return "", false, event.BadRequest("%s is no file of this workspace that may be read", database)
		}
		database = view.Abs(name)
	}
	ctx, cancel := context.WithTimeout(ctx, s.Settings().RunTimeout)
	defer cancel()
	step := s.UI.StartStep("sql", statements)
	output, failure := sqlite.Try(ctx, database, statements)
	if failure != nil {
		output = failure.Error()
	}
	output = s.Masker().Mask(textutil.Printable(output))
	step.End(gate.StatusOf(failure), s.CapOutput(output, env.outputLimit()))
	return output, failure != nil, nil
}
