package agent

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
	maxCarriedTurns  = 48 // Each turn is paid for again with every question, whatever the window.
	maxKeptTurns     = 8
	maxSummaryTokens = 1200
	maxSummaryCalls  = 8
)

// compactBeforeQuestion summarises the turns that the question has no room for, and reports
// whether it has. It is seldom needed, because compactAfterAnswer comes first.
func (x *exchange) compactBeforeQuestion(ctx context.Context) bool {
	if x.dropped == 0 || x.question.Replaces != "" || !x.mayCompact() {
		return false
	}
	return x.compactAllBut(ctx, min(len(x.past.Turns), keptTurns(x.past.Turns, x.budget)))
}

// compactAfterAnswer makes room while the user reads the answer, so that no question waits for it.
// Only the turn that passes the threshold tries, so a summary that fails is not asked for on every turn.
func (x *exchange) compactAfterAnswer(ctx context.Context) {
	if !x.mayCompact() {
		return
	}
	after, threshold := x.withOwnTurn(), x.budget.Input*7/10
	if len(after.Turns)%maxCarriedTurns == 0 || after.Tokens() > threshold && x.past.Tokens() <= threshold {
		x.compactAllBut(ctx, keptTurns(after.Turns, x.budget))
	}
}

// keptTurns is how many of the newest turns stay as they are: always the last, and a few more if they are small.
func keptTurns(turns []history.Turn, budget prompt.Budget) int {
	return min(max(len(prompt.Trim(turns, budget.Input/4)), 1), maxKeptTurns)
}

// mayCompact is false unless the conversation's own model answers. Another model's small window is no reason to lose detail,
// and nor is the cautious window of a model that is not loaded yet.
func (x *exchange) mayCompact() bool {
	return x.Session.Settings().AutoCompact && !x.endpoint.Unloaded && !x.models.FellBack() && x.request.Model == "" && x.request.History == WithEarlierTurns
}

func (x *exchange) compactAllBut(ctx context.Context, keep int) bool {
	_, turns := history.Summarised(x.Session.Log())
	if len(turns)-keep < 2 { // One turn is not worth a call.
		return false
	}
	err := Compact(ctx, x.Deps, turns[:len(turns)-keep], x.budget, "")
	if err != nil && ctx.Err() == nil {
		x.Session.UI.Notice("There is no summary, so old turns are left out once they no longer fit: %v", err)
	}
	return err == nil
}

// Compact stores a summary of turns, which includes the previous summary. budget belongs to the
// model that will read the summary, and focus is what the user wants kept.
func Compact(ctx context.Context, deps Deps, turns []history.Turn, budget prompt.Budget, focus string) error {
	s := deps.Session
	previous, _ := history.Summarised(s.Log())
	job := prompt.Digest{Summary: previous.Text, Focus: s.Masker().Mask(focus), Limit: min(budget.Input/8, maxSummaryTokens)}
	text, err := summariseWithFallback(ctx, deps, job, turns, fmt.Sprintf("%d earlier turns", len(turns)))
	if err == nil {
		s.Append(&history.Summary{Header: history.NewHeader(s.ID, "", text), Through: turns[len(turns)-1].Question.ID})
	}
	return err
}

// summariseWithFallback tries the summary model, and then the fallbacks. subject tells the user what is being summarised.
func summariseWithFallback(ctx context.Context, deps Deps, job prompt.Digest, turns []history.Turn, subject string) (string, error) {
	s := deps.Session
	models := deps.LLM.FallbackChain(cmp.Or(s.Settings().SummaryModel, s.ModelName()))
	var text string
	var failure error
	for {
		endpoint, err := models.Next(ctx, failure)
		if err != nil {
			return "", err
		}
		s.UI.Notice("Summarising %s with %s.", subject, endpoint.Label)
		if text, failure = summarise(ctx, deps, endpoint, job, turns); failure == nil {
			return text, nil
		}
	}
}

// summarise works through turns in as many calls as the model's window needs.
func summarise(ctx context.Context, deps Deps, endpoint provider.Endpoint, job prompt.Digest, turns []history.Turn) (string, error) {
	for _, batch := range job.Batches(turns, Budget(deps.Session, endpoint).Input, maxSummaryCalls) {
		request := job.Request(batch)
		if endpoint.MaxTokens > 0 { // A limit that was meant for answers must not cut every summary off.
			request.MaxTokens = max(endpoint.MaxTokens, 2*job.Limit)
		}
		call, stop := context.WithCancelCause(ctx)
		received := 0
		reply, err := deps.LLM.Stream(call, endpoint, request, func(delta model.Delta) {
			const bytesPerToken = 16 // This is far more than a summary of the right length has.
			if delta.WasReasoning {
				received = 0
			}
			received += len(delta.Text)
			if received > job.Limit*bytesPerToken {
				stop(errors.New("the summary has no end"))
			}
		})
		stop(nil)
		if err != nil {
			return "", err
		}
		text := strings.TrimSpace(reply.Text)
		if reply.Finish != model.Stop || text == "" {
			return "", errors.New("the summary was empty or cut off")
		}
		job.Summary, _ = deps.Session.Shorten(text, job.Limit*3/2)
	}
	return job.Summary, nil
}
