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
	Name    string
	facts   preset.Facts
	owner   string
	created time.Time
}

// Models lists the chat models that the server offers.
func (e Endpoint) Models(ctx context.Context) (offers []Offer, err error) {
	address := e.BaseURL + "/models"
	if e.preset.Format == preset.Messages {
		address += "?limit=1000" // Anthropic lists 20 by default.
	}
	listing, err := e.fetch(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	if !listing.Get("data").Exists() {
		return nil, &model.ServerError{Status: http.StatusOK, Message: "its answer to /models is not a list of models"}
	}
	for _, item := range listing.Get("data").Array() {
		offer := Offer{Name: item.Get("id").Str, owner: item.Get("owned_by").Str, created: time.Unix(item.Get("created").Int(), 0)}
		if created := item.Get("created_at"); created.Exists() { // Anthropic
			offer.created = created.Time()
		}
		offer.facts.Retired = item.Get("shutdown_date").Str
		for _, field := range []string{"max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens"} {
			offer.facts.Window = cmp.Or(offer.facts.Window, max(int(item.Get(field).Int()), 0))
		}
		if offer.Name != "" && !offer.facts.IsRetired() && !strings.Contains(strings.ToLower(offer.Name), "embed") {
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

// offered finds a model. Ollama lists "name" as "name:latest", Gemini as "models/name", and Anthropic with a date.
func offered(offers []Offer, name string) (Offer, bool) {
	i := slices.IndexFunc(offers, func(o Offer) bool {
		return o.Name == name || o.Name == name+":latest" || o.Name == "models/"+name || strings.HasPrefix(name, "claude") && preset.Undated(o.Name) == name
	})
	if i < 0 {
		return Offer{}, false
	}
	return offers[i], true
}

// probeResult is what a server reports about itself.
type probeResult struct {
	offers []Offer
	err    error         // from listing the models
	engine preset.Preset // the kind of server, if it runs models itself
	page   gjson.Result  // the response that identified the engine
}

// probe lists the server's models, and then identifies the engine by a page that only it has. It
// checks each page's content, since LM Studio answers 200 to anything. When discovering, there may be
// no server at the address, so it gives up sooner.
func (e Endpoint) probe(ctx context.Context, discovering bool) (seen probeResult) {
	timeout := probeTimeout
	if discovering {
		timeout = discoveryTimeout
	}
	quick, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	seen.offers, seen.err = e.Models(quick)
	if _, refused := errors.AsType[*model.ServerError](seen.err); seen.err != nil && (discovering || !refused) || e.preset.Hosted() {
		return seen
	}
	if len(seen.offers) > 0 && seen.offers[0].owner == preset.VLLM {
		seen.engine = preset.Named(preset.VLLM)
	}
	if len(seen.offers) > 0 && seen.offers[0].facts.Window > 0 { // none of the engines below lists windows
		return seen
	}
	for _, marker := range []struct{ engine, path, field string }{
		{preset.LlamaCpp, "/props", "default_generation_settings"},
		{preset.LMStudio, "/api/v1/models", "models.0.key"},
		{preset.OllamaApp, "/api/ps", "models"},
	} {
		if page, _ := e.fetch(ctx, e.server().Root()+marker.path, nil); page.Get(marker.field).Exists() {
			seen.engine, seen.page = preset.Named(marker.engine), page
			break
		}
	}
	return seen
}

// probeOnce probes a server at most once in a search. A hosted provider is not probed, since the catalogue describes it.
func (s *search) probeOnce(ctx context.Context, e Endpoint) probeResult {
	seen, ok := s.probes[e.BaseURL]
	if !ok && !e.atProviderURL() {
		seen = e.probe(ctx, false)
		s.cacheProbe(e.BaseURL, seen)
	}
	return seen
}

func (s *search) cacheProbe(address string, seen probeResult) {
	if s.probes == nil {
		s.probes = map[string]probeResult{}
	}
	s.probes[address] = seen
}

// addFacts chooses the endpoint's model if none is named, and fills in its facts from the server and the catalogue.
func (s *search) addFacts(ctx context.Context, e Endpoint) (Endpoint, error) {
	e.BaseURL = cmp.Or(preset.At(e.BaseURL).BaseURL, e.BaseURL) // with the /v1 that some leave out
	seen := s.probeOnce(ctx, e)
	s.unreachable = model.FailedAt(seen.err, "dial")
	if e.preset.Name == "" {
		e.preset = seen.engine
	}
	e.IsDefault = e.Name == ""
	if e.Name == "" && len(e.preset.Defaults) > 0 {
		e.Name = s.modelsOf(ctx, e)[0]
	}
	if e.Name == "" {
		if seen.err != nil {
			return e, e.Explain(seen.err)
		}
		e.Name = preferred(seen.offers)
		if e.Name == "" || e.preset.Hosted() || len(seen.offers) > 1 && !e.server().Loopback() {
			return e, fmt.Errorf("no model is chosen: set model in the config file, or AISERVE_MODEL. %s", e.Describe(seen.offers))
		}
	}
	if e.preset.Hosted() {
		e.facts = s.catalogue.Facts(e.preset, e.Name)
		if e.server().Loopback() {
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
		capabilities := seen.page.Get("chat_template_caps")
		e.CallsAsText = capabilities.Get("supports_tools").Bool() && capabilities.Get("supports_tool_calls").Type == gjson.False
	case preset.LMStudio:
		return e.withLMStudio(seen.page.Get("models")), nil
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

func (e Endpoint) fetch(ctx context.Context, address string, fields map[string]any) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return e.server().Fetch(ctx, address, fields)
}
