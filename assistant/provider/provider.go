// Package provider decides which model answers, and learns what its server allows.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/model"
	"aiserve/assistant/model/openai"
)

// Endpoint is a model and the way to it.
type Endpoint struct {
	BaseURL, Name string
	Key           string
	KeyVariable   string // where the key came from, or would
	Window        int
	WindowKnown   bool
}

const (
	silenceLimit   = 5 * time.Minute // a local model may be loading, or reading a long prompt
	probeLifetime  = 5 * time.Minute
	shrinkLifetime = time.Hour // a local server may be started again with more room
	defaultWindow  = 32768
)

// hosted describes the providers whose servers report neither a window nor a default model.
var hosted = map[string]Endpoint{
	config.OpenAIURL:    {Name: "gpt-5.4-mini", Window: 128000},
	config.AnthropicURL: {Name: "claude-sonnet-5-5", Window: 200000},
}

// ErrNoModel is the first run's message when nothing can answer.
var ErrNoModel = errors.New(`no model is set up. Do one of these:
- Run one locally: install Ollama and run "ollama pull qwen2.5-coder", or start llama.cpp or LM Studio.
- Set OPENAI_API_KEY or ANTHROPIC_API_KEY, or AISERVE_BASE_URL and AISERVE_MODEL for any OpenAI-compatible server`)

// Finder remembers what servers said, so that only a first turn waits for it. Its zero value is ready.
type Finder struct{ found, shrunk sync.Map }

type finding struct {
	Endpoint
	at time.Time
}

// Find picks the configured server, else a provider whose key is set, else a server on this computer.
func (f *Finder) Find(ctx context.Context, settings config.Settings) (Endpoint, error) {
	key := fmt.Sprint(settings.BaseURL, "\x00", settings.Model, "\x00", settings.APIKey, settings.Credentials, settings.LocalServers)
	cached, _ := f.found.Load(key)
	last, _ := cached.(finding)
	if time.Since(last.at) > probeLifetime {
		endpoint, err := find(ctx, settings)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return endpoint, err
		}
		last = finding{endpoint, time.Now()}
		f.found.Store(key, last)
	}
	if settings.ContextWindow > 0 {
		last.Window, last.WindowKnown = settings.ContextWindow, true
	}
	if window, ok := f.shrunk.Load([2]string{last.BaseURL, last.Name}); ok && time.Since(window.(finding).at) < shrinkLifetime {
		last.Window = min(last.Window, window.(finding).Window)
	}
	return last.Endpoint, nil
}

// Shrink remembers that a model's window has proved smaller than was thought.
func (f *Finder) Shrink(e Endpoint) {
	f.shrunk.Store([2]string{e.BaseURL, e.Name}, finding{e, time.Now()})
}

// Forget makes the next Find ask again, as it should after a failure.
func (f *Finder) Forget() { f.found.Clear() }

func find(ctx context.Context, settings config.Settings) (Endpoint, error) {
	endpoint, configured := configured(settings)
	if !configured {
		return discover(ctx, settings)
	}
	if known, ok := hosted[endpoint.BaseURL]; ok {
		endpoint.Name, endpoint.Window = cmp.Or(endpoint.Name, known.Name), known.Window
		return endpoint, nil
	}
	models, err := endpoint.Models(ctx)
	if endpoint.Name == "" {
		if err != nil {
			return endpoint, endpoint.Explain(err)
		}
		if len(models) == 0 || len(models) > 1 && !endpoint.local() {
			return endpoint, fmt.Errorf("no model is chosen: set model in the config file, or AISERVE_MODEL. %s", endpoint.Describe(models))
		}
		endpoint.Name = preferred(models)
	}
	if _, refused := errors.AsType[*model.ServerError](err); err != nil && !refused {
		endpoint.Window = defaultWindow // the call itself will say what is wrong
		return endpoint, nil
	}
	return endpoint.withWindow(ctx, models), nil
}

// configured pairs the chosen server with the one key that belongs to it.
func configured(settings config.Settings) (Endpoint, bool) {
	endpoint := Endpoint{BaseURL: settings.BaseURL, Name: settings.Model, KeyVariable: "AISERVE_API_KEY"}
	if endpoint.BaseURL != "" && settings.APIKey != "" {
		endpoint.Key = settings.APIKey
		return endpoint, true
	}
	chosen := endpoint
	for _, credential := range settings.Credentials {
		suits := strings.HasPrefix(settings.Model, "claude") == (credential.Variable == "ANTHROPIC_API_KEY")
		if credential.BaseURL == endpoint.BaseURL || endpoint.BaseURL == "" && (chosen.Key == "" || suits) {
			chosen.BaseURL, chosen.Key, chosen.KeyVariable = credential.BaseURL, credential.Key, credential.Variable
			if suits || endpoint.BaseURL != "" {
				break
			}
		}
	}
	return chosen, chosen.BaseURL != ""
}

// Model returns the client for the endpoint.
func (e Endpoint) Model() model.Model {
	return openai.Chat{BaseURL: e.BaseURL, Key: e.Key, Model: e.Name, Silence: silenceLimit, CompletionTokens: e.BaseURL == config.OpenAIURL}
}
