package provider

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"aiserve/assistant/llm/model"
)

// habits is what a model has shown of itself while this process has used it.
type habits struct {
	concessions      sync.Map // the names of those that its server needs
	unopenedThinking storedFlag
	window           atomic.Int64 // the last that it was seen loaded with
}

// Model returns the client for the endpoint. It adds the configured effort, temperature and output
// limit to a request that has none, and leaves out what the model rejects.
func (e Endpoint) Model() model.Model {
	if e.preset.Tidy {
		return configuredModel{e}
	}
	return model.TextCalls{Model: model.UnopenedThinking{Model: configuredModel{e}, Expected: &e.habits.unopenedThinking}}
}

// configuredModel applies an endpoint's settings to each request.
type configuredModel struct{ Endpoint }

// Stream sends the request again for as long as the server's refusal names something that it can do without.
func (c configuredModel) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	next := c.firstAttempt(request)
	refusals := map[*concession]error{}
	for {
		began := false
		reply, err := next.wireFormat().Stream(ctx, next.Request, func(delta model.Delta) {
			began = true
			receive(delta)
		})
		if err == nil {
			reply.Notices = c.remember(refusals)
		}
		if err == nil || began {
			return reply, err
		}
		made := next.concede(err, refusals)
		if made == nil {
			return reply, err
		}
		refusals[made] = err
	}
}

func (c configuredModel) firstAttempt(request model.Request) *attempt {
	first := &attempt{endpoint: c.Endpoint, Request: request, ownEffort: request.Effort != ""}
	first.MaxTokens = cmp.Or(request.MaxTokens, c.MaxTokens)
	if c.facts.Output > 0 {
		first.MaxTokens = min(first.MaxTokens, c.facts.Output)
	}
	first.Temperature = cmp.Or(request.Temperature, c.settings.Temperature)
	if c.facts.NoTemperature {
		first.Temperature = nil
	}
	first.Effort = c.facts.Effort(cmp.Or(request.Effort, c.settings.Effort))
	if c.CallsAsText && len(request.Tools) > 0 {
		first.Messages = model.WithCallsAsText(request.Messages)
	}
	if c.needsReplyToResults() {
		replyToResults(first)
	}
	for _, each := range concessions {
		if _, needed := c.habits.concessions.Load(each.name); needed {
			each.apply(first)
		}
	}
	return first
}

// remember keeps the concessions that have made a request succeed, and returns what to tell the user of them.
func (c configuredModel) remember(refusals map[*concession]error) (notices []string) {
	for made, refusal := range refusals {
		if !made.once {
			c.habits.concessions.Store(made.name, true)
		}
		if made.setting {
			notices = append(notices, fmt.Sprintf("The %s setting is left out for %s, because %v", made.name, c.Label, refusal))
		}
	}
	return notices
}
