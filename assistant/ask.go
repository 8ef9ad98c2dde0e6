package assistant

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
)

const maxSteps = 40 // calls of the model in one turn

// exchange is the model's part of a turn.
type exchange struct {
	composed
	question question
	models   *roster
	endpoint provider.Endpoint
	tools    []tool.Tool

	calls    map[model.Call]int // how often each has been made since the last edit
	repairs  int                // of edits that could not be used
	shrinks  int                // of the window
	checks   int                // that have failed
	proposed bool               // the model has made an edit since it was last spoken to
	edited   bool               // one has been applied since the last check
}

// ask stores the question, then goes between the model and its tools until there is an answer.
func (t *running) ask(ctx context.Context, q question) (err error) {
	if t.lastAnswer = ""; t.failure != nil {
		return t.failure
	}
	if t.exchange == nil { // what the user gave belongs to the turn's first question
		q.typed = true
		if q.images, err = t.images(); err != nil {
			return err
		}
	}
	x := &exchange{question: q, models: t.line.roster(cmp.Or(q.model, t.chosenModel())), calls: map[model.Call]int{}}
	if x.endpoint, err = x.models.next(ctx, nil); err != nil {
		return err
	}
	if history.Last(t.entries, history.Question).Window != x.endpoint.Window {
		t.loadWhole() // turns that were left behind may fit again
	}
	x.tools = t.offeredTools(ctx, x)
	if x.composed, err = t.compose(ctx, q, x.endpoint, x.tools); err == nil && t.compactBefore(ctx, x) {
		x.composed, err = t.compose(ctx, q, x.endpoint, x.tools)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	t.exchange, t.outcome.Finish = x, model.Stop
	if x.entry.Replaces != "" {
		t.host.Emit(Event{Type: RewindEvent, Turn: x.entry.Replaces, Text: x.entry.Typed()})
	}
	t.record(x.entry)
	t.announceContext()

	err = t.converse(ctx)
	if ctx.Err() != nil {
		t.outcome.Finish, err = model.Cancelled, nil
	}
	t.flush()
	t.assistant.Index(t.Editor)
	if err = t.report(err); err == nil && t.outcome.Finish == model.Stop {
		t.compactAfter(ctx)
	}
	return err
}

func (t *running) announceContext() {
	x := t.exchange
	if x.dropped > 0 {
		t.notice("To fit the model's window, only the last %d earlier turns were sent. All stay in the history.", len(x.past.Turns))
	}
	t.host.Emit(Event{Type: ContextEvent, Turn: x.entry.ID, Text: x.entry.Title, Slices: x.slices, Tokens: slice.Total(x.slices)})
}

func (t *running) converse(ctx context.Context) error {
	for range maxSteps {
		reply, err := t.step(ctx)
		if err != nil || reply.Finish != model.Stop {
			return err
		}
		if len(reply.Calls) > 0 {
			if err := t.useTools(ctx, reply.Calls); err != nil {
				return err
			}
			continue
		}
		feedback := t.useRewrite(ctx, t.lastAnswer)
		if feedback == "" {
			feedback = t.check(ctx)
		}
		if feedback == "" || ctx.Err() != nil {
			return ctx.Err()
		}
		t.exchange.proposed = false
		t.tell(history.Feedback, feedback)
	}
	return halted("The model was stopped after 40 steps. Ask it to go on if it should.")
}

// halted is why aiserve itself has ended a turn.
type halted string

func (h halted) Error() string { return string(h) }

// report tells the user about an answer that is not complete. With no text at all, a failure is the turn's error.
func (t *running) report(failure error) error {
	if reason, ok := errors.AsType[halted](failure); ok {
		t.outcome.Finish = model.Interrupted
		t.notice("%s", reason)
	} else if failure != nil && t.text.Len() == 0 {
		return failure
	} else if failure != nil {
		t.notice("%s Cause: %v.", Ending(model.Interrupted), failure)
	} else if ending := Ending(t.outcome.Finish); ending != "" {
		t.notice("%s", ending)
	} else if strings.TrimSpace(t.text.String()) == "" {
		t.notice("The model's reply was empty.")
	}
	return nil
}

// Ending says what is wrong with an answer that finished in this way, or is "" for a complete one.
func Ending(finish model.Finish) string {
	switch finish {
	case model.Stop:
		return ""
	case model.Length:
		return "The answer was cut off at the model's output limit. /continue gets the rest."
	case model.Cancelled:
		return "Stopped: the answer is incomplete."
	default:
		return "The answer was interrupted, and is incomplete."
	}
}
