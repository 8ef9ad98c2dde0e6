// Package llm is the one way to a model. It keeps to the daily budget, records usage, retries and falls back.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
)

// Client calls models for answers, summaries and completions. Its callers have masked all that they give it.
type Client struct {
	pool     *Pool
	root     string
	settings func() config.Settings
	notify   func(topic, text string)

	spent    ledger.Spent
	reported model.Usage
}

// Response is a finished call.
type Response struct {
	model.Reply
	Text  string
	Spent ledger.Spent
}

// Spent sums up the client's calls so far. It includes estimates for calls with no reported usage.
func (c *Client) Spent() ledger.Spent { return c.spent }

// Reported sums up the usage that servers have reported for the client's calls.
func (c *Client) Reported() model.Usage { return c.reported }

// Find returns the model that a name means. The name "" means the model in the settings.
func (c *Client) Find(ctx context.Context, name string) (provider.Endpoint, error) {
	endpoint, err := c.pool.finder.Find(ctx, c.settings(), name)
	c.pool.learnKeys(endpoint.Secrets())
	if err != nil && ctx.Err() == nil {
		err = UnavailableError{err}
	}
	return endpoint, err
}

// UnavailableError says why a name leads to no model that could be asked.
type UnavailableError struct{ error }

func (e UnavailableError) Unwrap() error { return e.error }

// Stream gets a reply. It waits and tries again after a failure that will pass, such as a rate limit.
func (c *Client) Stream(ctx context.Context, endpoint provider.Endpoint, request model.Request, receive func(model.Delta)) (Response, error) {
	retrying := model.Retrying{Model: endpoint.Model(), Announce: func(cause error, wait time.Duration) {
		c.notify("", fmt.Sprintf("Trying again in %v: %v", wait.Round(time.Second), cause))
	}}
	return c.stream(ctx, endpoint, retrying, request, receive)
}

// AskOnce gets a whole reply, and does not try again after a failure.
func (c *Client) AskOnce(ctx context.Context, endpoint provider.Endpoint, request model.Request) (Response, error) {
	return c.stream(ctx, endpoint, endpoint.Model(), request, func(model.Delta) {})
}

func (c *Client) stream(ctx context.Context, endpoint provider.Endpoint, via model.Model, request model.Request, receive func(model.Delta)) (response Response, err error) {
	var text strings.Builder
	response.Spent, err = c.meter(ctx, endpoint, func() int { return tokens.OfRequest(request) }, func(received *strings.Builder) (_ model.Usage, err error) {
		response.Reply, err = via.Stream(ctx, request, func(delta model.Delta) {
			if delta.WasReasoning {
				text.Reset()
			}
			text.WriteString(delta.Text)
			received.WriteString(delta.Reasoning + delta.Text)
			receive(delta)
		})
		for _, call := range response.Calls {
			received.WriteString(call.Arguments)
		}
		return response.Usage, err
	})
	for _, notice := range response.Notices {
		c.notify(notice, notice)
	}
	response.Text = text.String()
	return response, err
}

// Fill uses the server's fill-in-the-middle, once. It returns model.ErrNoFill if the server has none.
func (c *Client) Fill(ctx context.Context, endpoint provider.Endpoint, gap model.Gap) (response Response, err error) {
	filler, ok := endpoint.Filler()
	if !ok || c.Lacks(endpoint, FillInTheMiddle) {
		return response, model.ErrNoFill
	}
	var refusal error
	response.Spent, err = c.meter(ctx, endpoint, func() int { return tokens.Estimate(fmt.Sprint(gap)) }, func(received *strings.Builder) (_ model.Usage, err error) {
		response.Text, response.Reply, err = filler.Fill(ctx, gap)
		received.WriteString(response.Text)
		refusal = err
		return response.Usage, err
	})
	if errors.Is(refusal, model.ErrNoFill) {
		c.MarkUnsupported(endpoint, FillInTheMiddle, refusal)
		return response, model.ErrNoFill
	}
	return response, err
}

// meter makes a call if the budget allows it, and records what the call used. A call that was
// stopped, or that has no reported usage, is billed too, so it is counted by an estimate.
func (c *Client) meter(ctx context.Context, endpoint provider.Endpoint, estimateInput func() int, call func(received *strings.Builder) (model.Usage, error)) (ledger.Spent, error) {
	if err := cmp.Or(ctx.Err(), c.checkBudget(endpoint)); err != nil {
		return ledger.Spent{}, err
	}
	var received strings.Builder
	usage, failure := call(&received)
	if failure != nil {
		failure = endpoint.Explain(failure)
	}
	if failure != nil && ctx.Err() == nil && received.Len() == 0 && usage.Input == 0 {
		return ledger.Spent{}, failure
	}
	spent := ledger.Spent{Usage: usage, Calls: 1}
	if usage.Input == 0 {
		spent.Input = estimateInput()
	}
	if usage.Input == 0 || failure != nil {
		spent.Output, spent.Estimated = max(usage.Output, tokens.Estimate(received.String())), 1
	}
	var priced bool
	if spent.Cost, priced = endpoint.Cost(spent.Usage); !priced {
		spent.Unpriced, spent.Assumed = 1, assumedCost(endpoint, spent.Usage)
	}
	c.spent, c.reported = c.spent.Plus(spent), c.reported.Plus(usage)
	if err := c.pool.ledger.Add(ledger.Row{Day: ledger.Day(time.Now()), Model: endpoint.Label, Workspace: c.root, Spent: spent}); err != nil {
		c.notify("ledger", fmt.Sprintf("The usage could not be recorded (%v), so other windows do not count it yet.", err))
	}
	_ = c.checkBudget(endpoint) // This only warns. The next call is the one to refuse.
	return spent, failure
}
