package assistant

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"aiserve/assistant/llm/provider"
)

// roster is the models that may take a call: the one that was asked for, then the fallbacks.
type roster struct {
	line     *line
	names    []string
	tried    []string // by id
	current  string   // the latest, as the user knows it
	failures []error
}

func (l *line) roster(name string) *roster {
	return &roster{line: l, names: slices.Concat([]string{name}, l.settings.Fallback)}
}

// next returns the first model, or after a failure the one that follows, and says so. When none
// is left, the error holds every failure.
func (r *roster) next(ctx context.Context, failure error) (provider.Endpoint, error) {
	if failure != nil {
		r.line.assistant.finder.Forget()
		r.fail(failure)
	}
	for len(r.names) > 0 && ctx.Err() == nil {
		endpoint, err := r.line.find(ctx, r.names[0])
		if r.current, r.names = cmp.Or(endpoint.Label, r.names[0]), r.names[1:]; err != nil {
			r.fail(err)
		} else if !slices.Contains(r.tried, endpoint.ID()) {
			if r.tried = append(r.tried, endpoint.ID()); r.fellBack() {
				r.line.notice(rand.Text(), fmt.Sprintf("Falling back to %s, because %v", endpoint.Label, r.failures[len(r.failures)-1]))
			}
			return endpoint, nil
		}
	}
	return provider.Endpoint{}, cmp.Or(errors.Join(r.failures...), ctx.Err())
}

func (r *roster) fail(err error) {
	if r.fellBack() {
		err = fmt.Errorf("the fallback %s failed: %w", r.current, err)
	}
	r.failures = append(r.failures, err)
}

func (r *roster) fellBack() bool { return len(r.failures) > 0 }
