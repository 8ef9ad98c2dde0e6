package assistant

import (
	"context"
	"errors"
	"strings"
	"time"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
	"aiserve/assistant/prompt"
	"aiserve/assistant/provider"
	"aiserve/assistant/tool"
)

const (
	maxSteps       = 40      // calls of the model in one turn
	maxAnswerBytes = 4 << 20 // stops a model that never does
)

var errEndless = errors.New("the reply passed 4 MB")

// exchange is the model's part of a turn.
type exchange struct {
	composed
	question question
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
func (t *running) ask(ctx context.Context, q question) error {
	endpoint, err := t.endpoint(ctx)
	if err != nil {
		return err
	}
	x := &exchange{question: q, endpoint: endpoint, tools: t.offeredTools(ctx, endpoint), calls: map[model.Call]int{}}
	if x.composed, err = t.compose(ctx, q, endpoint.Window, x.tools); err != nil {
		return err
	}
	t.exchange, t.outcome.Finish = x, model.Stop
	t.record(x.entry)
	t.announceContext()

	err = t.converse(ctx)
	if ctx.Err() != nil {
		t.outcome.Finish, err = model.Cancelled, nil
	}
	t.flush()
	t.assistant.Index(t.Editor)
	return t.report(err)
}

func (t *running) converse(ctx context.Context) error {
	for range maxSteps {
		reply, text, err := t.step(ctx)
		if err != nil || reply.Finish != model.Stop {
			return err
		}
		if len(reply.Calls) > 0 {
			if err := t.useTools(ctx, reply.Calls); err != nil {
				return err
			}
			continue
		}
		feedback := t.useRewrite(ctx, text)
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

func (t *running) endpoint(ctx context.Context) (provider.Endpoint, error) {
	if t.failure != nil {
		return provider.Endpoint{}, t.failure
	}
	return t.assistant.finder.Find(ctx, t.settings, "")
}

// step calls the model once, with all that the turn holds by now.
func (t *running) step(ctx context.Context) (model.Reply, string, error) {
	x := t.exchange
	answer := &draft{assistant: t.assistant, store: &t.home.history, entry: t.newEntry(history.Answer)}
	answer.entry.Model = x.endpoint.Name
	t.home.history.Save(answer.entry) // with no finish, it tells of a crash
	t.flush()

	reply, err := t.stream(ctx, answer)
	if len(x.tools) > 0 && answer.text.Len() == 0 && model.RefusesTools(err) {
		t.assistant.toolless.Store(x.endpoint.ID(), true)
		t.noticeOnce("This model or its server has no tools, so it can answer and rewrite code, but not look around or run commands.")
		x.tools = nil
		reply, err = t.stream(ctx, answer)
	}
	for err != nil && answer.text.Len() == 0 {
		if err = t.shrink(ctx, err); err != nil {
			break
		}
		reply, err = t.stream(ctx, answer)
	}
	entry, text := answer.finish(reply)
	t.entries = append(t.entries, entry)
	t.outcome.Finish, t.outcome.Usage = reply.Finish, t.outcome.Usage.Plus(reply.Usage)
	return reply, text, err
}

func (t *running) request() model.Request {
	x := t.exchange
	turns := append(x.earlier[:len(x.earlier):len(x.earlier)], t.ownTurn())
	request := model.Request{
		Messages: prompt.Fit(prompt.Messages(x.system, turns, x.endpoint.Name), x.budget.Input),
	}
	for _, each := range x.tools {
		request.Tools = append(request.Tools, each.Tool)
	}
	if len(request.Tools) == 0 {
		request.Messages = prompt.WithoutTools(request.Messages)
	}
	return request
}

func (t *running) ownTurn() history.Turn {
	turns := history.Turns(t.entries)
	return turns[len(turns)-1]
}

func (t *running) stream(ctx context.Context, answer *draft) (model.Reply, error) {
	call, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	size, opened := 0, false
	retrying := model.Retrying{Model: t.exchange.endpoint.Model(), Announce: func(cause error, wait time.Duration) {
		t.notice("Trying again in %v: %v", wait.Round(time.Second), cause)
	}}
	reply, err := retrying.Stream(call, t.request(), func(delta model.Delta) {
		answer.add(delta)
		if delta.Reasoning != "" {
			t.host.Emit(Event{Type: ReasoningEvent, Text: delta.Reasoning})
		}
		if delta.Text != "" {
			t.say(delta.Text, !opened)
			opened = true
		}
		if size += len(delta.Text) + len(delta.Reasoning); size > maxAnswerBytes {
			stop(errEndless)
		}
	})
	if err != nil && ctx.Err() != nil {
		reply.Finish, err = model.Cancelled, nil
	} else if err != nil {
		reply.Finish = model.Interrupted
	}
	return reply, err
}

// report tells the user about an answer that is not complete. With no text at all, a failure is the turn's error.
func (t *running) report(failure error) error {
	if reason, ok := errors.AsType[halted](failure); ok {
		t.outcome.Finish = model.Interrupted
		t.notice("%s", reason)
	} else if failure != nil {
		t.assistant.finder.Forget()
		if t.text.Len() == 0 {
			return t.exchange.endpoint.Explain(failure)
		}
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
		return "The answer was cut off at the model's output limit. Ask it to go on, or raise max_tokens."
	case model.Cancelled:
		return "Stopped: the answer is incomplete."
	default:
		return "The answer was interrupted, and is incomplete."
	}
}
