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

// search turns one name into an endpoint.
type search struct {
	config.Settings
	keys *memory[string]

	surveys map[string]survey // by address
	down    bool              // the chosen server is not running, so nothing was learnt
	looked  bool              // for servers on this computer
	running []localServer
	loading error // of one that cannot answer yet
}

func (s *search) find(ctx context.Context, name string) (Endpoint, error) {
	e, err := s.route(ctx, name)
	if err != nil {
		return e, err
	}
	if e, err = s.open(ctx, e); err != nil {
		return e, err
	}
	if e, err = s.learn(ctx, e); err != nil {
		return e, err
	}
	if e.Label == "" || strings.HasSuffix(e.Label, "/") {
		e.Label += e.Name
	}
	return s.configure(e, s.isChatModel(ctx, name, e)), s.allow(e)
}

// isChatModel reports whether name is the one that the model setting has, or the label of what was chosen in its stead.
func (s *search) isChatModel(ctx context.Context, name string, e Endpoint) bool {
	if name == s.Model || s.ContextWindow == 0 {
		return name == s.Model
	}
	chat, err := s.route(ctx, s.Model)
	return err == nil && chat.BaseURL == e.BaseURL && (chat.Name == "" || chat.Name == e.Name)
}

func (s *search) allow(e Endpoint) error {
	if s.LocalOnly && !e.Local() {
		return fmt.Errorf("%w, and %s at %s does not run on this computer", ErrNotLocal, cmp.Or(e.Name, "the model"), e.BaseURL)
	}
	return nil
}

// open makes the endpoint ready for requests. None is made, and no key command is run, before it.
func (s *search) open(ctx context.Context, e Endpoint) (_ Endpoint, err error) {
	switch err = s.allow(e); {
	case err != nil:
	case e.named.Unset != "":
		err = fmt.Errorf("%s is not set: put it in the environment, or in aiserve's own .env", e.named.Unset)
	case e.named.KeyCommand != nil:
		e.named.Key, err = runKeyCommand(ctx, s.keys, e.named.KeyCommand)
	case e.named.Key == "" && e.named.Headers == nil && e.atHome():
		err = errors.New(e.preset.Title + " needs a key: set " + e.keySource)
	}
	return e, err
}

// atHome reports whether the endpoint is a hosted provider's own address.
func (e Endpoint) atHome() bool { return preset.At(e.BaseURL).Hosted() }

// configure puts the user's settings over what the server and the catalogue say.
func (s *search) configure(e Endpoint, chat bool) Endpoint {
	if chat {
		e.facts.Window = cmp.Or(s.ContextWindow, e.facts.Window)
	}
	e.facts.Window = cmp.Or(e.named.ContextWindow, e.facts.Window)
	if e.format() == preset.Ollama {
		e.facts.Window = cmp.Or(e.facts.Window, ollamaWindow)
	}
	if e.Window, e.WindowKnown = e.facts.Window, e.facts.Window > 0; !e.WindowKnown && !e.server().Loopback() {
		e.Window = e.preset.Window
	}
	e.Window = cmp.Or(e.Window, defaultWindow)
	e.MaxTokens = cmp.Or(e.named.MaxTokens, s.MaxTokens)
	e.named.Temperature, e.named.Effort = cmp.Or(e.named.Temperature, s.Temperature), cmp.Or(e.named.Effort, s.Effort)
	if e.named.Price != nil {
		e.facts.Price, e.facts.Tiers = e.named.Price, nil
	}
	if e.named.Images != nil {
		e.facts.NoImages = !*e.named.Images
	}
	return e
}
