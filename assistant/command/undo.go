package command

import (
	"context"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/support/textutil"
)

func undo(ctx context.Context, env *Env, argument string) (Result, error) {
	scopes := map[string]gate.UndoScope{"": gate.LastChange, "turn": gate.LastTurn, "undo": gate.LastUndo, "skip": gate.SkipChange}
	word, batch, _ := strings.Cut(argument, " ")
	scope, known := scopes[strings.ToLower(word)]
	if !known || batch != "" && scope != gate.LastTurn {
		return Result{}, event.BadRequest("nothing was undone: write /undo, /undo turn, /undo undo or /undo skip")
	}
	result, err := env.Gate.Execute(ctx, gate.Plan{Effect: gate.Undo{Scope: scope, Batch: strings.TrimSpace(batch)}})
	return Result{Text: textutil.Literal(result.Text)}, err
}

func showDiff(_ context.Context, env *Env, argument string) (Result, error) {
	read := env.Gate.Diff
	if strings.EqualFold(argument, "last") {
		read = env.Gate.LastDiff
	} else if argument != "" {
		return Result{}, event.BadRequest("write /diff or /diff last (/changes reviews a diff of git's)")
	}
	diff, conversation, err := read()
	if err != nil {
		return Result{}, err
	}
	if diff == "" {
		return reply("This conversation has no changes that still stand.\n")
	}
	if conversation != env.Session.ID {
		env.Session.UI.Notice("This conversation has changed nothing. These are the changes of conversation %s, which made the latest.", conversation)
	}
	return reply("%s\n", textutil.Fenced("diff", strings.TrimSuffix(diff, "\n")))
}
