package agent

import (
	"context"
	"errors"
	"slices"

	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
)

const (
	maxShrinks     = 3
	smallestWindow = 1024
)

// recoverFromModelError changes the exchange after a call has failed with no text. It does without
// what the model refuses, fits a smaller window, or falls back to another model. It returns nil if
// there is something new to try.
func (x *exchange) recoverFromModelError(ctx context.Context, failure error) error {
	ui := x.Session.UI
	if x.Servers.DeferRefused(x.endpoint.ID(), x.tools, failure) {
		x.refreshExternalTools(ctx)
		return nil
	}
	if len(x.tools) > 0 && model.RefusesTools(failure) {
		x.LLM.MarkUnsupported(x.endpoint, llm.Tools, failure)
		x.announceNoTools()
		x.tools, x.past.System = nil, systemPrompt(x.Session, x.rules.home, nil, x.budget.Rules)
		return nil
	}
	hadImages := slices.ContainsFunc(x.modelRequest().Messages, func(message model.Message) bool { return len(message.Images) > 0 })
	if hadImages && len(x.question.Images) == 0 && !x.imageRefused && model.ConcernsImages(failure) {
		x.imageRefused = true
		if model.RefusesImages(failure) {
			x.LLM.MarkUnsupported(x.endpoint, llm.Images, failure)
		}
		ui.Notice("The earlier turns go without their images, because %v", failure)
		return nil
	}
	if window := x.smallerWindow(failure); window > 0 {
		x.shrinks, x.endpoint.Window = x.shrinks+1, window
		x.LLM.RememberWindow(x.endpoint)
		ui.Notice("The request was too long for the model, so it is fitted to %d tokens and sent again. Cause: %v", window, failure)
		x.refreshExternalTools(ctx)
		return x.recompose(ctx)
	}
	next, err := x.models.Next(ctx, failure)
	if err != nil {
		return err
	}
	x.endpoint, x.shrinks, x.imageRefused = next, 0, false
	x.announceNoTools()
	x.tools = offeredTools(ctx, x.Deps, x.request, next)
	return x.recompose(ctx)
}

// announceNoTools tells each conversation why its model goes without tools, if it has refused them.
func (x *exchange) announceNoTools() {
	if cause := x.LLM.Refusal(x.endpoint, llm.Tools); cause != nil && x.request.Tools != NoTools {
		x.Session.UI.NoticeOnce("This model or its server has no tools, so it can answer and rewrite code, but not look around or run commands. Cause: " + cause.Error())
	}
}

// adoptLoadedWindow fits the rest of a turn to the window that its first request has had the model loaded with.
func (x *exchange) adoptLoadedWindow(ctx context.Context) error {
	if !x.endpoint.Unloaded {
		return nil
	}
	if _, own := x.splitLog(); len(own) == 1 {
		return nil
	}
	x.endpoint.Unloaded = false
	loaded, err := x.LLM.Find(ctx, x.endpoint.Label)
	if known := err == nil && loaded.ID() == x.endpoint.ID(); !known || loaded.Window == x.endpoint.Window {
		return nil
	}
	x.endpoint, x.tools = loaded, offeredTools(ctx, x.Deps, x.request, loaded)
	return x.recompose(ctx)
}

// smallerWindow returns the window to try if failure says that the request overflowed, or else zero.
func (x *exchange) smallerWindow(failure error) int {
	overflow, ok := errors.AsType[*model.ServerError](failure)
	if !ok || !overflow.Overflowed() || x.shrinks == maxShrinks {
		return 0
	}
	window := overflow.StatedWindow()
	if window == 0 || window >= x.endpoint.Window { // Then our estimate of the request was too low.
		window = min(x.endpoint.Window*3/4, tokens.OfMessages(x.modelRequest().Messages))
	}
	if window < smallestWindow {
		return 0
	}
	return window
}

// recompose replaces the stored question with one that fits the exchange's present model and window.
func (x *exchange) recompose(ctx context.Context) error {
	earlier, _ := x.splitLog()
	fitted, err := x.composeAfter(ctx, earlier)
	if err != nil {
		return err
	}
	fitted.question.ID, fitted.question.At = x.question.ID, x.question.At
	x.composition = fitted
	x.Session.Append(fitted.question)
	x.announceContext()
	return nil
}
