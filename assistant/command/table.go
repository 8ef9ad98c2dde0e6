package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command/plugin"
)

// Command is an entry in the one table behind slash commands and code actions.
type Command struct {
	Name, Arguments, Summary string

	Action     string // its title as a code action, if it is one
	ForProblem bool   // the code action is offered once for each diagnostic

	run handler
}

type handler func(ctx context.Context, env *Env, argument string) (Result, error)

// recorded keeps a command in the transcript although it calls no model, because it changes or runs something.
func recorded(run handler) handler {
	return func(ctx context.Context, env *Env, argument string) (Result, error) {
		env.Session.BeginLocal(env.message.Text)
		return run(ctx, env, argument)
	}
}

// Table returns all the commands, in the order in which they are shown.
func Table(plugins plugin.Catalog, prompts ...mcp.Prompt) []Command {
	commands := builtin()
	for _, each := range plugins.Commands {
		commands = append(commands, pluginCommand(each))
	}
	for _, each := range prompts {
		commands = append(commands, promptCommand(each))
	}
	return commands
}

func builtin() []Command {
	return []Command{
		explaining(Command{Name: "explain", Arguments: "[FOCUS]", Summary: "Explain the selection", Action: "Explain"}),
		explaining(Command{Name: "review", Arguments: "[FOCUS]", Summary: "Review the selection", Action: "Review"}),
		explaining(Command{Name: "problem", Arguments: "[MESSAGE]", Summary: "Explain a diagnostic", Action: "Explain this problem", ForProblem: true}),
		{Name: "edit", Arguments: "INSTRUCTION", Summary: "Rewrite the selection", run: editSelection},
		rewriting(rewrite.AtDeclaration, Command{Name: "fix", Arguments: "[MESSAGE]", Summary: "Fix a diagnostic", Action: "Fix", ForProblem: true}),
		rewriting(rewrite.AtSelection, Command{Name: "refactor", Arguments: "[FOCUS]", Summary: "Refactor the selection", Action: "Refactor"}),
		adding(rewrite.AtDeclaration, gather.Reading, Command{Name: "doc", Arguments: "[FOCUS]", Summary: "Document the selection", Action: "Add documentation"}),
		adding(rewrite.AtTests, gather.WritingTests, Command{Name: "test", Arguments: "[FOCUS]", Summary: "Write tests for the selection", Action: "Write tests"}),
		{Name: "apply", Arguments: "[N]", Summary: "Apply the kept proposal, or the last answer's code block", run: recorded(applyCode)},
		{Name: "read", Arguments: "PATH[:LINES]...", Summary: "Send files with the next question", run: readFiles},
		{Name: "write", Arguments: "PATH [N]", Summary: "Write the last answer's code block to a file", run: recorded(writeFile)},
		{Name: "run", Arguments: "[--network] COMMAND | [DATABASE] [N]", Summary: "Run a command, or a code block of the last answer", run: recorded(runCommand)},
		{Name: "jobs", Arguments: "[N | stop N|all | undo [PATH]]", Summary: "List the background jobs, show one's output, stop it, or take back its changes", run: manageJobs},
		{Name: "changes", Arguments: "[staged|RANGE] [-- FOCUS]", Summary: "Review a diff, by default the uncommitted one", run: reviewChanges},
		{Name: "commit", Arguments: "[HINT]", Summary: "Draft a message for the staged changes, and commit once it is approved", run: commitChanges},
		{Name: "workflow", Arguments: "FILE [NAME=VALUE]... [--dry-run]", Summary: "Run a workflow", run: runWorkflow},
		{Name: "undo", Arguments: "[turn|undo|skip]", Summary: "Take back the last change, or all of the last turn's", Action: "Undo the last edit", run: recorded(undo)},
		{Name: "diff", Arguments: "[last]", Summary: "Show what this conversation has changed", run: showDiff},
		{Name: "mode", Arguments: "[read-only|approve|accept-edits|auto]", Summary: "Say what needs approval", run: setMode},
		{Name: "context", Arguments: "[QUESTION]", Summary: "Show what would be sent, or with no selection what was", run: showContext},
		{Name: "continue", Summary: "Get the rest of an answer that was cut off", run: continueAnswer},
		{Name: "retry", Arguments: "[N]", Summary: "Ask the last question afresh, or that of turn N", run: retry},
		{Name: "redo", Arguments: "[N] QUESTION", Summary: "Change an earlier question, and go on from there", run: redo},
		{Name: "amend", Arguments: "[N] ANSWER", Summary: "Put your own text in the place of an answer", run: amend},
		{Name: "forget", Summary: "Delete the last turn", run: forget},
		{Name: "turns", Summary: "List this conversation's turns, with their numbers", run: listTurns},
		{Name: "clear", Summary: "Stop sending this conversation's turns, and keep the system prompt", run: clearTurns},
		{Name: "new", Arguments: "[TITLE]", Summary: "Start another conversation", run: newConversation},
		{Name: "list", Arguments: "[WORDS]", Summary: "List this workspace's conversations", run: listConversations},
		{Name: "sessions", Arguments: "[WORDS]", Summary: "The same as /list", run: listConversations},
		{Name: "search", Arguments: "WORDS", Summary: "List the conversations that hold these words", run: listConversations},
		{Name: "switch", Arguments: "NUMBER|ID|WORDS", Summary: "Go on with another conversation", run: switchConversation},
		{Name: "rename", Arguments: "TITLE", Summary: "Give this conversation a title", run: renameConversation},
		{Name: "delete", Arguments: "[NUMBER|ID|WORDS|CHECKPOINT]", Summary: "Delete this conversation, or another, for good", run: deleteConversation},
		{Name: "fork", Arguments: "[N] [TITLE]", Summary: "Go on in a copy of this conversation, up to turn N", run: fork},
		{Name: "save", Arguments: "NAME", Summary: "Keep a checkpoint of this conversation", run: saveCheckpoint},
		{Name: "load", Arguments: "[NAME]", Summary: "Go on in a copy of a checkpoint, or list them", run: loadCheckpoint},
		{Name: "export", Arguments: "PATH", Summary: "Write this conversation to a .md or .json file", run: exportConversation},
		{Name: "import", Arguments: "PATH", Summary: "Go on with an exported conversation, or an array of messages", run: importConversation},
		{Name: "model", Arguments: "[NAME|NUMBER|default]", Summary: "List the models, or go on with another", run: setModel},
		{Name: "image", Arguments: "PATH [QUESTION]", Summary: "Ask about an image, or attach it to the next question", run: attachImage},
		{Name: "compact", Arguments: "[FOCUS]", Summary: "Send a summary in the place of the turns so far", run: compact},
		{Name: "usage", Arguments: "[DAYS]", Summary: "Show tokens and cost by day, model and workspace", run: showUsage},
		{Name: "info", Summary: "Show this conversation's turns, messages, tokens and model", run: showInfo},
		{Name: "init", Arguments: "[FOCUS]", Summary: "Draft an AGENTS.md for this workspace", run: draftAgentsFile},
		{Name: "mcp", Arguments: "[login|logout|restart] [NAME]", Summary: "Show what the MCP servers offer, or sign in to one", run: manageServers},
		{Name: "trust", Arguments: "[revoke]", Summary: "Use this workspace's own settings and plugins, as they are now", run: trust},
		{Name: "help", Summary: "List the commands and mentions", run: help},
	}
}

func help(_ context.Context, env *Env, _ string) (Result, error) {
	var out strings.Builder
	plugins := env.plugins()
	for _, command := range Table(plugins, env.Servers.Known().Prompts...) {
		fmt.Fprintf(&out, "- `%s`: %s\n", strings.TrimSpace("/"+command.Name+" "+command.Arguments), command.Summary)
	}
	for _, language := range slices.Sorted(maps.Keys(plugins.Processors)) {
		fmt.Fprintf(&out, "- `/run` on a `%s` block: %s\n", language, summaryOf(plugins.Processors[language]))
	}
	for _, problem := range plugins.Problems {
		env.Session.UI.Notice("%s", problem)
	}
	out.WriteString("\nIn a question, add code with `@file`, `@file:10-20`, `@folder`, `@Symbol`, `@diff`, `@staged` or `@diagnostics`.\n")
	return Result{Text: out.String()}, nil
}
