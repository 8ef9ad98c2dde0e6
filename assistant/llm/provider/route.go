package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider/preset"
)

// providerMark starts a name that means a preset or a table, whatever the server at base_url calls its models.
const providerMark = "@"

// route picks the server for a name. If the endpoint's Label is "" or ends in a slash, the caller
// must append the model's name to it.
func (s *search) route(ctx context.Context, name string) (Endpoint, error) {
	bare, marked := strings.CutPrefix(name, providerMark)
	if named, ok := s.Models[strings.ToLower(bare)]; ok {
		e, err := s.byTable(ctx, named)
		e.Label = strings.ToLower(bare)
		return e, err
	}
	head, rest, _ := strings.Cut(bare, "/")
	if _, isTable := s.Models[head]; (isTable || preset.Named(head).Name != "") && (marked || s.hasProviderPrefix(ctx, name, head)) {
		return s.byPrefix(ctx, head, rest)
	}
	return s.byDefault(ctx, name)
}

// hasProviderPrefix reports whether a name such as openai/gpt-oss starts with a preset or a table. If not, it is
// a server's own name for a model. In doubt it reports false, so code goes to the server that the user chose.
func (s *search) hasProviderPrefix(ctx context.Context, name, head string) bool {
	if s.BaseURL == "" {
		if _, local := s.localServerWith(ctx, name); local {
			return false
		}
		gateway := s.credential(preset.OpenAI).BaseURL // OPENAI_BASE_URL may point it at another server
		return gateway == "" || !slices.Contains(s.modelsAt(ctx, gateway), name)
	}
	provider := preset.Named(head)
	if name == s.Model && provider.Name != "" {
		return false
	}
	listed := s.modelsAt(ctx, s.BaseURL)
	if slices.Contains(listed, name) || slices.Contains(listed, name+":latest") {
		return false
	}
	complete := len(listed) > 0 && preset.At(s.BaseURL).Name != preset.OpenRouter // OpenRouter's list comes from the catalogue, and is incomplete
	return !provider.Hosted() || slices.Contains(s.keyedProviders(), head) && (complete || slices.Contains(s.Fallback, name))
}

// modelsAt lists the models at base_url, or at a provider's address. It lists none if it cannot ask.
func (s *search) modelsAt(ctx context.Context, address string) []string {
	e, err := s.authorize(ctx, s.serverAt(address))
	if err != nil {
		return nil
	}
	if e.preset.Hosted() { // The provider is not asked, since every question with a named model would wait for it.
		return s.catalogue.Models(e.preset)
	}
	return s.modelsOf(ctx, e)
}

// prefix is the start of the label of any model of this preset or table.
func (s *search) prefix(name string) string {
	switch {
	case name == "":
		return ""
	case s.BaseURL != "":
		return providerMark + name + "/"
	}
	return name + "/"
}

// byPrefix finds a model at the server of a table, or else of a preset.
func (s *search) byPrefix(ctx context.Context, head, name string) (Endpoint, error) {
	named, ok := s.Models[head]
	if !ok {
		named.Provider = head
	}
	if name != "" && named.Model != "" && name != named.Model { // the table's facts are about another model
		named.ContextWindow, named.Price, named.Images = 0, nil, nil
	}
	named.Model = cmp.Or(name, named.Model)
	e, err := s.byTable(ctx, named)
	e.Label = s.prefix(head)
	return e, err
}

// byTable takes from the provider's preset what the table leaves out.
func (s *search) byTable(ctx context.Context, named config.NamedModel) (Endpoint, error) {
	provider := preset.Named(named.Provider)
	if provider.Name == "" && named.BaseURL == "" {
		return s.byModel(ctx, named)
	}
	e := Endpoint{BaseURL: provider.Address(named.BaseURL), Name: named.Model, preset: provider, settings: named}
	credential := s.credential(provider.Name)
	switch {
	case provider.Name == "":
		e.preset = preset.At(e.BaseURL)
	case e.BaseURL != "":
	case provider.Engine:
		return s.byEngine(ctx, e)
	default:
		e.BaseURL = cmp.Or(credential.BaseURL, provider.BaseURL)
		if provider.Name == preset.OpenAI && e.BaseURL != provider.BaseURL {
			e.preset = preset.At(e.BaseURL) // OPENAI_BASE_URL names any compatible server
		}
	}
	if e.BaseURL == "" {
		return e, fmt.Errorf("%s has no address: set %s and %s", provider.Title, provider.URLVariable, provider.KeyVariable)
	}
	e.keySource = named.KeyVariable
	if named.KeyCommand != nil {
		e.keySource = "key_command"
	} else if e.keySource == "" {
		e = s.withOwnKey(e, "key_variable")
	}
	return e, nil
}

// byModel handles a table with no provider and no base_url. The model's name decides the server.
func (s *search) byModel(ctx context.Context, named config.NamedModel) (e Endpoint, err error) {
	if head, rest, _ := strings.Cut(named.Model, "/"); preset.Named(head).Name != "" && s.hasProviderPrefix(ctx, named.Model, head) {
		e, err = s.byPrefix(ctx, head, rest)
	} else {
		e, err = s.byDefault(ctx, named.Model)
	}
	routed := e.settings
	named.Key, named.KeyCommand, named.Headers, named.Unset = routed.Key, routed.KeyCommand, routed.Headers, routed.Unset
	named.Format, named.Proxy, named.Remote = cmp.Or(named.Format, routed.Format), cmp.Or(named.Proxy, routed.Proxy), named.Remote || routed.Remote
	e.settings = named
	return e, err
}

// byDefault finds the server for a bare name: the one at base_url, one on this computer that has
// the model, a provider whose key is set, or any on this computer. A provider gets no name that it is
// not known to have: that may be the model of a local server that has stopped.
func (s *search) byDefault(ctx context.Context, name string) (Endpoint, error) {
	if s.BaseURL != "" {
		e := s.serverAt(s.BaseURL)
		e.Name = name
		return e, nil
	}
	if name != "" {
		if e, ok := s.localServerWith(ctx, name); ok {
			return e, nil
		}
	}
	var gateways []Endpoint // a gateway's models may have any name
	for _, each := range s.keyedProviders() {
		switch e, err := s.byPrefix(ctx, each, name); {
		case err != nil:
		case name == "" && s.checkLocalOnly(e) == nil && (each != preset.Azure || e.Name != ""), name != "" && s.catalogue.Has(e.preset, name):
			return e, nil
		case name != "" && !e.atProviderURL():
			gateways = append(gateways, e)
		}
	}
	if len(gateways) > 0 {
		return gateways[0], nil
	}
	return s.anyLocal(ctx, name)
}

// serverAt makes the endpoint of a server that no table describes. Only base_url gets AISERVE_API_KEY.
func (s *search) serverAt(address string) Endpoint {
	e := Endpoint{BaseURL: address, preset: preset.At(address), keySource: "AISERVE_API_KEY"}
	if s.APIKey == "" || address != s.BaseURL {
		return s.withOwnKey(e, e.keySource)
	}
	e.settings.Key = s.APIKey
	return e
}
