package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/provider/preset"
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
		e, err := s.byDefault(ctx, named.Model)
		way := e.named
		named.Key, named.KeyCommand, named.Headers, named.Unset = way.Key, way.KeyCommand, way.Headers, way.Unset
		named.Format, named.Proxy, named.Remote = cmp.Or(named.Format, way.Format), cmp.Or(named.Proxy, way.Proxy), named.Remote || way.Remote
		e.named = named
		return e, err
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

// byDefault finds the server for a bare name: the one at base_url, one on this computer that has
// the model, a provider whose key is set, or any on this computer.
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
	var keyed []Endpoint
	for _, each := range s.keyedProviders() {
		e, err := s.byPrefix(ctx, each, name)
		if err == nil && (name != "" || s.allow(e) == nil && (each != preset.Azure || e.Name != "")) {
			keyed = append(keyed, e)
		}
	}
	if len(keyed) > 0 {
		return keyed[max(0, slices.IndexFunc(keyed, func(e Endpoint) bool { return e.preset.Makes(name) }))], nil
	}
	return s.anyLocal(ctx, name)
}

// keyedProviders lists the hosted providers that have a key, or a table with their own name.
func (s *search) keyedProviders() (names []string) {
	for _, credential := range s.Credentials {
		// A table may have taken the provider's name for something else.
		named, taken := s.Models[credential.Provider]
		if !slices.Contains(names, credential.Provider) && (!taken || named.Provider == credential.Provider) {
			names = append(names, credential.Provider)
		}
	}
	for _, each := range preset.All {
		if each.Hosted() && s.Models[each.Name].Provider == each.Name && !slices.Contains(names, each.Name) {
			names = append(names, each.Name)
		}
	}
	return names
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

// withOwnKey adds the key that belongs to the endpoint's address, if there is one.
func (s *search) withOwnKey(e Endpoint, otherSource string) Endpoint {
	e.keySource = cmp.Or(preset.At(e.BaseURL).KeyVariable, otherSource)
	for _, credential := range append([]config.Credential{s.credential(e.named.Provider)}, s.Credentials...) {
		if credential.BaseURL == e.BaseURL || credential.BaseURL == e.BaseURL+"/v1" {
			e.named.Key, e.keySource = credential.Key, credential.Variable
			break
		}
	}
	return e
}

func (s *search) credential(provider string) config.Credential {
	if i := slices.IndexFunc(s.Credentials, func(c config.Credential) bool { return c.Provider == provider }); i >= 0 {
		return s.Credentials[i]
	}
	return config.Credential{}
}
