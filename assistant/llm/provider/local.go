package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/llm/model"
)

const discoveryTimeout = 500 * time.Millisecond

// localServer is one of local_servers that has answered.
type localServer struct {
	Endpoint
	offers []Offer
}

// localServers looks for servers that are already running. It sends no key.
func (s *search) localServers(ctx context.Context) []localServer {
	if s.discovered {
		return s.running
	}
	s.discovered = true
	probes := make([]probeResult, len(s.LocalServers))
	addresses := make([]string, len(s.LocalServers))
	var all sync.WaitGroup
	for i, address := range s.LocalServers {
		if s.checkLocalOnly(Endpoint{BaseURL: address}) == nil {
			all.Go(func() { addresses[i], probes[i] = discover(ctx, address) })
		}
	}
	all.Wait()
	for i, seen := range probes {
		address := addresses[i]
		if refusal, ok := errors.AsType[*model.ServerError](seen.err); ok && strings.Contains(strings.ToLower(refusal.Message), "loading model") {
			s.loading = fmt.Errorf("the server at %s is still loading its model: ask again in a moment", address)
		} else if len(seen.offers) > 0 || seen.engine.Engine {
			s.cacheProbe(address, seen)
			e := Endpoint{Label: s.prefix(seen.engine.Name), BaseURL: address, preset: seen.engine, keySource: "AISERVE_API_KEY"}
			s.running = append(s.running, localServer{e, seen.offers})
		}
	}
	return s.running
}

// discover probes an address, and returns the server's base URL. That has the /v1 which the address may leave out.
func discover(ctx context.Context, address string) (baseURL string, seen probeResult) {
	seen = Endpoint{BaseURL: address}.probe(ctx, true)
	if isA[*model.ServerError](seen.err) && !strings.HasSuffix(address, "/v1") {
		if below := (Endpoint{BaseURL: address + "/v1"}).probe(ctx, true); below.err == nil {
			return address + "/v1", below
		}
	}
	return address, seen
}

// localServerWith finds a running server that has a model.
func (s *search) localServerWith(ctx context.Context, name string) (Endpoint, bool) {
	for _, server := range s.localServers(ctx) {
		if _, ok := offered(server.offers, name); ok {
			server.Name = name
			return server.Endpoint, true
		}
	}
	return Endpoint{}, false
}

// byEngine finds where a kind of server runs, and prefers one that has the model.
func (s *search) byEngine(ctx context.Context, e Endpoint) (Endpoint, error) {
	for _, server := range s.localServers(ctx) {
		if _, has := offered(server.offers, e.Name); server.preset.Name == e.preset.Name && (has || e.BaseURL == "") {
			e.BaseURL = server.BaseURL
			if has {
				break
			}
		}
	}
	e.keySource = cmp.Or(e.settings.KeyVariable, "key_variable")
	if e.BaseURL == "" {
		return e, cmp.Or(s.loading, fmt.Errorf("%s is not running at any of local_servers (%s): start it, or give its base_url in a [models.%s] table",
			e.preset.Title, strings.Join(s.LocalServers, ", "), e.preset.Name))
	}
	return e, nil
}

// anyLocal is the last resort for a bare name.
func (s *search) anyLocal(ctx context.Context, name string) (Endpoint, error) {
	for _, server := range s.localServers(ctx) {
		server.Name = preferred(server.offers)
		if name == "" && server.Name != "" {
			return server.Endpoint, nil
		}
	}
	switch {
	case s.loading != nil:
		return Endpoint{}, s.loading
	case name != "":
		return Endpoint{}, fmt.Errorf("there is no server for the model %q: name it as PROVIDER/MODEL, start its server, or set base_url", name)
	case s.LocalOnly && len(s.keyedProviders()) > 0:
		return Endpoint{}, fmt.Errorf("%w, and no model is running on this computer: start Ollama, llama.cpp or LM Studio", ErrNotLocal)
	case s.APIKey != "":
		return Endpoint{}, errors.New("a key is set, but no server for it: set base_url in the config file, or AISERVE_BASE_URL")
	}
	return Endpoint{}, ErrNoModel
}

// preferred picks a model made for code where there is one, and never one that the server only relays.
func preferred(offers []Offer) (name string) {
	for _, offer := range offers {
		if (Endpoint{Name: offer.Name}).relayed() {
			continue
		}
		name = cmp.Or(name, offer.Name)
		if strings.Contains(strings.ToLower(offer.Name), "code") {
			return offer.Name
		}
	}
	return name
}
