package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
)

const (
	maxCarriedTurns  = 48 // each is paid for again with every question, whatever the window
	maxKeptTurns     = 8
	maxSummaryTokens = 1200
	maxSummaryCalls  = 4
)

// compactBefore summarises the turns that a question has no room for, and reports whether it
// has. It is seldom needed, since compactAfter comes first.
func (t *running) compactBefore(ctx context.Context, x *exchange) bool {
	if x.dropped == 0 || x.entry.Replaces != "" || !t.mayCompact(x) {
		return false
	}
	return t.compactOlder(ctx, x, min(len(x.past.Turns), keptTurns(x.past.Turns, x.budget)))
}

// compactAfter makes room while the user reads the answer, so that no question waits for it.
// Only the turn that passes the mark tries, so a summary that fails is not asked for on each.
func (t *running) compactAfter(ctx context.Context) {
	x := t.exchange
	if !t.mayCompact(x) {
		return
	}
	after := t.withOwnTurn()
	mark := x.budget.Input * 7 / 10
	if len(after.Turns)%maxCarriedTurns == 0 || after.Tokens() > mark && x.past.Tokens() <= mark {
		t.compactOlder(ctx, x, keptTurns(after.Turns, x.budget))
	}
}

// keptTurns is how many of the newest turns stay as they are: always the last, and a few more if they are small.
func keptTurns(turns []history.Turn, budget prompt.Budget) int {
	return min(max(len(prompt.Trim(turns, budget.Input/4)), 1), maxKeptTurns)
}

// mayCompact is false for a stand-in, whose small window is no reason to lose detail.
func (t *running) mayCompact(x *exchange) bool {
	return t.settings.AutoCompact && !x.models.fellBack() && x.question.model == "" && !x.question.fresh
}

func (t *running) compactOlder(ctx context.Context, x *exchange, keep int) bool {
	_, turns := history.Summarised(t.entries)
	if len(turns)-keep < 2 { // one turn is not worth a call
		return false
	}
	err := t.compact(ctx, turns[:len(turns)-keep], x.budget, "")
	if err != nil && ctx.Err() == nil {
		t.notice("There is no summary, so old turns are left out once they no longer fit: %v", err)
	}
	return err == nil
}

func (t *running) compactNow(ctx context.Context, focus string) (string, error) {
	t.loadWhole()
	_, turns := history.Summarised(t.entries)
	if len(turns) == 0 {
		return "There are no turns to summarise.\n", nil
	}
	endpoint, err := t.endpoint(ctx)
	if err == nil {
		err = t.compact(ctx, turns, t.budget(endpoint), t.assistant.Mask(focus))
	}
	if err != nil {
		return "", fmt.Errorf("nothing was summarised: %w", err)
	}
	return "From here on, the model gets this in the place of the earlier turns, which stay in the history:\n\n" + history.Last(t.entries, history.Summary).Text + "\n", nil
}

// compact stores a summary of the oldest turns, which takes in the last one. budget is that of the model which will read it.
func (t *running) compact(ctx context.Context, turns []history.Turn, budget prompt.Budget, focus string) error {
	previous, _ := history.Summarised(t.entries)
	models := t.line.roster(cmp.Or(t.settings.SummaryModel, t.chosenModel()))
	for failure := error(nil); ; {
		endpoint, err := models.next(ctx, failure)
		if err != nil {
			return err
		}
		t.notice("Summarising %d earlier turns with %s.", len(turns), endpoint.Label)
		entry := history.NewEntry(t.outcome.Conversation, history.Summary)
		job := prompt.Digest{Summary: previous.Text, Focus: focus, Limit: min(budget.Input/8, maxSummaryTokens)}
		if entry.Text, failure = t.summarise(ctx, endpoint, job, turns); failure == nil {
			entry.Through = turns[len(turns)-1].Question.ID
			t.record(entry)
			return nil
		}
	}
}

// summarise works through turns in as many calls as the model's window needs.
func (t *running) summarise(ctx context.Context, endpoint provider.Endpoint, job prompt.Digest, turns []history.Turn) (string, error) {
	for _, batch := range job.Batches(turns, t.budget(endpoint).Input, maxSummaryCalls) {
		call, stop := context.WithCancelCause(ctx)
		request := job.Request(batch)
		if endpoint.MaxTokens > 0 { // a limit that was meant for answers must not cut every summary off
			request.MaxTokens = max(endpoint.MaxTokens, 2*job.Limit)
		}
		var text strings.Builder
		reply, _, err := t.line.stream(call, endpoint, request, func(delta model.Delta) {
			const bytesPerToken = 16 // far more than a summary of the right length has
			if text.WriteString(delta.Text); text.Len() > job.Limit*bytesPerToken {
				stop(errors.New("the summary has no end"))
			}
		})
		if stop(nil); err != nil {
			return "", err
		} else if reply.Finish != model.Stop || strings.TrimSpace(text.String()) == "" {
			return "", errors.New("the summary was empty or cut off")
		}
		job.Summary, _ = prompt.Shorten(t.assistant.Mask(strings.TrimSpace(text.String())), job.Limit*3/2)
	}
	return job.Summary, nil
}
