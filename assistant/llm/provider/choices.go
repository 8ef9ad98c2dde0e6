package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider/preset"
)

// Choice is a model that the user can pick.
type Choice struct {
	Name   string // the name to pass to Find
	Detail string
}

const (
	maxChoicesPerServer   = 30
	maxChoicesPerProvider = 8 // the newest; any other can be typed
)

// Choices lists the named models, those at base_url, those of providers whose key is set, and
// those of servers on this computer. It runs no key command.
func (f *Finder) Choices(ctx context.Context, settings config.Settings) (choices []Choice) {
	s := f.newSearch(settings)
	add := func(e Endpoint, name, detail string) {
		if s.checkLocalOnly(e) == nil && !slices.ContainsFunc(choices, func(c Choice) bool { return c.Name == name }) {
			choices = append(choices, Choice{name, detail})
		}
	}
	addAll := func(e Endpoint, names []string, limit int) {
		for _, e.Name = range names[:min(len(names), limit)] {
			if e.Name != "" {
				add(e, e.Label+e.Name, e.location())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Models)) {
		if e, err := s.route(ctx, name); err == nil {
			add(e, name, strings.TrimPrefix(e.Name+", "+e.location(), ", "))
		}
	}
	if s.BaseURL != "" {
		var names []string
		if e, err := s.authorize(ctx, s.serverAt(s.BaseURL)); err == nil {
			e.BaseURL = cmp.Or(preset.At(e.BaseURL).BaseURL, e.BaseURL)
			names = s.modelsOf(ctx, e)
		}
		if chat, err := s.route(ctx, s.Model); err == nil && chat.Label == "" {
			names = append([]string{chat.Name}, names...)
		}
		addAll(s.serverAt(s.BaseURL), names, maxChoicesPerServer)
	}
	var providers []Endpoint
	for _, provider := range s.keyedProviders() {
		if e, err := s.byPrefix(ctx, provider, ""); err == nil && s.checkLocalOnly(e) == nil {
			providers = append(providers, e)
		}
	}
	for i, names := range s.modelsOfEach(ctx, providers) {
		addAll(providers[i], names, maxChoicesPerProvider)
	}
	for _, server := range s.localServers(ctx) {
		// With base_url set, a bare name would go there.
		if server.BaseURL != s.BaseURL && (server.Label != "" || s.BaseURL == "") {
			addAll(server.Endpoint, namesOf(server.offers), maxChoicesPerServer)
		}
	}
	return choices
}

// modelsOfEach asks the hosted providers side by side.
func (s *search) modelsOfEach(ctx context.Context, providers []Endpoint) [][]string {
	names := make([][]string, len(providers))
	var all sync.WaitGroup
	for i, e := range providers {
		if e.preset.Hosted() {
			all.Go(func() { names[i] = s.modelsOf(ctx, e) })
		} else {
			names[i] = s.modelsOf(ctx, e)
		}
	}
	all.Wait()
	return names
}

func (s *search) modelsOf(ctx context.Context, e Endpoint) []string {
	mayAsk := e.settings.Unset == "" && (e.settings.KeyCommand == nil || e.settings.Key != "") // A key command is never run just to list models.
	switch {
	case e.preset.Name == preset.Azure: // It lists models, but takes the names of deployments.
		return nil
	case e.preset.Hosted() && mayAsk:
		return s.hostedModels(e.preset, s.listing(ctx, e))
	case e.preset.Hosted():
		return s.hostedModels(e.preset, nil)
	case mayAsk:
		return namesOf(s.probeOnce(ctx, e).offers)
	}
	return nil
}

func namesOf(offers []Offer) (names []string) {
	for _, offer := range offers {
		names = append(names, offer.Name)
	}
	return names
}

// location says where the model runs.
func (e Endpoint) location() string {
	switch {
	case e.atProviderURL():
		return preset.At(e.BaseURL).Title
	case e.preset.Name == "":
		return e.BaseURL
	}
	return e.preset.Title + " at " + e.BaseURL
}
