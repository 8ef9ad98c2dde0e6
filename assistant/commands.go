package assistant

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Command is an entry in the one table behind slash commands and code actions.
type Command struct {
	Name, Arguments, Summary string

	Action     string // its title as a code action, if it is one
	ForProblem bool   // it is offered once for each diagnostic
	Prompt     string // the built-in prompt that it sends, if it asks the model

	plugin   *plugin.Plugin                                                         // that it comes from, if it is a prompt file
	onlyAdds bool                                                                   // unless the user asks for more
	aim      rewrite.Aim                                                            // what the reply rewrites, if anything
	run      func(t *running, ctx context.Context, argument string) (string, error) // or how it is handled locally
}

// Commands returns the built-in part of the table, in the order in which it is shown.
func Commands() []Command {
	return slices.Concat([]Command{
		{Name: "explain", Arguments: "[FOCUS]", Summary: "Explain the selection", Action: "Explain", Prompt: "explain"},
		{Name: "review", Arguments: "[FOCUS]", Summary: "Review the selection", Action: "Review", Prompt: "review"},
		{Name: "problem", Arguments: "[MESSAGE]", Summary: "Explain a diagnostic", Action: "Explain this problem", ForProblem: true, Prompt: "problem"},
		{Name: "edit", Arguments: "INSTRUCTION", Summary: "Rewrite the selection", Prompt: "edit", aim: rewrite.AtSelection},
		{Name: "fix", Arguments: "[MESSAGE]", Summary: "Fix a diagnostic", Action: "Fix", ForProblem: true, Prompt: "fix", aim: rewrite.AtDeclaration},
		{Name: "refactor", Arguments: "[FOCUS]", Summary: "Refactor the selection", Action: "Refactor", Prompt: "refactor", aim: rewrite.AtSelection},
		{Name: "doc", Arguments: "[FOCUS]", Summary: "Document the selection", Action: "Add documentation", Prompt: "doc", aim: rewrite.AtDeclaration, onlyAdds: true},
		{Name: "test", Arguments: "[FOCUS]", Summary: "Write tests for the selection", Action: "Write tests", Prompt: "test", aim: rewrite.AtTests, onlyAdds: true},
		{Name: "apply", Arguments: "[N]", Summary: "Apply the kept proposal, or the last answer's code block", run: (*running).apply},
		{Name: "read", Arguments: "PATH[:LINES]...", Summary: "Send files with the next question", run: (*running).read},
		{Name: "write", Arguments: "PATH [N]", Summary: "Write the last answer's code block to a file", run: (*running).write},
		{Name: "run", Arguments: "COMMAND | [DATABASE] [N]", Summary: "Run a command, or a code block of the last answer", run: (*running).runCommand},
		{Name: "changes", Arguments: "[staged|RANGE] [-- FOCUS]", Summary: "Review a diff, by default the uncommitted one", run: (*running).reviewChanges},
		{Name: "commit", Arguments: "[HINT]", Summary: "Draft a message for the staged changes, and commit once it is approved", run: (*running).commit},
		{Name: "workflow", Arguments: "FILE [NAME=VALUE]... [--dry-run]", Summary: "Run a workflow", run: (*running).workflow},
		{Name: "undo", Summary: "Take back the last edit", Action: "Undo the last edit", run: (*running).undo},
		{Name: "mode", Arguments: "[read-only|approve|accept-edits]", Summary: "Say what needs approval", run: (*running).setMode},
		{Name: "context", Arguments: "[QUESTION]", Summary: "Show what would be sent, or with no selection what was", run: (*running).showContext},
	}, conversationCommands(), modelCommands(), []Command{
		{Name: "trust", Arguments: "[revoke]", Summary: "Use this workspace's own settings and plugins, as they are now", run: (*running).trust},
		{Name: "help", Summary: "List the commands and mentions", run: (*running).help},
	})
}

// CommandsAt returns the whole table for the workspace of a location, which may be nil. It runs nothing.
func (a *Assistant) CommandsAt(editor workspace.Editor, location *workspace.Location) []Command {
	return commandsWith(a.pluginsIn(a.Home(editor, location)))
}

// dispatch runs the command that the text starts with, or else asks the model.
func (t *running) dispatch(ctx context.Context) error {
	command, argument, err := t.commandIn(t.Text)
	switch {
	case err != nil:
		return err
	case command == nil:
		return t.ask(ctx, t.withPending(question{text: t.Text}))
	case command.aim != nil && t.mode() == config.ReadOnly:
		return errReadOnly
	case command.Name == "edit" && argument == "":
		return badTurn("write /edit and what to change")
	case command.run == nil:
		return t.ask(ctx, t.withPending(command.question(argument)))
	}
	text, err := command.run(t, ctx, argument)
	if t.flush(); err == nil && t.exchange == nil {
		t.outcome.Finish = model.Stop
		t.say(text, true)
	}
	return err
}

// commandIn splits text into a known command and the rest. A slip of one is an error only if it
// stands alone, since "/docs returns 404" is a question. Anything else, such as a path, is no command.
func (t *running) commandIn(text string) (*Command, string, error) {
	word := text[:strings.IndexFunc(text+" ", unicode.IsSpace)]
	name, slashed := strings.CutPrefix(word, "/")
	if !slashed || strings.ContainsAny(name, `/.\`) {
		return nil, text, nil
	}
	var names []string
	for _, command := range commandsWith(t.plugins()) {
		if names = append(names, command.Name); strings.EqualFold(name, command.Name) {
			return &command, strings.TrimSpace(text[len(word):]), nil
		}
	}
	if _, err := os.Lstat(word); err == nil || len(name) > textutil.TitleLength { // such as /home
		return nil, text, nil
	} else if nearest := spelling.Nearest(name, names); nearest != "" && word == text {
		return nil, "", badTurn("there is no command %s: did you mean /%s?", word, nearest)
	} else if nearest != "" {
		t.notice("There is no command %s, so this is taken as a question. Did you mean /%s?", word, nearest)
	}
	return nil, text, nil
}

func (c Command) question(argument string) question {
	q := question{action: c.Action, aim: c.aim, onlyAdds: c.onlyAdds && argument == ""}
	if c.plugin != nil {
		q.text, q.model = c.plugin.Question(argument), c.plugin.Model
	} else {
		q.text = strings.TrimSpace(prompt.Text(c.Prompt) + "\n\n" + argument)
	}
	if q.action == "" {
		q.title = strings.TrimSuffix(c.Name+": "+argument, ": ")
	}
	return q
}

func (t *running) help(context.Context, string) (string, error) {
	var out strings.Builder
	plugins := t.plugins()
	for _, command := range commandsWith(plugins) {
		fmt.Fprintf(&out, "- `%s`: %s\n", strings.TrimSpace("/"+command.Name+" "+command.Arguments), command.Summary)
	}
	for _, language := range slices.Sorted(maps.Keys(plugins.Processors)) {
		fmt.Fprintf(&out, "- `/run` on a `%s` block: %s\n", language, summaryOf(plugins.Processors[language]))
	}
	for _, problem := range plugins.Problems {
		t.notice("%s", problem)
	}
	out.WriteString("\nIn a question, add code with `@file`, `@file:10-20`, `@folder`, `@Symbol`, `@diff`, `@staged` or `@diagnostics`.\n")
	return out.String(), nil
}
