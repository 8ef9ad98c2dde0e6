package assistant

import (
	"context"
	"errors"
	"slices"
	"sync"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session/history"
)

const (
	maxShrinks     = 3
	smallestWindow = 1024
)

// feature is something that not every model takes.
type feature int

const (
	toolsFeature feature = iota
	imagesFeature
	fillFeature
)

// refusals is what each model has turned out not to take.
type refusals struct{ set sync.Map }

type refusal struct {
	endpoint string
	of       feature
}

func (r *refusals) has(endpoint provider.Endpoint, of feature) bool {
	_, known := r.set.Load(refusal{endpoint.ID(), of})
	return known
}

// add reports whether the refusal is news.
func (r *refusals) add(endpoint provider.Endpoint, of feature) bool {
	_, known := r.set.LoadOrStore(refusal{endpoint.ID(), of}, true)
	return !known
}

// adapt changes the exchange after a call has failed with no text: it does without what the model
// refuses, fits a smaller window, or falls back to another model. It returns nil if there is
// something new to try.
func (t *running) adapt(ctx context.Context, failure error) (err error) {
	x := t.exchange
	if len(x.tools) > 0 && model.RefusesTools(failure) {
		t.assistant.refusals.add(x.endpoint, toolsFeature)
		t.noticeOnce("This model or its server has no tools, so it can answer and rewrite code, but not look around or run commands.")
		x.tools = nil
		return nil
	}
	hadImages := slices.ContainsFunc(x.past.Turns, func(turn history.Turn) bool { return len(turn.Question.Images) > 0 })
	if hadImages && len(x.entry.Images) == 0 && model.RefusesImages(failure) && t.assistant.refusals.add(x.endpoint, imagesFeature) {
		t.notice("This model takes no images, so the earlier turns go without theirs.")
		return nil
	}
	if window := t.smallerWindow(failure); window > 0 {
		x.shrinks, x.endpoint.Window = x.shrinks+1, window
		t.assistant.finder.Shrink(x.endpoint)
		t.notice("The request was too long for the model, so it is fitted to %d tokens and sent again.", window)
		return t.refit(ctx)
	}
	next, err := x.models.next(ctx, failure)
	if err != nil {
		return err
	}
	x.endpoint, x.shrinks = next, 0
	x.tools = t.offeredTools(ctx, x)
	return t.refit(ctx)
}

// smallerWindow is the one to try if failure says that the request overflowed, or else zero.
func (t *running) smallerWindow(failure error) int {
	x := t.exchange
	overflow, ok := errors.AsType[*model.ServerError](failure)
	if !ok || !overflow.Overflowed() || x.shrinks == maxShrinks {
		return 0
	}
	window := overflow.StatedWindow()
	if window == 0 || window >= x.endpoint.Window { // then the estimate was low
		window = min(x.endpoint.Window*3/4, prompt.Tokens(t.request().Messages))
	}
	if window < smallestWindow {
		return 0
	}
	return window
}

// refit composes the stored question anew, for the model and window that the exchange has now.
func (t *running) refit(ctx context.Context) error {
	x := t.exchange
	all, old, at := t.entries, x.composed, t.questionAt()
	t.entries = all[:at:at]
	fitted, err := t.compose(ctx, x.question, x.endpoint, x.tools)
	if t.entries = all; err != nil {
		return err
	}
	fitted.entry.ID, fitted.entry.At, fitted.target = old.entry.ID, old.entry.At, old.target
	x.composed, all[at] = fitted, fitted.entry
	t.home.history.Save(fitted.entry)
	t.announceContext()
	return nil
}
