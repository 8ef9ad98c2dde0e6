package command

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// maxReviewParts bounds the calls of the model for one review.
const maxReviewParts = 8

// Review reviews a diff.
type Review struct {
	Range string // such as main..HEAD or workspace.Staged; "" means the uncommitted changes
	Focus string // words to add to the prompt
}

func (r Review) String() string { return strings.TrimSpace("/changes " + r.Range + " -- " + r.Focus) }

func reviewChanges(ctx context.Context, env *Env, argument string) (Result, error) {
	revisions, focus, _ := strings.Cut(" "+argument+" ", " -- ")
	revisions = strings.TrimSpace(revisions)
	if revisions == "--staged" || revisions == "--cached" {
		revisions = workspace.Staged
	}
	return Review{Range: revisions, Focus: focus}.run(ctx, env)
}

// run reviews a diff in parts if the whole would leave no room for its context.
func (r Review) run(ctx context.Context, env *Env) (Result, error) {
	if strings.ContainsAny(r.Range, " \n") {
		return Result{}, event.BadRequest("write /changes [staged|RANGE] [-- FOCUS], with a range such as main..HEAD")
	}
	changes, budget, err := readChanges(ctx, env, r.Range)
	if err != nil {
		return Result{}, err
	}
	if len(changes.Files) == 0 {
		return reply("%s\n", changes.NothingToReview())
	}
	parts := changes.Parts(budget.Extended - budget.Context*4/10)
	if len(parts) > maxReviewParts {
		return Result{}, event.BadRequest("this diff would take %d calls of the model, and a review makes %d at most: "+
			"review a shorter range, stage a part of it, or %s", len(parts), maxReviewParts, gather.MoreRoom(budget.Extended-budget.Context))
	}
	for i, part := range parts {
		request := env.withoutSelection(builtinPrompt("changes", r.Focus), agent.MentionsOnly)
		request.Title, request.Code.MentionsIn, request.Code.Changes = "Review: "+changes.Subject(), r.Focus, part
		if len(parts) > 1 {
			env.Session.UI.Say(fmt.Sprintf("## Part %d of %d: %s", i+1, len(parts), textutil.Literal(textutil.ListPaths(part.Paths()))))
			request.Text += "\n\nThis is one part of a larger diff, whose other parts are reviewed separately."
			request.History = agent.Standalone
		}
		if result, err := env.answer(ctx, request); err != nil || result.Finish != model.Stop {
			if i < len(parts)-1 {
				env.Session.UI.Notice("The parts after part %d were not reviewed.", i+1)
			}
			return result, err
		}
	}
	return Result{}, nil
}

// readChanges reads a diff, and returns the budget that the conversation's model has for it.
func readChanges(ctx context.Context, env *Env, revisions string) (*gather.Changes, prompt.Budget, error) {
	s := env.Session
	view, err := s.ViewOf(s.Editor, s.Code.Root)
	if err != nil {
		return nil, prompt.Budget{}, err
	}
	changes, err := gather.ReadChanges(ctx, view, s.Masker(), revisions)
	if err != nil {
		return nil, prompt.Budget{}, event.BadRequest("%w", err)
	}
	for _, notice := range changes.Notices(textutil.ListPaths) {
		s.UI.Notice("%s", notice)
	}
	if len(changes.Files) == 0 {
		return changes, prompt.Budget{}, nil
	}
	endpoint, err := env.endpoint(ctx)
	return changes, agent.Budget(s, endpoint), err
}
