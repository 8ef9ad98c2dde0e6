package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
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

// run changes the message for as long as the user refuses it with a reason.
func (c Commit) run(ctx context.Context, env *Env) (Result, error) {
	effect, budget, err := chooseCommit(ctx, env)
	if err != nil {
		return Result{}, err
	}
	limit := min(budget.Extended, budget.Question) * 8 / 10
	effect.Message, err = c.draftMessage(ctx, env, effect.Changes, limit)
	if err == nil && env.Gate.CheckWritable() == nil {
		env.Session.UI.Notice("To edit the message in the terminal or a panel, refuse with a reason, or with your own message in double quotes.")
	}
	for err == nil {
		_, err = env.Gate.Execute(ctx, gate.Plan{Effect: effect, Call: env.Session.UI.StartStep("commit", textutil.ListPaths(effect.Changes.Paths()))})
		refusal, hasReason := errors.AsType[*gate.RefusalError](err)
		if !hasReason {
			break
		}
		if own := inQuotes(refusal.Reason); own != "" {
			effect.Message, err = env.Session.Masker().Mask(own)+"\n", nil
			continue
		}
		c.Hint += fmt.Sprintf("\n\nAn earlier draft was:\n%s\nChange it as follows: %s", textutil.Fenced("", effect.Message), refusal.Reason)
		effect.Message, err = c.draftMessage(ctx, env, effect.Changes, limit)
	}
	if errors.Is(err, gate.ErrReadOnly) {
		env.Session.UI.Notice("Nothing was committed, since the mode is read-only.")
	} else if err != nil {
		return Result{}, fmt.Errorf("nothing was committed: %w", err)
	}
	return Result{}, nil
}

// inQuotes returns the text of a reason that is one quotation, and otherwise "".
func inQuotes(reason string) string {
	if parts := strings.Split(strings.TrimSpace(reason), `"`); len(parts) == 3 && parts[0] == "" && parts[2] == "" {
		return strings.TrimSpace(parts[1])
	}
	return ""
}

// chooseCommit picks the staged changes. If nothing is staged, it offers to take all the uncommitted ones.
func chooseCommit(ctx context.Context, env *Env) (gate.Commit, prompt.Budget, error) {
	effect := gate.Commit{OutputLimit: env.outputLimit()}
	staged, budget, err := readChanges(ctx, env, workspace.Staged)
	if err != nil || len(staged.Files) > 0 {
		effect.Changes = staged
		return effect, budget, err
	}
	if effect.Changes, budget, err = readChanges(ctx, env, ""); err != nil {
		return effect, budget, err
	}
	effect.Paths = effect.Changes.Touched()
	offer := event.Approval{Question: "Nothing is staged. Draft a commit of " + textutil.ListPaths(effect.Paths) + "?", Options: event.YesOrNo("Draft", "Cancel")}
	if len(effect.Paths) == 0 || env.Gate.CheckWritable() != nil || env.Session.Ask(ctx, offer).Choice != event.Yes {
		return effect, budget, event.BadRequest("nothing is staged that may be sent: stage changes with git add")
	}
	return effect, budget, nil
}

func (c Commit) draftMessage(ctx context.Context, env *Env, changes *gather.Changes, limit int) (string, error) {
	view, err := env.Session.View()
	if err != nil {
		return "", err
	}
	diff, shortened := changes.Fit(limit)
	if len(shortened) > 0 {
		env.Session.UI.Notice("To fit the budget, the model saw only the start of the changes to %s.", textutil.ListPaths(shortened))
	}
	request := env.withoutSelection(builtinPrompt("commit", c.Hint), agent.MentionsOnly)
	request.Title, request.History, request.Tools = "Commit message", agent.Standalone, agent.NoTools
	request.Unshown = true
	request.Attached = "The staged changes:\n" + textutil.Fenced("diff", diff)
	if subjects := view.Subjects(ctx); subjects != "" {
		request.Attached = "Subjects of earlier commits, as examples of style only:\n" + textutil.Fenced("", subjects) + "\n\n" + request.Attached
	}
	result, err := env.askForWhole(ctx, request)
	if err != nil {
		return "", err
	}
	message, err := messageIn(textutil.Printable(workspace.Decode(result.Answer)))
	message = env.Session.Masker().Mask(message)
	env.Session.UI.Say(message)
	return message, err
}
