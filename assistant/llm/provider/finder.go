// Package provider decides which model answers, and learns what its server allows.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"aiserve/assistant/config"
)

const (
	probeLifetime  = 5 * time.Minute
	shrinkLifetime = time.Hour // a local server may be started again with more room
)

// ErrNoModel is the first run's message when nothing can answer.
var ErrNoModel = errors.New(`no model is set up. Do one of these:
- Run one locally: install Ollama and run "ollama pull qwen2.5-coder", or start llama.cpp or LM Studio.
- Set a provider's key, such as OPENAI_API_KEY or ANTHROPIC_API_KEY, or AISERVE_BASE_URL and AISERVE_MODEL for any OpenAI-compatible server`)

// ErrNotLocal is wrapped by the refusal of a model that local_only rules out.
var ErrNotLocal = errors.New("local_only is on")

// Finder remembers what servers and key commands said, so that only a first turn waits for
// them. Its zero value is ready.
type Finder struct {
	// Dir keeps the refreshed catalogue and the lists of hosted providers. Without it, those are never asked for their lists.
	Dir string

	endpoints     expiringCache[Endpoint]
	keys          expiringCache[string]
	shrunkWindows expiringCache[int]
	habits        sync.Map // *habits by endpoint ID
	inFlight      sync.Map // for each search in progress, a channel that is closed when it ends
}

// Find returns the model with a name: that of a [models.NAME] table, PRESET/MODEL, or a model of
// the default server. The name "" is the chat model.
func (f *Finder) Find(ctx context.Context, settings config.Settings, name string) (Endpoint, error) {
	name = cmp.Or(name, settings.Model)
	key, _ := json.Marshal([]any{ // plain data always encodes
		name, settings.BaseURL, settings.Model, settings.APIKey, settings.Credentials, settings.Models, settings.LocalServers,
		settings.LocalOnly, settings.Fallback, settings.ContextWindow, settings.MaxTokens, settings.Temperature, settings.Effort,
	})
	endpoint, ok := f.endpoints.get(string(key), probeLifetime)
	if !ok {
		defer f.waitForSearch(ctx, string(key))()
		endpoint, ok = f.endpoints.get(string(key), probeLifetime)
	}
	if !ok {
		var err error
		s := f.newSearch(settings)
		endpoint, err = s.find(ctx, name)
		if err != nil || ctx.Err() != nil {
			endpoint.Label = cmp.Or(name, endpoint.Label) // the label may be incomplete after a failure
			return endpoint, cmp.Or(ctx.Err(), err)
		}
		endpoint = f.withHabits(endpoint)
		if !s.unreachable && !endpoint.Unloaded {
			f.endpoints.put(string(key), endpoint)
		}
	}
	if window, ok := f.shrunkWindows.get(endpoint.ID(), shrinkLifetime); ok {
		endpoint.Window = min(endpoint.Window, window)
	}
	return endpoint, nil
}

func (f *Finder) newSearch(settings config.Settings) *search {
	return &search{Settings: settings, keys: &f.keys, dir: f.Dir, catalogue: f.Catalogue()}
}

// withHabits gives an endpoint what earlier calls and searches have shown of its model.
func (f *Finder) withHabits(e Endpoint) Endpoint {
	stored, _ := f.habits.LoadOrStore(e.ID(), &habits{unopenedThinking: storedFlag{path: f.notePath("unopened", e.ID())}})
	e.habits = stored.(*habits)
	if e.Unloaded {
		e.Window = cmp.Or(int(e.habits.window.Load()), lmStudioWindow)
	} else {
		e.habits.window.Store(int64(e.Window))
	}
	return e
}

// waitForSearch waits if another call is already searching for key, so that turns which start together
// probe a server only once. The caller must call done when its own search has ended.
func (f *Finder) waitForSearch(ctx context.Context, key string) (done func()) {
	own := make(chan struct{})
	first, waits := f.inFlight.LoadOrStore(key, own)
	if !waits {
		return func() {
			f.inFlight.Delete(key)
			close(own)
		}
	}
	select {
	case <-first.(chan struct{}):
	case <-ctx.Done():
	}
	return func() {}
}

// Shrink remembers that a model's window has proved smaller than was thought.
func (f *Finder) Shrink(e Endpoint) { f.shrunkWindows.put(e.ID(), e.Window) }

// Forget makes the next Find ask again, as it should after a failure.
func (f *Finder) Forget() {
	f.endpoints.Clear()
	f.keys.Clear()
	if f.Dir != "" {
		_ = os.RemoveAll(filepath.Join(f.Dir, listingsDir)) // What stays expires within a day.
	}
}

// expiringCache is a cache whose entries expire.
type expiringCache[T any] struct{ sync.Map }

type cacheEntry[T any] struct {
	value T
	at    time.Time
}

func (m *expiringCache[T]) put(key string, value T) { m.Store(key, cacheEntry[T]{value, time.Now()}) }

func (m *expiringCache[T]) get(key string, lifetime time.Duration) (T, bool) {
	stored, _ := m.Load(key)
	last, ok := stored.(cacheEntry[T])
	return last.value, ok && time.Since(last.at) < lifetime
}
