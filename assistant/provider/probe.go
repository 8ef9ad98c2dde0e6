package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/config"
	"aiserve/assistant/model"
)

const (
	probeTimeout     = 2 * time.Second
	discoveryTimeout = 500 * time.Millisecond
	maxProbeBytes    = 8 << 20
	ollamaWindow     = 4096 // until a model is loaded, and says otherwise
)

// Offer is a model that a server lists.
type Offer struct {
	Name   string
	Window int
}

// Models lists the chat models that the server offers.
func (e Endpoint) Models(ctx context.Context) (offers []Offer, err error) {
	listing, err := e.get(ctx, e.BaseURL+"/models")
	if err != nil {
		return nil, err
	}
	if !listing.Get("data").Exists() {
		return nil, &model.ServerError{Status: http.StatusOK, Message: "its answer to /models is not a list of models"}
	}
	for _, item := range listing.Get("data").Array() {
		offer := Offer{Name: item.Get("id").Str}
		for _, field := range []string{"max_model_len", "context_length", "context_window", "max_context_length"} {
			offer.Window = cmp.Or(offer.Window, int(item.Get(field).Int()))
		}
		if offer.Name != "" && !strings.Contains(strings.ToLower(offer.Name), "embed") {
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

// Offered finds the endpoint's model among offers. Ollama lists "name" as "name:latest".
func (e Endpoint) Offered(offers []Offer) (Offer, bool) {
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Name == e.Name || o.Name == e.Name+":latest" })
	if i < 0 {
		return Offer{}, false
	}
	return offers[i], true
}

// withWindow asks in each way that some server answers. What counts is the window that the
// model was loaded with, not the one that it was trained for.
func (e Endpoint) withWindow(ctx context.Context, offers []Offer) Endpoint {
	offer, _ := e.Offered(offers)
	window := offer.Window
	ask := func(path string) gjson.Result {
		if window > 0 {
			return gjson.Result{}
		}
		answer, _ := e.get(ctx, strings.TrimSuffix(e.BaseURL, "/v1")+path) // most servers know only one of these
		return answer
	}
	window = cmp.Or(window, int(ask("/props").Get("default_generation_settings.n_ctx").Int())) // llama.cpp
	for _, item := range ask("/api/v1/models").Get("models").Array() {                         // LM Studio
		if item.Get("key").Str == e.Name {
			window = int(item.Get("loaded_instances.0.config.context_length").Int())
		}
	}
	if loaded := ask("/api/ps").Get("models"); loaded.IsArray() { // Ollama
		window = ollamaWindow
		for _, item := range loaded.Array() {
			if item.Get("name").Str == offer.Name {
				window = cmp.Or(int(item.Get("context_length").Int()), window)
			}
		}
	}
	e.Window, e.WindowKnown = cmp.Or(max(window, 0), defaultWindow), window > 0
	return e
}

// discover looks for a server that is already running on this computer. It sends no key.
func discover(ctx context.Context, settings config.Settings) (Endpoint, error) {
	for _, address := range settings.LocalServers {
		endpoint := Endpoint{BaseURL: address, Name: settings.Model, KeyVariable: "AISERVE_API_KEY"}
		quick, cancel := context.WithTimeout(ctx, discoveryTimeout)
		offers, err := endpoint.Models(quick) // nothing there is the usual case
		cancel()
		if refusal, ok := errors.AsType[*model.ServerError](err); ok && strings.Contains(strings.ToLower(refusal.Message), "loading model") {
			return endpoint, fmt.Errorf("the server at %s is still loading its model: ask again in a moment", address)
		}
		if endpoint.Name == "" && len(offers) > 0 {
			endpoint.Name = preferred(offers)
		}
		if _, ok := endpoint.Offered(offers); ok {
			return endpoint.withWindow(ctx, offers), nil
		}
	}
	if settings.Model != "" || settings.APIKey != "" {
		return Endpoint{}, errors.New("a model or key is set, but no server for it: set base_url in the config file, or AISERVE_BASE_URL")
	}
	return Endpoint{}, ErrNoModel
}

// preferred picks a model made for code where there is one.
func preferred(offers []Offer) string {
	i := slices.IndexFunc(offers, func(o Offer) bool { return strings.Contains(strings.ToLower(o.Name), "code") })
	return offers[max(i, 0)].Name
}

func (e Endpoint) local() bool {
	address, err := url.Parse(e.BaseURL)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

func (e Endpoint) get(ctx context.Context, address string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return gjson.Result{}, err
	}
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := model.Client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxProbeBytes))
	if err == nil && response.StatusCode != http.StatusOK {
		return gjson.Result{}, model.ParseError(response.StatusCode, string(body))
	}
	return gjson.ParseBytes(body), err
}
