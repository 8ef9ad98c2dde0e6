package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aiserve/assistant/llm/provider"
)

// FallbackChain is the models that may take a call: the one that was asked for, then the fallbacks.
type FallbackChain struct {
	client    *Client
	remaining []string
	tried     []string // the IDs of endpoints
	current   string   // the latest model's name, as the user knows it
	failures  []error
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
	}
	for len(f.remaining) > 0 && ctx.Err() == nil {
		endpoint, err := f.client.Find(ctx, f.remaining[0])
		f.current, f.remaining = cmp.Or(endpoint.Label, f.remaining[0]), f.remaining[1:]
		if err != nil {
			f.recordFailure(err)
			continue
		}
		if slices.Contains(f.tried, endpoint.ID()) {
			continue
		}
		f.tried = append(f.tried, endpoint.ID())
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
