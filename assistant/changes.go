package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// maxReviewParts bounds the calls of the model for one review.
const maxReviewParts = 8

// changes reads a diff, and the budget that the conversation's model has for it.
func (t *running) changes(ctx context.Context, scope string) (*gather.Changes, prompt.Budget, error) {
	view, err := t.assistant.view(t.Editor, t.code.root)
	if err != nil {
		return nil, prompt.Budget{}, err
	}
	changes, err := gather.ReadChanges(ctx, view, t.assistant.masker(), scope)
	if err != nil {
		return nil, prompt.Budget{}, badTurn("%w", err)
	}
	if len(changes.Withheld) > 0 {
		t.notice("Left out of the diff, as private, ignored or outside the workspace: %s.", someOf(changes.Withheld))
	}
	if len(changes.Files) == 0 {
		return changes, prompt.Budget{}, nil
	}
	endpoint, err := t.endpoint(ctx)
	return changes, t.budget(endpoint), err
}

func someOf(names []string) string { return exactly(textutil.SomeOf(names)) }

// reviewChanges reviews a diff. One that would leave no room for its context is reviewed in parts.
func (t *running) reviewChanges(ctx context.Context, argument string) (string, error) {
	scope, focus, _ := strings.Cut(" "+argument+" ", " -- ")
	if scope = strings.TrimSpace(scope); slices.Contains([]string{"--staged", "--cached"}, scope) {
		scope = workspace.Staged
	} else if strings.ContainsAny(scope, " \n") {
		return "", badTurn("write /changes [staged|RANGE] [-- FOCUS], with a range such as main..HEAD")
	}
	changes, budget, err := t.changes(ctx, scope)
	if err != nil {
		return "", err
	} else if len(changes.Files) == 0 {
		return fmt.Sprintf("There are no %s to review.\n", changes.Subject()), nil
	}
	parts := changes.Parts(budget.Context * 6 / 10)
	if len(parts) > maxReviewParts {
		return "", badTurn("this diff would take %d calls of the model, and a review makes %d at most: "+
			"review a shorter range, stage a part of it, or raise context_tokens", len(parts), maxReviewParts)
	}
	for i, part := range parts {
		q := question{text: strings.TrimSpace(prompt.Text("changes") + "\n\n" + focus), title: "Review: " + changes.Subject(), alone: true}
		q.gather = func(request *gather.Request) {
			mentioning(focus)(request)
			request.Changes = part
		}
		if len(parts) > 1 {
			t.say(t.assistant.Mask(fmt.Sprintf("## Part %d of %d: %s", i+1, len(parts), someOf(part.Paths()))), true)
			q.text, q.fresh = q.text+"\n\nThis is one part of a larger diff, whose other parts are reviewed separately.", true
		}
		if err := t.ask(ctx, q); err != nil || t.outcome.Finish != model.Stop {
			if i < len(parts)-1 {
				t.notice("The parts after part %d were not reviewed.", i+1)
			}
			return "", err
		}
	}
	return "", nil
}

// commit drafts a message, and commits only what that was drafted from, once the user approves.
func (t *running) commit(ctx context.Context, hint string) (string, error) {
	changes, budget, err := t.changes(ctx, workspace.Staged)
	switch {
	case err != nil:
		return "", err
	case len(changes.Files) == 0:
		return "", badTurn("nothing is staged that may be sent: stage changes with git add")
	}
	view, err := t.assistant.view(t.now(), t.code.root)
	if err != nil {
		return "", err
	}
	message, err := t.draftMessage(ctx, view, changes, budget.Context*8/10, hint)
	if err != nil {
		return "", fmt.Errorf("nothing was committed: %w", err)
	} else if t.mode() == config.ReadOnly {
		t.notice("Nothing was committed, since the mode is read-only.")
		return "", nil
	}
	title := "Commit " + someOf(changes.Paths())
	if len(changes.Withheld) > 0 {
		title += ", AND ALSO " + someOf(changes.Withheld) + ", which the model did not see"
	}
	if paths := changes.AddsSecret(); len(paths) > 0 {
		title += ", ADDING A SECRET to " + someOf(paths)
	}
	effect := tool.Foreign{Title: title + ", with the repository's hooks and this message", Detail: message, Verb: "Commit"}
	effect.Do = func(ctx context.Context) (string, error) {
		if now, err := view.Diff(ctx, workspace.Staged); err != nil || now.Stamp != changes.Stamp {
			return "", errors.Join(errors.New("what is staged has changed since the message was drafted"), err)
		}
		return view.Commit(ctx, message)
	}
	output, err := t.carryOut(ctx, tool.Plan{Foreign: &effect}, "")
	if err != nil {
		return "", fmt.Errorf("nothing was committed: %w", err)
	}
	t.host.Emit(Event{Type: ToolEvent, Name: "commit", Output: t.capped(textutil.Printable(output))})
	return "", nil
}

func (t *running) draftMessage(ctx context.Context, view *workspace.View, changes *gather.Changes, limit int, hint string) (string, error) {
	diff, shortened := changes.Fit(limit)
	if len(shortened) > 0 {
		t.notice("To fit the budget, the model saw only the start of the changes to %s.", someOf(shortened))
	}
	attached := "The staged changes:\n" + textutil.Fenced("diff", diff)
	if subjects := view.Subjects(ctx); subjects != "" {
		attached = "Subjects of earlier commits, as examples of style only:\n" + textutil.Fenced("", subjects) + "\n\n" + attached
	}
	reply, err := t.answerTo(ctx, question{
		text: strings.TrimSpace(prompt.Text("commit") + "\n\n" + hint), title: "Commit message", attached: attached,
		fresh: true, noTools: true, alone: true, gather: mentioning(""),
	})
	if err != nil {
		return "", err
	}
	// A message may quote code, so a block is unwrapped only if at most a lead-in stands around it.
	reply = workspace.Decode(reply)
	if blocks := edit.Blocks(reply); len(blocks) == 1 {
		if lead := strings.TrimSpace(reply[:blocks[0].Start]); lead == "" || strings.HasSuffix(lead, ":") && !strings.Contains(lead, "\n") {
			reply = blocks[0].Code
		}
	}
	if reply = strings.TrimSpace(t.assistant.Mask(textutil.Printable(reply))); reply == "" {
		return "", errors.New("the message is empty")
	}
	return reply, nil
}
