package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
)

// FallbackChain is the models that may take a call: the one that was asked for, then the fallbacks.
type FallbackChain struct {
	client    *Client
	remaining []string
	tried     []string // the IDs of endpoints
	current   string   // the latest model's name, as the user knows it
	failures  []error

	defaultOf *string // the name that has led to the latest model, if aiserve has chosen that model
}

// FallbackChain starts a chain at the model with this name.
func (c *Client) FallbackChain(name string) *FallbackChain {
	return &FallbackChain{client: c, remaining: slices.Concat([]string{name}, c.settings().Fallback)}
}

// Next returns the first model if failure is nil. Otherwise it returns the model that follows,
// and tells the user. When no model is left, the error holds every failure.
func (f *FallbackChain) Next(ctx context.Context, failure error) (provider.Endpoint, error) {
	if failure != nil {
		f.client.pool.finder.Forget()
		f.recordFailure(failure)
		if refusal, ok := errors.AsType[*model.ServerError](failure); ok && f.defaultOf != nil && (refusal.MissingModel() || refusal.NoRoute()) {
			f.remaining = slices.Insert(f.remaining, 0, *f.defaultOf) // The server's new list may give another default.
		}
	}
	for len(f.remaining) > 0 && ctx.Err() == nil {
		name := f.remaining[0]
		endpoint, err := f.client.Find(ctx, name)
		f.current, f.remaining, f.defaultOf = cmp.Or(endpoint.Label, name), f.remaining[1:], nil
		if err != nil {
			f.recordFailure(err)
			continue
		}
		if slices.Contains(f.tried, endpoint.ID()) {
			continue
		}
		f.tried = append(f.tried, endpoint.ID())
		if endpoint.IsDefault {
			f.defaultOf = &name
		}
		if former := f.client.pool.finder.FormerDefault(endpoint); former != "" {
			f.client.notify("", fmt.Sprintf("The default model is now %s, and no longer %s. The model setting chooses one for good.", endpoint.Name, former))
		}
		if f.FellBack() {
			f.client.notify("", fmt.Sprintf("Falling back to %s, because %v", endpoint.Label, f.failures[len(f.failures)-1]))
		}
		return endpoint, nil
	}
	return provider.Endpoint{}, cmp.Or(errors.Join(f.failures...), ctx.Err())
}

// FellBack reports whether the first model has failed.
func (f *FallbackChain) FellBack() bool { return len(f.failures) > 0 }

func (f *FallbackChain) recordFailure(err error) {
	if f.FellBack() {
		err = fmt.Errorf("the fallback %s failed: %w", f.current, err)
	}
	f.failures = append(f.failures, err)
}
