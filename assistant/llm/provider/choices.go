package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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
// those of servers on this computer. It runs no key command, and asks no hosted provider.
func (f *Finder) Choices(ctx context.Context, settings config.Settings) (choices []Choice) {
	s := &search{Settings: settings, keys: &f.keys}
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
			add(e, name, strings.TrimPrefix(cmp.Or(e.Name, e.preset.Model)+", "+e.location(), ", "))
		}
	}
	if s.BaseURL != "" {
		names := s.modelsAt(ctx, s.BaseURL)
		if chat, err := s.route(ctx, s.Model); err == nil && chat.Label == "" {
			names = append([]string{chat.Name}, names...)
		}
		addAll(s.serverAt(s.BaseURL), names, maxChoicesPerServer)
	}
	for _, provider := range s.keyedProviders() {
		if e, err := s.byPrefix(ctx, provider, ""); err == nil && s.checkLocalOnly(e) == nil {
			addAll(e, s.modelsOf(ctx, e), maxChoicesPerProvider)
		}
	}
	for _, server := range s.localServers(ctx) {
		// With base_url set, a bare name would go there.
		if server.BaseURL != s.BaseURL && (server.Label != "" || s.BaseURL == "") {
			addAll(server.Endpoint, namesOf(server.offers), maxChoicesPerServer)
		}
	}
	return choices
}

func (s *search) modelsOf(ctx context.Context, e Endpoint) []string {
	if e.preset.Hosted() {
		return append([]string{e.preset.Model}, e.preset.Models()...)
	}
	if e.settings.KeyCommand != nil { // a key command is never run just to list models
		return nil
	}
	return namesOf(s.probeOnce(ctx, e).offers)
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
