package assistant

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
	"aiserve/assistant/provider"
	"aiserve/assistant/slice"
)

// saveInterval is how often a growing answer is stored.
const saveInterval = 500 * time.Millisecond

// maxAnswerBytes stops a model that never does.
const maxAnswerBytes = 4 << 20

var errEndless = errors.New("the reply passed 4 MB")

// ask stores the question, streams the answer and stores that too.
func (t *running) ask(ctx context.Context, q question) error {
	endpoint, err := t.endpoint(ctx)
	if err != nil {
		return err
	}
	request, err := t.compose(ctx, q, endpoint.Window)
	if err != nil {
		return err
	}
	// The answer's row is made now, so that the pair stays together if another window adds a turn.
	answer := &draft{assistant: t.assistant, store: &t.home.history, entry: history.NewEntry(t.outcome.Conversation, history.Answer)}
	answer.entry.Model = endpoint.Name
	t.home.history.Save(request.entry, answer.entry)
	t.asked = true
	t.host.Emit(Event{Type: ContextEvent, Text: request.entry.Title, Slices: request.slices, Tokens: slice.Total(request.slices)})
	t.flush()

	reply, err := t.stream(ctx, endpoint, request.messages, answer)
	t.outcome.Text, t.outcome.Finish, t.outcome.Usage = answer.finish(reply), reply.Finish, reply.Usage
	if !t.warned {
		t.flush()
	}
	t.assistant.Index(t.Editor)
	return t.report(endpoint, err)
}

func (t *running) endpoint(ctx context.Context) (provider.Endpoint, error) {
	if t.failure != nil {
		return provider.Endpoint{}, t.failure
	}
	return t.assistant.finder.Find(ctx, t.settings)
}

func (t *running) stream(ctx context.Context, endpoint provider.Endpoint, messages []model.Message, answer *draft) (model.Reply, error) {
	call, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	size := 0
	request := model.Request{Messages: messages, MaxTokens: t.settings.MaxTokens, Temperature: t.settings.Temperature}
	reply, err := endpoint.Model().Stream(call, request, func(delta model.Delta) {
		if delta.Reasoning != "" {
			t.host.Emit(Event{Type: ReasoningEvent, Text: delta.Reasoning})
		}
		if delta.Text != "" {
			t.host.Emit(Event{Type: TextEvent, Text: delta.Text})
			answer.add(delta.Text)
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
func (t *running) report(endpoint provider.Endpoint, failure error) error {
	if failure != nil {
		t.assistant.finder.Forget()
		if t.outcome.Text == "" {
			return endpoint.Explain(failure)
		}
		t.notice("%s Cause: %v.", Ending(model.Interrupted), failure)
	} else if ending := Ending(t.outcome.Finish); ending != "" {
		t.notice("%s", ending)
	} else if strings.TrimSpace(t.outcome.Text) == "" {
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

// draft is an answer being written. Whatever it holds is stored within saveInterval, even if
// the model then goes quiet.
type draft struct {
	assistant *Assistant
	store     *history.Store

	mu    sync.Mutex
	entry history.Entry
	text  strings.Builder
	timer *time.Timer // set while there is unsaved text
}

func (d *draft) add(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.WriteString(text)
	if d.timer == nil {
		d.timer = time.AfterFunc(saveInterval, d.save)
	}
}

func (d *draft) save() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer, d.entry.Text = nil, d.assistant.Mask(d.text.String())
	d.store.Save(d.entry)
}

// finish stores the answer for the last time, and returns its text.
func (d *draft) finish(reply model.Reply) string {
	d.mu.Lock()
	if d.timer != nil {
		d.timer.Stop()
	}
	d.entry.Finish, d.entry.Usage = reply.Finish, reply.Usage
	d.mu.Unlock()
	d.save()
	return d.text.String()
}
