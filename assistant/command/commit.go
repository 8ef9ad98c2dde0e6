package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Commit drafts a message for the staged changes, and commits them once the user approves.
type Commit struct {
	Hint string // words to add to the prompt
}

func (c Commit) String() string { return strings.TrimSpace("/commit " + c.Hint) }

func commitChanges(ctx context.Context, env *Env, hint string) (Result, error) {
	return Commit{Hint: hint}.run(ctx, env)
}

func (c Commit) run(ctx context.Context, env *Env) (Result, error) {
	changes, budget, err := readChanges(ctx, env, workspace.Staged)
	if err != nil {
		return Result{}, err
	}
	if len(changes.Files) == 0 {
		return Result{}, event.BadRequest("nothing is staged that may be sent: stage changes with git add")
	}
	message, err := c.draftMessage(ctx, env, changes, min(budget.Extended, budget.Question)*8/10)
	if err == nil {
		effect := gate.Commit{Title: commitTitle(changes), Message: message, Stamp: changes.Stamp, OutputLimit: env.outputLimit()}
		_, err = env.Gate.Execute(ctx, gate.Plan{Effect: effect, Call: env.Session.UI.StartStep("commit", someOf(changes.Paths()))})
	}
	if errors.Is(err, gate.ErrReadOnly) {
		env.Session.UI.Notice("Nothing was committed, since the mode is read-only.")
	} else if err != nil {
		return Result{}, fmt.Errorf("nothing was committed: %w", err)
	}
	return Result{}, nil
}

func commitTitle(changes *gather.Changes) string {
	title := "Commit " + someOf(changes.Paths())
	if len(changes.Withheld) > 0 {
		title += ", AND ALSO " + someOf(changes.Withheld) + ", which the model did not see"
	}
	if paths := changes.AddsSecret(); len(paths) > 0 {
		title += ", ADDING A SECRET to " + someOf(paths)
	}
	return title + ", with the repository's hooks and this message"
}

func (c Commit) draftMessage(ctx context.Context, env *Env, changes *gather.Changes, limit int) (string, error) {
	view, err := env.Session.View()
	if err != nil {
		return "", err
	}
	diff, shortened := changes.Fit(limit)
	if len(shortened) > 0 {
		env.Session.UI.Notice("To fit the budget, the model saw only the start of the changes to %s.", someOf(shortened))
	}
	request := env.withoutSelection(builtinPrompt("commit", c.Hint), agent.MentionsOnly)
	request.Title, request.History, request.Tools = "Commit message", agent.Standalone, agent.NoTools
	request.Attached = "The staged changes:\n" + textutil.Fenced("diff", diff)
	if subjects := view.Subjects(ctx); subjects != "" {
		request.Attached = "Subjects of earlier commits, as examples of style only:\n" + textutil.Fenced("", subjects) + "\n\n" + request.Attached
	}
	result, err := env.askForWhole(ctx, request)
	if err != nil {
		return "", err
	}
	message := strings.TrimSpace(env.Session.Masker().Mask(textutil.Printable(unwrapMessage(workspace.Decode(result.Answer)))))
	if message == "" {
		return "", errors.New("the message is empty")
	}
	return message, nil
}

// unwrapMessage takes a message out of its code block. A message may quote code, so a block is
// unwrapped only if at most a lead-in stands before it.
func unwrapMessage(answer string) string {
	if blocks := edit.Blocks(answer); len(blocks) == 1 {
		lead := strings.TrimSpace(answer[:blocks[0].Start])
		if lead == "" || strings.HasSuffix(lead, ":") && !strings.Contains(lead, "\n") {
			return blocks[0].Code
		}
	}
	return answer
}
