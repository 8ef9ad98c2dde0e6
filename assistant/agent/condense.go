package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

const (
	keptReplies     = 3  // the latest replies of a turn stay as they are
	entriesPerChunk = 16 // the summariser gets a long turn in pieces, so that none is cut
)

// condenseIfLong sums up the early steps of a turn that has grown too long for the window. The
// question stays as it is. So do the plan, the changed files and the user's messages, whatever the summary says.
func (x *exchange) condenseIfLong(ctx context.Context) {
	past := x.withOwnTurn()
	turn := past.Turns[len(past.Turns)-1]
	previous, steps := turn.Condensed()
	early := beforeLastReplies(steps, keptReplies)
	freed := prompt.Past{Turns: []history.Turn{{Question: &history.Question{}, Steps: early}}}.Tokens()
	// Results do not count here, since prompt.Fit drops them. They get the rest of the window.
	if len(early) == 0 || past.Tokens() < x.budget.Input*6/10 || freed < x.budget.Input/8 {
		return
	}
	s := x.Session
	var chunks []history.Turn
	for chunk := range slices.Chunk(early, entriesPerChunk) {
		chunks = append(chunks, history.Turn{Question: &history.Question{Header: history.Header{Text: turn.Question.Title}}, Steps: chunk})
	}
	job := prompt.Digest{Summary: previous, Focus: "what has been found, what has been done, and what is left", Limit: min(x.budget.Input/12, maxSummaryTokens)}
	summary, err := summariseWithFallback(ctx, x.Deps, job, chunks, "the earlier steps of this turn")
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		s.UI.Notice("There is no summary, so the earlier steps are left out: %v", err)
		summary, _ = s.Shorten(previous+"\n(Some steps are missing here.)", job.Limit)
	}
	through := early[len(early)-1].Head().ID
	facts, _ := s.Shorten(factsOf(s, turn.Steps[:history.Index(turn.Steps, through)+1]), x.budget.Input/10)
	text := fmt.Sprintf("\n\n(You have begun this already. A summary of your steps so far:\n\n%s%s)\n", summary, facts)
	s.Append(&history.Note{Header: s.Header(text), Through: through, Context: x.withoutMatches})
}

// beforeLastReplies returns the steps that come before the last count answers.
func beforeLastReplies(steps []history.Entry, count int) []history.Entry {
	for i, step := range slices.Backward(steps) {
		if history.Is[*history.Answer](step) {
			count--
		}
		if count == 0 {
			return steps[:i]
		}
	}
	return nil
}

// factsOf lists what a summary must not lose.
func factsOf(s *session.Session, steps []history.Entry) string {
	var out strings.Builder
	var plan string
	touched := map[string]bool{}
	view, err := s.View()
	for _, step := range steps {
		switch step := step.(type) {
		case *history.Feedback:
			if step.FromUser {
				fmt.Fprintf(&out, "\n\nThe user has added: %s", step.Text)
			}
		case *history.Result:
			if step.Shown != "" {
				plan = step.Shown
			}
		case *history.Edit:
			for _, name := range step.Paths {
				if err == nil && view.Withheld(name, false) == nil {
					touched[name] = true
				}
			}
		}
	}
	if plan != "" {
		fmt.Fprintf(&out, "\n\nYour to-do list:\n%s", plan)
	}
	if len(touched) > 0 {
		fmt.Fprintf(&out, "\n\nFiles that you have changed: %s", textutil.Verbatim(strings.Join(slices.Sorted(maps.Keys(touched)), ", ")))
	}
	return out.String()
}
