package provider

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

// attempt is a request as it is about to be sent.
type attempt struct {
	model.Request
	endpoint  Endpoint
	ownEffort bool // aiserve has chosen the effort, and not the user
}

func (a *attempt) wireFormat() model.Model { return a.endpoint.wireFormat() }

// concession is a change to a request for a server that has refused a part of it. None gives up
// anything that the user has set for this model.
type concession struct {
	name    string
	answers func(*model.ServerError) bool
	apply   func(*attempt) (changed bool)
	setting bool // it gives up a setting for all models, so the user is told
	once    bool // the cause lies in one conversation, so it is not remembered
}

// concessions are tried in this order.
var concessions = []*concession{
	// A signature can become invalid, as after a change of account.
	{name: "signatures", answers: func(refusal *model.ServerError) bool { return model.RefusesOpaque(refusal) }, apply: dropOpaque, once: true},
	{name: "temperature", answers: naming("temperature"), setting: true, apply: func(a *attempt) bool {
		return !a.endpoint.ownTemperature && change(&a.Temperature, nil)
	}},
	// A model that cannot stop reasoning lists the efforts that it takes.
	{name: "minimal effort", answers: naming("'minimal'"), apply: replaceOwnEffort("minimal")},
	{name: "low effort", answers: naming("'low'"), apply: replaceOwnEffort("low")},
	{name: "effort", answers: naming("effort", "reasoning", "think", "chat_template_kwargs"), apply: replaceOwnEffort("")},
	{name: "stream_options", answers: naming("stream_options", "include_usage"), apply: func(a *attempt) bool {
		return a.endpoint.format() == preset.Chat && change(&a.endpoint.preset.Dialect.NoStreamOptions, true)
	}},
	{name: "max_tokens", answers: notKnowing("max_tokens"), apply: useCompletionTokens(true)},
	{name: "max_completion_tokens", answers: notKnowing("max_completion_tokens"), apply: useCompletionTokens(false)},
	{name: "earlier reasoning", answers: notKnowing("reasoning"), apply: func(a *attempt) bool {
		return a.endpoint.format() == preset.Chat && dropOpaque(a)
	}},
	{name: "order of roles", answers: refusesOrder, apply: replyToResults},
}

// concede makes the first concession that answers err and is not among those made. It returns nil if there is none.
func (a *attempt) concede(err error, made map[*concession]error) *concession {
	refusal, ok := errors.AsType[*model.ServerError](err)
	if !ok || refusal.Overflowed() {
		return nil
	}
	// A chat template that objects to the order of roles makes llama.cpp answer with a 500.
	if !slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity}, refusal.Status) && !refusesOrder(refusal) {
		return nil
	}
	for _, each := range concessions {
		if made[each] == nil && each.answers(refusal) && each.apply(a) {
			return each
		}
	}
	return nil
}

func naming(words ...string) func(*model.ServerError) bool {
	return func(refusal *model.ServerError) bool { return refusal.Mentions(words...) }
}

// notKnowing matches the refusal of a field itself, and not of its value.
func notKnowing(field string) func(*model.ServerError) bool {
	return func(refusal *model.ServerError) bool {
		return refusal.Mentions(field) && refusal.Mentions("unsupported param", "is unsupported", "is not supported", "unrecognized", "unknown", "not permitted")
	}
}

func change[T comparable](field *T, value T) (changed bool) {
	changed, *field = *field != value, value
	return changed
}

func replaceOwnEffort(effort string) func(*attempt) bool {
	return func(a *attempt) bool { return a.ownEffort && a.Effort != "" && change(&a.Effort, effort) }
}

func useCompletionTokens(use bool) func(*attempt) bool {
	return func(a *attempt) bool {
		return a.endpoint.format() == preset.Chat && a.MaxTokens > 0 && change(&a.endpoint.preset.Dialect.CompletionTokens, use)
	}
}

func refusesOrder(refusal *model.ServerError) bool {
	return refusal.Mentions("after role 'tool'", "roles must alternate", "message_order")
}

// needsReplyToResults is true for Mistral's models, on any server. Another model's need shows in a refusal.
func (e Endpoint) needsReplyToResults() bool {
	name := strings.ToLower(e.Name)
	return e.preset.Name == "mistral" || strings.Contains(name, "stral") || strings.Contains(name, "xtral")
}

func replyToResults(a *attempt) (changed bool) {
	before := len(a.Messages)
	a.Messages = model.WithRepliesToResults(a.Messages)
	return len(a.Messages) > before
}

func dropOpaque(a *attempt) (changed bool) {
	a.Messages = slices.Clone(a.Messages)
	for i := range a.Messages {
		message := &a.Messages[i]
		changed = change(&message.Opaque, "") || changed
		message.Calls = slices.Clone(message.Calls)
		for j := range message.Calls {
			changed = change(&message.Calls[j].Extra, "") || changed
		}
	}
	return changed
}
