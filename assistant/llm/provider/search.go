package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider/preset"
)

const defaultWindow = 32768

// search holds the state of one lookup of a model name.
type search struct {
	config.Settings
	keys      *expiringCache[string]
	dir       string // the Finder's
	catalogue preset.Catalogue

	probes      map[string]probeResult // by address
	unreachable bool                   // the chosen server is not running, so the result must not be cached
	discovered  bool                   // local servers have been looked for, and running lists them
	running     []localServer
	loading     error // set if a local server is still loading its model
}

func (s *search) find(ctx context.Context, name string) (Endpoint, error) {
	e, err := s.route(ctx, name)
	if err != nil {
		return e, err
	}
	if e, err = s.authorize(ctx, e); err != nil {
		return e, err
	}
	if e, err = s.addFacts(ctx, e); err != nil {
		return e, err
	}
	if e.Label == "" || strings.HasSuffix(e.Label, "/") {
		e.Label += e.Name
	}
	return s.configure(e, s.isChatModel(ctx, name, e)), s.checkLocalOnly(e)
}

// isChatModel reports whether name means the chat model: it is the model setting, or leads to the same endpoint.
func (s *search) isChatModel(ctx context.Context, name string, e Endpoint) bool {
	if name == s.Model || s.ContextWindow == 0 {
		return name == s.Model
	}
	chat, err := s.route(ctx, s.Model)
	return err == nil && chat.BaseURL == e.BaseURL && (chat.Name == "" || chat.Name == e.Name)
}

// checkLocalOnly refuses an endpoint that local_only rules out.
func (s *search) checkLocalOnly(e Endpoint) error {
	if s.LocalOnly && !e.Local() {
		return fmt.Errorf("%w, and %s at %s does not run on this computer", ErrNotLocal, cmp.Or(e.Name, "the model"), e.BaseURL)
	}
	return nil
}

// authorize checks that the endpoint may be used, and gets its key. No request may be sent before it.
func (s *search) authorize(ctx context.Context, e Endpoint) (_ Endpoint, err error) {
	if err := s.checkLocalOnly(e); err != nil {
		return e, err
	}
	switch {
	case e.settings.Unset != "":
		err = fmt.Errorf("%s is not set: put it in the environment, or in aiserve's own .env", e.settings.Unset)
	case e.settings.KeyCommand != nil:
		e.settings.Key, err = runKeyCommand(ctx, s.keys, e.settings.KeyCommand)
	case e.settings.Key == "" && e.settings.Headers == nil && e.atProviderURL():
		err = errors.New(e.preset.Title + " needs a key: set " + e.keySource)
	}
	return e, err
}

// atProviderURL reports whether the endpoint is a hosted provider's own address.
func (e Endpoint) atProviderURL() bool { return preset.At(e.BaseURL).Hosted() }

// configure puts the user's settings over what the server and the catalogue say.
func (s *search) configure(e Endpoint, chat bool) Endpoint {
	if chat {
		e.facts.Window = cmp.Or(s.ContextWindow, e.facts.Window)
	}
	e.facts.Window = cmp.Or(e.settings.ContextWindow, e.facts.Window)
	if e.format() == preset.Ollama {
		e.facts.Window = cmp.Or(e.facts.Window, ollamaWindow)
	}
	e.Window, e.WindowKnown = e.facts.Window, e.facts.Window > 0
	if !e.WindowKnown && !e.server().Loopback() {
		e.Window = e.preset.Window
	}
	e.Unloaded = e.Unloaded && !e.WindowKnown
	e.Window = cmp.Or(e.Window, defaultWindow)
	e.MaxTokens = cmp.Or(e.settings.MaxTokens, s.MaxTokens)
	e.ownTemperature = e.settings.Temperature != nil
	e.settings.Temperature, e.settings.Effort = cmp.Or(e.settings.Temperature, s.Temperature), cmp.Or(e.settings.Effort, s.Effort)
	if e.settings.Price != nil {
		e.facts.Price, e.facts.Tiers = e.settings.Price, nil
	}
	if e.settings.Images != nil {
		e.facts.NoImages = !*e.settings.Images
	}
	return e
}
