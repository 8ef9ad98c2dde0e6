package assistant

import (
	"context"
	"errors"
	"slices"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
	"aiserve/assistant/prompt"
	"aiserve/assistant/slice"
)

const (
	maxShrinks     = 3
	smallestWindow = 1024
)

// shrink fits the turn to a smaller window if failure says that it overflowed. It returns nil
// if the call is worth making again.
func (t *running) shrink(ctx context.Context, failure error) error {
	x := t.exchange
	refusal, ok := errors.AsType[*model.ServerError](failure)
	if !ok || !refusal.Overflowed() || x.shrinks == maxShrinks {
		return failure
	}
	window := refusal.StatedWindow()
	if window == 0 || window >= x.endpoint.Window { // then the estimate was low
		window = min(x.endpoint.Window*3/4, prompt.Tokens(t.request().Messages))
	}
	if window < smallestWindow {
		return failure
	}
	x.shrinks, x.endpoint.Window = x.shrinks+1, window
	t.assistant.finder.Shrink(x.endpoint)
	t.notice("The request was too long for the model, so it is fitted to %d tokens and sent again.", window)

	all, old := t.entries, x.composed
	at := slices.IndexFunc(all, func(e history.Entry) bool { return e.ID == old.entry.ID })
	t.entries = all[:at:at]
	smaller, err := t.compose(ctx, x.question, window, x.tools)
	if t.entries = all; err != nil {
		return err
	}
	smaller.entry.ID, smaller.entry.At, smaller.target = old.entry.ID, old.entry.At, old.target
	x.composed, all[at] = smaller, smaller.entry
	t.home.history.Save(smaller.entry)
	t.announceContext()
	return nil
}

func (t *running) announceContext() {
	x := t.exchange
	t.host.Emit(Event{Type: ContextEvent, Turn: x.entry.ID, Text: x.entry.Title, Slices: x.slices, Tokens: slice.Total(x.slices)})
}
