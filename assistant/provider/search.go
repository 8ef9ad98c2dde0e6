package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/provider/preset"
)

const (
	defaultWindow = 32768
	// presetMark starts a name that means a preset, whatever the server at base_url may call its own models.
	presetMark = "@"
)

// search turns one name into an endpoint.
type search struct {
	config.Settings
	keys *memory[string]

	surveys map[string]survey // by address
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

// route picks the server. The endpoint's Label lacks the model's name if it is "" or ends in a slash.
func (s *search) route(ctx context.Context, name string) (Endpoint, error) {
	bare, marked := strings.CutPrefix(name, presetMark)
	head, rest, _ := strings.Cut(bare, "/")
	named, isNamed := s.Models[strings.ToLower(head)]
	provider := preset.Named(head)
	switch {
	case isNamed && rest == "":
		e, err := s.byTable(ctx, named)
		e.Label = strings.ToLower(head)
		return e, err
	case isNamed && (marked || provider.Name == "" || s.meansPreset(ctx, name, provider)):
		if rest != named.Model && named.Model != "" { // then these are about another model
			named.ContextWindow, named.Price, named.Images = 0, nil, nil
		}
		named.Model = rest
		e, err := s.byTable(ctx, named)
		e.Label = s.prefix(strings.ToLower(head))
		return e, err
	case provider.Name != "" && (marked || s.meansPreset(ctx, name, provider)):
		return s.byTable(ctx, config.NamedModel{Provider: provider.Name, Model: rest})
	}
	return s.byDefault(ctx, name)
}

// meansPreset settles whether a name such as openai/gpt-oss is a provider's model, or what another
// server calls one of its own. In doubt, the code stays with the server that the user chose.
func (s *search) meansPreset(ctx context.Context, name string, provider preset.Preset) bool {
	if s.BaseURL == "" {
		_, local := s.listing(ctx, name)
		return !local
	}
	if name == s.Model {
		return false
	}
	var seen survey
	if server, err := s.open(ctx, s.baseServer()); err == nil {
		seen = s.survey(ctx, server)
	}
	if _, listed := offered(seen.offers, name); listed {
		return false
	}
	_, hasTable := s.Models[provider.Name]
	return provider.Engine || (hasTable || s.credential(provider.Name).Key != "") && (len(seen.offers) > 0 || slices.Contains(s.Fallback, name))
}

// prefix starts the label of a model of a preset or a table.
func (s *search) prefix(name string) string {
	switch {
	case name == "":
		return ""
	case s.BaseURL != "" && preset.Named(name).Name != "":
		return presetMark + name + "/"
	}
	return name + "/"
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
	e := Endpoint{Label: s.prefix(provider.Name), BaseURL: provider.Address(named.BaseURL), Name: named.Model, preset: provider, named: named}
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
		e := s.baseServer()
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
		named := cmp.Or(s.tableFor(each), &config.NamedModel{Provider: each})
		named.Model = cmp.Or(name, named.Model)
		e, err := s.byTable(ctx, *named)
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
		if !slices.Contains(names, credential.Provider) {
			names = append(names, credential.Provider)
		}
	}
	for _, each := range preset.All {
		if each.Hosted() && s.tableFor(each.Name) != nil && !slices.Contains(names, each.Name) {
			names = append(names, each.Name)
		}
	}
	return names
}

func (s *search) tableFor(provider string) *config.NamedModel {
	if named, ok := s.Models[provider]; ok && named.Provider == provider {
		return &named
	}
	return nil
}

func (s *search) baseServer() Endpoint {
	e := Endpoint{BaseURL: s.BaseURL, preset: preset.At(s.BaseURL), keySource: "AISERVE_API_KEY"}
	if e.named.Key = s.APIKey; s.APIKey == "" {
		return s.withOwnKey(e, e.keySource)
	}
	return e
}

// withOwnKey adds the key that belongs to the endpoint's address, if there is one.
func (s *search) withOwnKey(e Endpoint, otherSource string) Endpoint {
	e.keySource = cmp.Or(preset.At(e.BaseURL).KeyVariable, otherSource)
	for _, credential := range s.Credentials {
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
	if e.Window, e.WindowKnown = e.facts.Window, e.facts.Window > 0; !e.WindowKnown && e.server().Loopback() {
		e.Window = defaultWindow
	}
	e.Window = cmp.Or(e.Window, e.preset.Window, defaultWindow)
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
