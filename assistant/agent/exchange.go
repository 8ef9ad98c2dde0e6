package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

// maxAnswerBytes stops a model that would never stop.
const maxAnswerBytes = 4 << 20

var errEndless = errors.New("the reply passed 4 MB")

// exchange gets the replies to one question. It knows which model answers, and what fits that model's window.
type exchange struct {
	Deps
	composition
	request  Request
	models   *llm.FallbackChain
	endpoint provider.Endpoint
	tools    []tool.Tool
	shrinks  int // how often this model's window has been made smaller

	imageRefused bool // this model has refused an image of this conversation
	askedForCall bool // the model has been asked to make a call that it only described
}

// newExchange finds a model and composes the question for it. It stores nothing, apart from a summary.
func newExchange(ctx context.Context, request Request, deps Deps) (_ *exchange, err error) {
	s := deps.Session
	if err := s.SettingsError(); err != nil {
		return nil, err
	}
	x := &exchange{Deps: deps, request: request, models: deps.LLM.FallbackChain(cmp.Or(request.Model, s.ModelName()))}
	if x.endpoint, err = x.models.Next(ctx, nil); err != nil {
		return nil, err
	}
	if history.Last[history.Question](s.Log()).Window != x.endpoint.Window {
		s.LoadAll() // Turns that were left out may fit again.
	}
	x.announceNoTools()
	x.tools = offeredTools(ctx, deps, request, x.endpoint)
	x.composition, err = x.composeAfter(ctx, s.Log())
	if err == nil && x.compactBeforeQuestion(ctx) {
		x.composition, err = x.composeAfter(ctx, s.Log())
	}
	return x, cmp.Or(err, ctx.Err())
}

func (x *exchange) composeAfter(ctx context.Context, log []history.Entry) (composition, error) {
	return composer{session: x.Session, request: x.request, log: log}.compose(ctx, x.endpoint, x.tools)
}

func (x *exchange) announceContext() {
	if x.dropped > 0 {
		x.Session.UI.Notice("To fit the model's window, only the last %d earlier turns were sent. All stay in the history.", len(x.past.Turns))
	}
	x.Session.UI.Emit(session.ContextEvent(x.question))
}

// nextReply gets one reply to all that the turn holds by now, and stores it.
func (x *exchange) nextReply(ctx context.Context) (reply llm.Response, err error) {
	if err := x.adoptLoadedWindow(ctx); err != nil {
		return reply, err
	}
	draft := x.Session.StartAnswer()
	var answer *history.Answer
	for {
		answer, reply, err = x.attempt(ctx, draft)
		if err == nil || draft.Text() != "" || ctx.Err() != nil {
			break
		}
		if err = x.recoverFromModelError(ctx, err); err != nil {
			break
		}
		draft.DropReasoning()
	}
	if err != nil && ctx.Err() != nil {
		reply.Finish, err = model.Cancelled, nil
	} else if err != nil {
		reply.Finish = model.Interrupted
	}
	reply.Text = draft.Text()
	if reply.Finish != model.Stop || len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) == "" {
		answer.CacheKey = ""
	}
	answer.Model, answer.Endpoint = x.endpoint.Label, x.endpoint.ID()
	answer.Finish, answer.Calls, answer.Opaque = reply.Finish, reply.Calls, reply.Opaque
	draft.Finish(answer)
	return reply, err
}

// attempt streams a reply into draft, from the answer cache or else from the model. The answer
// that it returns says where the reply came from and what it cost.
func (x *exchange) attempt(ctx context.Context, draft *session.Draft) (*history.Answer, llm.Response, error) {
	if len(x.question.Images) > 0 && x.endpoint.RefusesImages() {
		return &history.Answer{}, llm.Response{}, fmt.Errorf("%s %w: choose another with /model, then /retry", x.endpoint.Label, model.ErrNoImages)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	receive := func(delta model.Delta) {
		x.showDelta(delta, draft)
		draft.Add(delta)
		if draft.Size() > maxAnswerBytes {
			stop(errEndless)
		}
	}
	request := x.modelRequest()
	key := x.cacheKey(request)
	if text, found := x.cachedAnswer(key); found {
		receive(model.Delta{Text: text})
		return &history.Answer{Reused: true}, llm.Response{Reply: model.Reply{Finish: model.Stop}}, nil
	}
	x.Session.Flush()
	reply, err := x.LLM.Stream(ctx, x.endpoint, request, receive)
	return &history.Answer{CacheKey: key, Spent: reply.Spent, Estimate: tokens.OfRequest(request)}, reply, err
}

func (x *exchange) showDelta(delta model.Delta, draft *session.Draft) {
	ui := x.Session.UI
	if delta.Reasoning != "" {
		ui.Emit(event.Reasoning{Text: delta.Reasoning})
	}
	if x.request.Unshown {
		return
	}
	if delta.WasReasoning {
		ui.Retract(draft.Text(), "That was the model's reasoning, which it did not mark. Only what follows counts as its answer.")
	}
	if delta.Text != "" && draft.Text() == "" {
		ui.StartParagraph(delta.Text)
	} else if delta.Text != "" {
		ui.Emit(event.Text{Text: delta.Text})
	}
}

// modelRequest derives the next request from the log.
func (x *exchange) modelRequest() model.Request {
	noImages := x.imageRefused || x.LLM.Lacks(x.endpoint, llm.Images) || x.endpoint.RefusesImages()
	request := model.Request{Messages: prompt.Fit(x.withOwnTurn().Messages(x.endpoint.ID(), noImages), x.budget.Input), WantsCode: x.target != nil}
	for _, each := range x.tools {
		request.Tools = append(request.Tools, each.Tool)
		for _, deferred := range each.Deferred {
			request.Unlisted = append(request.Unlisted, deferred.Tool)
		}
	}
	if len(request.Tools) == 0 {
		request.Messages = prompt.WithoutTools(request.Messages)
	}
	return request
}

// withOwnTurn returns the earlier turns, followed by this turn so far.
func (x *exchange) withOwnTurn() prompt.Past {
	_, own := x.splitLog()
	past := x.past
	past.Turns = append(slices.Clip(past.Turns), history.AllTurns(own)[0])
	return past
}

// splitLog divides the log just before the exchange's question.
func (x *exchange) splitLog() (earlier, own []history.Entry) {
	log := x.Session.Log()
	at := history.Index(log, x.question.ID)
	return log[:at:at], log[at:]
}
