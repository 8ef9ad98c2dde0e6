package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

const probeTimeout = 2 * time.Second

// Offer is a model that a server lists.
type Offer struct {
	Name  string
	facts preset.Facts
	owner string
}

// Models lists the chat models that the server offers.
func (e Endpoint) Models(ctx context.Context) (offers []Offer, err error) {
	listing, err := e.ask(ctx, e.BaseURL+"/models", nil)
	if err != nil {
		return nil, err
	}
	if !listing.Get("data").Exists() {
		return nil, &model.ServerError{Status: http.StatusOK, Message: "its answer to /models is not a list of models"}
	}
	for _, item := range listing.Get("data").Array() {
		offer := Offer{Name: item.Get("id").Str, owner: item.Get("owned_by").Str}
		for _, field := range []string{"max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens"} {
			offer.facts.Window = cmp.Or(offer.facts.Window, max(int(item.Get(field).Int()), 0))
		}
		if offer.Name != "" && !strings.Contains(strings.ToLower(offer.Name), "embed") {
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

// Offered reports whether the endpoint's model is among offers.
func (e Endpoint) Offered(offers []Offer) bool {
	_, ok := offered(offers, e.Name)
	return ok
}

// offered finds a model. Ollama lists "name" as "name:latest", and Gemini as "models/name".
func offered(offers []Offer, name string) (Offer, bool) {
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Name == name || o.Name == name+":latest" || o.Name == "models/"+name })
	if i < 0 {
		return Offer{}, false
	}
	return offers[i], true
}

// survey is what a server says of itself.
type survey struct {
	offers []Offer
	err    error         // of the listing
	engine preset.Preset // its kind, if it runs models itself
	page   gjson.Result  // by which that was told
}

// survey lists the server's models, and then asks for the page that each kind of server alone has.
// It goes by what a page holds, since LM Studio answers 200 to anything.
func (e Endpoint) survey(ctx context.Context, guessing bool) (seen survey) {
	patience := probeTimeout
	if guessing {
		patience = discoveryTimeout
	}
	quick, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	seen.offers, seen.err = e.Models(quick)
	if _, refused := errors.AsType[*model.ServerError](seen.err); seen.err != nil && (guessing || !refused) || e.preset.Hosted() {
		return seen
	}
	if len(seen.offers) > 0 && seen.offers[0].owner == preset.VLLM {
		seen.engine = preset.Named(preset.VLLM)
	}
	if len(seen.offers) > 0 && seen.offers[0].facts.Window > 0 { // none of the others lists windows
		return seen
	}
	for _, sign := range []struct{ engine, path, field string }{
		{preset.LlamaCpp, "/props", "default_generation_settings"},
		{preset.LMStudio, "/api/v1/models", "models.0.key"},
		{preset.OllamaApp, "/api/ps", "models"},
	} {
		if page, _ := e.ask(ctx, e.server().Root()+sign.path, nil); page.Get(sign.field).Exists() {
			seen.engine, seen.page = preset.Named(sign.engine), page
			break
		}
	}
	return seen
}

// survey asks a server once in a search. A hosted provider is not asked: the catalogue speaks for it.
func (s *search) survey(ctx context.Context, e Endpoint) survey {
	seen, ok := s.surveys[e.BaseURL]
	if !ok && !e.atHome() {
		seen = e.survey(ctx, false)
		s.remember(e.BaseURL, seen)
	}
	return seen
}

func (s *search) remember(address string, seen survey) {
	if s.surveys == nil {
		s.surveys = map[string]survey{}
	}
	s.surveys[address] = seen
}

// learn settles the endpoint's model, and what is known of it.
func (s *search) learn(ctx context.Context, e Endpoint) (Endpoint, error) {
	e.BaseURL = cmp.Or(preset.At(e.BaseURL).BaseURL, e.BaseURL) // with the /v1 that some leave out
	seen := s.survey(ctx, e)
	if s.down = model.FailedAt(seen.err, "dial"); e.preset.Name == "" {
		e.preset = seen.engine
	}
	if e.Name = cmp.Or(e.Name, e.preset.Model); e.Name == "" {
		if seen.err != nil {
			return e, e.Explain(seen.err)
		}
		if e.Name = preferred(seen.offers); e.Name == "" || e.preset.Hosted() || len(seen.offers) > 1 && !e.server().Loopback() {
			return e, fmt.Errorf("no model is chosen: set model in the config file, or AISERVE_MODEL. %s", e.Describe(seen.offers))
		}
	}
	if e.preset.Hosted() {
		if e.facts = e.preset.Facts(e.Name); e.server().Loopback() {
			e.facts.Window = 0
		}
	}
	offer, _ := offered(seen.offers, e.Name)
	e.facts.Window = cmp.Or(offer.facts.Window, e.facts.Window)
	// What counts is the window that a model was loaded with, not the one that it was trained for.
	switch seen.engine.Name {
	case preset.LlamaCpp:
		e.facts.Window = int(seen.page.Get("default_generation_settings.n_ctx").Int())
		e.facts.NoImages = seen.page.Get("modalities.vision").Type == gjson.False
		can := seen.page.Get("chat_template_caps")
		e.callsAsText = can.Get("supports_tools").Bool() && can.Get("supports_tool_calls").Type == gjson.False
	case preset.LMStudio:
		item := itemWith(seen.page.Get("models"), "key", e.Name)
		e.facts.Window = int(item.Get("loaded_instances.0.config.context_length").Int())
		e.facts.NoImages = item.Get("capabilities.vision").Type == gjson.False
	case preset.OllamaApp:
		return e.withOllama(ctx, int(itemWith(seen.page.Get("models"), "name", cmp.Or(offer.Name, e.Name)).Get("context_length").Int()))
	}
	return e, nil
}

func itemWith(items gjson.Result, field, value string) gjson.Result {
	for _, item := range items.Array() {
		if item.Get(field).Str == value {
			return item
		}
	}
	return gjson.Result{}
}

func (e Endpoint) ask(ctx context.Context, address string, fields map[string]any) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return e.server().Fetch(ctx, address, fields)
}
