package assistant

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
)

const (
	maxAnswerBytes = 4 << 20 // stops a model that never does
	answerLifetime = 10 * time.Minute
)

var errEndless = errors.New("the reply passed 4 MB")

// step gets one reply to all that the turn holds by now.
func (t *running) step(ctx context.Context) (reply model.Reply, err error) {
	x := t.exchange
	answer := &draft{assistant: t.assistant, store: &t.home.history, entry: t.newEntry(history.Answer)}
	t.home.history.Save(answer.entry) // with no finish, it tells of a crash
	var made history.Entry
	for {
		made, reply, err = t.attempt(ctx, answer)
		if err == nil || answer.text.Len() > 0 || ctx.Err() != nil {
			break
		}
		if err = t.adapt(ctx, err); err != nil {
			break
		}
		answer.reasoning.Reset()
	}
	if err != nil && ctx.Err() != nil {
		reply.Finish, err = model.Cancelled, nil
	} else if err != nil {
		reply.Finish = model.Interrupted
	}
	if reply.Finish != model.Stop || len(reply.Calls) > 0 || strings.TrimSpace(answer.text.String()) == "" {
		made.Request = ""
	}
	made.Model, made.Endpoint = x.endpoint.Label, x.endpoint.ID()
	t.entries = append(t.entries, answer.finish(made, reply))
	t.lastAnswer, t.outcome.Finish = answer.text.String(), reply.Finish
	return reply, err
}

// attempt streams a reply into answer, from the answer cache or else from the model. made says
// how it came about.
func (t *running) attempt(ctx context.Context, answer *draft) (made history.Entry, reply model.Reply, err error) {
	x := t.exchange
	if len(x.entry.Images) > 0 && x.endpoint.RefusesImages() {
		return made, reply, fmt.Errorf("%s takes no images: choose another with /model, then /retry", x.endpoint.Label)
	}
	call, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	receive := func(delta model.Delta) {
		if delta.Reasoning != "" {
			t.host.Emit(Event{Type: ReasoningEvent, Text: delta.Reasoning})
		}
		t.say(delta.Text, answer.text.Len() == 0)
		if answer.add(delta); answer.text.Len()+answer.reasoning.Len() > maxAnswerBytes {
			stop(errEndless)
		}
	}
	request := t.request()
	if made.Request = t.cacheKey(request); made.Request != "" && x.entry.Replaces == "" {
		if stored, ok := t.home.history.Answered(made.Request, time.Now().Add(-answerLifetime)); ok {
			t.notice("This is the stored answer to the same request, from %s. /retry asks afresh.", stored.At.Format(time.TimeOnly))
			receive(model.Delta{Text: stored.Text})
			return history.Entry{Reused: true}, model.Reply{Finish: model.Stop}, nil
		}
	}
	t.flush()
	reply, made.Spent, err = t.line.stream(call, x.endpoint, request, receive)
	made.Estimate = prompt.RequestTokens(request)
	return made, reply, err
}

func (t *running) request() model.Request {
	x := t.exchange
	noImages := t.assistant.refusals.has(x.endpoint, imagesFeature) || x.endpoint.RefusesImages()
	request := model.Request{Messages: prompt.Fit(t.withOwnTurn().Messages(x.endpoint.ID(), noImages), x.budget.Input)}
	for _, each := range x.tools {
		request.Tools = append(request.Tools, each.Tool)
	}
	if len(request.Tools) == 0 {
		request.Messages = prompt.WithoutTools(request.Messages)
	}
	return request
}

// withOwnTurn is the exchange's past, followed by its own turn so far.
func (t *running) withOwnTurn() prompt.Past {
	past := t.exchange.past
	past.Turns = append(slices.Clip(past.Turns), history.AllTurns(t.entries[t.questionAt():])[0])
	return past
}

// questionAt is where the exchange's question stands in the log.
func (t *running) questionAt() int {
	return slices.IndexFunc(t.entries, func(e history.Entry) bool { return e.ID == t.exchange.entry.ID })
}

// cacheKey names a request whose answer could serve again, or is "". That is only the first of
// a turn, and only if the answer is to be read, not applied.
func (t *running) cacheKey(request model.Request) string {
	if x := t.exchange; !t.settings.AnswerCache || x.target != nil || x.question.fresh || !x.question.typed || t.questionAt() < len(t.entries)-1 {
		return ""
	}
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode([]any{t.exchange.endpoint.ID(), t.settings, request.Tools}) // plain data
	for _, message := range request.Messages {
		_, _ = fmt.Fprintf(digest, "%s %v %d %d %s", message.Role, message.Calls, len(message.Images), len(message.Text), message.Text)
		for _, image := range message.Images {
			digest.Write(image.Data)
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}
