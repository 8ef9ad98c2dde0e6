package assistant

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"time"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
)

// line is the one way to a model, for answers, summaries and completions alike. It keeps to the
// budget, and records what each call has used. All that it is given has been masked.
type line struct {
	assistant *Assistant
	settings  config.Settings
	root      string
	notice    func(topic, text string) // the same topic is not worth repeating

	spent    ledger.Spent
	reported model.Usage // the part of that which is no estimate
}

func (l *line) find(ctx context.Context, name string) (provider.Endpoint, error) {
	endpoint, err := l.assistant.finder.Find(ctx, l.settings, name)
	l.assistant.rememberKeys(endpoint.Secrets())
	return endpoint, err
}

// stream gets a reply, and waits out a refusal that will pass.
func (l *line) stream(ctx context.Context, endpoint provider.Endpoint, request model.Request, receive func(model.Delta)) (reply model.Reply, spent ledger.Spent, err error) {
	retrying := model.Retrying{Model: endpoint.Model(), Announce: func(cause error, wait time.Duration) {
		l.notice(rand.Text(), fmt.Sprintf("Trying again in %v: %v", wait.Round(time.Second), cause))
	}}
	spent, err = l.pay(ctx, endpoint, func() int { return prompt.RequestTokens(request) }, func(got io.StringWriter) (model.Usage, error) {
		reply, err = retrying.Stream(ctx, request, func(delta model.Delta) {
			_, _ = got.WriteString(delta.Reasoning + delta.Text)
			receive(delta)
		})
		for _, call := range reply.Calls {
			_, _ = got.WriteString(call.Arguments)
		}
		return reply.Usage, err
	})
	return reply, spent, err
}

// pay makes a call if the budget allows it. A call that was stopped, or whose server reports no
// usage, is billed all the same, so it is counted by an estimate of what was sent and got.
func (l *line) pay(ctx context.Context, endpoint provider.Endpoint, sent func() int, call func(got io.StringWriter) (model.Usage, error)) (ledger.Spent, error) {
	if err := cmp.Or(ctx.Err(), l.checkBudget(endpoint)); err != nil {
		return ledger.Spent{}, err
	}
	var got strings.Builder
	usage, failure := call(&got)
	if failure != nil {
		failure = endpoint.Explain(failure)
	}
	if failure != nil && ctx.Err() == nil && got.Len() == 0 && usage.Input == 0 {
		return ledger.Spent{}, failure
	}
	spent := ledger.Spent{Usage: usage, Calls: 1}
	if usage.Input == 0 || failure != nil {
		spent.Input, spent.Output, spent.Estimated = cmp.Or(usage.Input, sent()), max(usage.Output, tokens.Estimate(got.String())), 1
	}
	var priced bool
	if spent.Cost, priced = endpoint.Cost(spent.Usage); !priced {
		spent.Unpriced = 1
	}
	l.spent, l.reported = l.spent.Plus(spent), l.reported.Plus(usage)
	if err := l.assistant.ledger.Add(ledger.Row{Day: ledger.Day(time.Now()), Model: endpoint.Label, Workspace: l.root, Spent: spent}); err != nil {
		l.notice("ledger", fmt.Sprintf("The usage could not be recorded (%v), so other windows do not count it yet.", err))
	}
	_ = l.checkBudget(endpoint) // for its warning; the next call is the one to refuse
	return spent, failure
}
