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

// ownMark starts a name that means a preset or a table, whatever the server at base_url calls its models.
const ownMark = "@"

// route picks the server. The endpoint's Label lacks the model's name if it is "" or ends in a slash.
func (s *search) route(ctx context.Context, name string) (Endpoint, error) {
	bare, marked := strings.CutPrefix(name, ownMark)
	if named, ok := s.Models[strings.ToLower(bare)]; ok {
		e, err := s.byTable(ctx, named)
		e.Label = strings.ToLower(bare)
		return e, err
	}
	head, rest, _ := strings.Cut(bare, "/")
	if _, isTable := s.Models[head]; (isTable || preset.Named(head).Name != "") && (marked || s.meansOurs(ctx, name, head)) {
		return s.byPrefix(ctx, head, rest)
	}
	return s.byDefault(ctx, name)
}

// meansOurs settles whether a name such as openai/gpt-oss starts with a preset or a table, or is what
// a server calls one of its own models. In doubt, the code stays with the server that the user chose.
func (s *search) meansOurs(ctx context.Context, name, head string) bool {
	if s.BaseURL == "" {
		if _, local := s.listing(ctx, name); local {
			return false
		}
		gateway := s.credential(preset.OpenAI).BaseURL // which OPENAI_BASE_URL may have moved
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
	sure := len(listed) > 0 && preset.At(s.BaseURL).Name != preset.OpenRouter // whose list is only the catalogue's
	return !provider.Hosted() || slices.Contains(s.keyedProviders(), head) && (sure || slices.Contains(s.Fallback, name))
}

// modelsAt lists the models at base_url, or at a provider's address. It lists none if it cannot ask.
func (s *search) modelsAt(ctx context.Context, address string) []string {
	e, err := s.open(ctx, s.serverAt(address))
	if err != nil {
		return nil
	}
	return s.modelsOf(ctx, e)
}

// prefix starts the label of a model of a preset or a table.
func (s *search) prefix(name string) string {
	switch {
	case name == "":
		return ""
	case s.BaseURL != "":
		return ownMark + name + "/"
	}
	return name + "/"
}

// byPrefix finds a model at the server of a table, or else of a preset.
func (s *search) byPrefix(ctx context.Context, head, name string) (Endpoint, error) {
	named, ok := s.Models[head]
	if !ok {
		named.Provider = head
	}
	if name != "" && named.Model != "" && name != named.Model { // then these are about another model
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
	e := Endpoint{BaseURL: provider.Address(named.BaseURL), Name: named.Model, preset: provider, named: named}
	credential := s.credential(provider.Name)
	switch {
	case provider.Name == "":
		e.preset = preset.At(e.BaseURL)
	case e.BaseURL != "":
	case provider.Engine:
		return s.byEngine(ctx, e)
	default:
		if e.BaseURL = cmp.Or(credential.BaseURL, provider.BaseURL); provider.Name == preset.OpenAI && e.BaseURL != provider.BaseURL {
			e.preset = preset.At(e.BaseURL) // OPENAI_BASE_URL names any compatible server
		}
	}
	if e.BaseURL == "" {
		return e, fmt.Errorf("%s has no address: set %s and %s", provider.Title, provider.URLVariable, provider.KeyVariable)
	}
	if e.keySource = named.KeyVariable; named.KeyCommand != nil {
		e.keySource = "key_command"
	} else if e.keySource == "" {
		e = s.withOwnKey(e, "key_variable")
	}
	return e, nil
}

// byModel is for a table that leaves the way to its model's name.
func (s *search) byModel(ctx context.Context, named config.NamedModel) (e Endpoint, err error) {
	if head, rest, _ := strings.Cut(named.Model, "/"); preset.Named(head).Name != "" && s.meansOurs(ctx, named.Model, head) {
		e, err = s.byPrefix(ctx, head, rest)
	} else {
		e, err = s.byDefault(ctx, named.Model)
	}
	way := e.named
	named.Key, named.KeyCommand, named.Headers, named.Unset = way.Key, way.KeyCommand, way.Headers, way.Unset
	named.Format, named.Proxy, named.Remote = cmp.Or(named.Format, way.Format), cmp.Or(named.Proxy, way.Proxy), named.Remote || way.Remote
	e.named = named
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
		if e, ok := s.listing(ctx, name); ok {
			return e, nil
		}
	}
	var gateways []Endpoint // whose models may have any name
	for _, each := range s.keyedProviders() {
		switch e, err := s.byPrefix(ctx, each, name); {
		case err != nil:
		case name == "" && s.allow(e) == nil && (each != preset.Azure || e.Name != ""), name != "" && e.preset.Has(name):
			return e, nil
		case name != "" && !e.atHome():
			gateways = append(gateways, e)
		}
	}
	if len(gateways) > 0 {
		return gateways[0], nil
	}
	return s.anyLocal(ctx, name)
}

// serverAt is for a server that no table describes. AISERVE_API_KEY belongs to base_url.
func (s *search) serverAt(address string) Endpoint {
	e := Endpoint{BaseURL: address, preset: preset.At(address), keySource: "AISERVE_API_KEY"}
	if s.APIKey == "" || address != s.BaseURL {
		return s.withOwnKey(e, e.keySource)
	}
	e.named.Key = s.APIKey
	return e
}
