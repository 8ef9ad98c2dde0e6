package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
	"aiserve/assistant/support/spelling"
)

// NamedModel is a [models.NAME] table. What it leaves out comes from its provider's preset.
type NamedModel struct {
	Provider, BaseURL string
	Format            preset.Format
	KeyVariable       string
	KeyCommand        []string
	Headers           map[string]string
	Proxy             string
	Remote            bool // its address is this computer's, but its model is not

	Model                    string
	ContextWindow, MaxTokens int
	Temperature              *float64
	Effort                   string
	Price                    *preset.Price
	Images                   *bool
	Fill                     preset.Fill

	Key   string // the value of KeyVariable
	Unset string // a variable that it needs, and that has no value
}

// Secrets lists the key, the headers' values and the proxy's password.
func (m NamedModel) Secrets() []string {
	secrets := []string{m.Key}
	for _, value := range m.Headers {
		secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:]) // without a scheme, such as Bearer
	}
	if proxy, err := url.Parse(m.Proxy); err == nil {
		password, _ := proxy.User.Password()
		secrets = append(secrets, password)
	}
	return secrets
}

// column is one key of a table.
type column[T any] struct {
	key string
	set func(*T, any) error
}

func namedModels(value any) (map[string]NamedModel, error) {
	tables, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("must be tables such as [models.NAME]")
	}
	all := map[string]NamedModel{}
	for _, written := range slices.Sorted(maps.Keys(tables)) {
		name := strings.ToLower(written)
		if _, twice := all[name]; twice || name == "" || strings.ContainsAny(name, "/@, \t") {
			return nil, fmt.Errorf("cannot have the name %q: a name is one word with no slash, and its letter case does not count", written)
		}
		named, err := namedModel(name, tables[written])
		if err != nil {
			return nil, fmt.Errorf("has a fault in [models.%s]: %w", written, err)
		}
		all[name] = named
	}
	return all, nil
}

func namedModel(name string, value any) (NamedModel, error) {
	type m = NamedModel
	formats := oneOf(preset.Chat, preset.Responses, preset.Messages, preset.Ollama)
	fills := oneOf(preset.NoFill, preset.LlamaFill, preset.OllamaFill, preset.DeepSeekFill, preset.MistralFill, preset.CompletionsFill)
	named, err := table(value, m{Provider: preset.Named(name).Name}, []column[m]{
		{"provider", field(oneOf(preset.Names()...), func(m *m, v string) { m.Provider = v })},
		{"model", field(text, func(m *m, v string) { m.Model = v })},
		{"base_url", field(address, func(m *m, v string) { m.BaseURL = v })},
		{"format", field(formats, func(m *m, v preset.Format) { m.Format = v })},
		{"key_variable", field(variableName, func(m *m, v string) { m.KeyVariable = v })},
		{"key_command", field(command, func(m *m, v []string) { m.KeyCommand = v })},
		{"headers", field(headers, func(m *m, v map[string]string) { m.Headers = v })},
		{"proxy", field(proxy, func(m *m, v string) { m.Proxy = v })},
		{"remote", field(flag, func(m *m, v bool) { m.Remote = v })},
		{"context_window", field(count(1024), func(m *m, v int) { m.ContextWindow = v })},
		{"max_tokens", field(count(1), func(m *m, v int) { m.MaxTokens = v })},
		{"temperature", field(temperature, func(m *m, v float64) { m.Temperature = &v })},
		{"reasoning_effort", field(oneOf(model.Efforts...), func(m *m, v string) { m.Effort = v })},
		{"price", field(price, func(m *m, v preset.Price) { m.Price = &v })},
		{"images", field(flag, func(m *m, v bool) { m.Images = &v })},
		{"fim", field(fills, func(m *m, v preset.Fill) { m.Fill = v })},
	})
	switch {
	case err != nil:
		return named, err
	case named.KeyVariable != "" && named.KeyCommand != nil:
		return named, errors.New("give key_variable or key_command, not both")
	case named.Provider == "" && named.BaseURL == "" && (named.KeyVariable != "" || named.KeyCommand != nil || named.Headers != nil):
		return named, errors.New("a key or a header needs a provider or a base_url to belong to")
	case named.Provider == "" && named.BaseURL == "" && named.Model == "":
		return named, errors.New("give it a model, a provider or a base_url")
	}
	return named, nil
}

// table reads the keys of value over those of parsed.
func table[T any](value any, parsed T, columns []column[T]) (T, error) {
	var keys []string
	for _, each := range columns {
		keys = append(keys, each.key)
	}
	values, ok := value.(map[string]any)
	if !ok {
		return parsed, fmt.Errorf("must be a table with keys such as %s and %s", keys[0], keys[1])
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(keys, func(known string) bool { return sameKey(known, key) })
		switch value := values[key]; {
		case sameKey(apiKey, key) || sameKey("key", key):
			return parsed, fmt.Errorf("%s does not belong in a file of settings: use key_variable or key_command", key)
		case i < 0:
			return parsed, fmt.Errorf("%s is not one of its keys%s", key, spelling.Hint(key, keys))
		case value != nil && value != "":
			if err := columns[i].set(&parsed, value); err != nil {
				return parsed, fmt.Errorf("%s %w", key, err)
			}
		}
	}
	return parsed, nil
}

func price(value any) (preset.Price, error) {
	type p = preset.Price
	const unset = -1
	parsed, err := table(value, p{Input: unset, Output: unset, Cached: unset, Written: unset}, []column[p]{
		{"input", field(dollars, func(p *p, v float64) { p.Input = v })},
		{"output", field(dollars, func(p *p, v float64) { p.Output = v })},
		{"cached", field(dollars, func(p *p, v float64) { p.Cached = v })},
		{"cache_write", field(dollars, func(p *p, v float64) { p.Written = v })},
	})
	if err == nil && (parsed.Input == unset || parsed.Output == unset) {
		err = errors.New("must have input and output, in US dollars for a million tokens")
	}
	for _, part := range []*float64{&parsed.Cached, &parsed.Written} {
		if *part == unset {
			*part = parsed.Input
		}
	}
	return parsed, err
}

// variableName does not quote the value, which may be the key itself.
func variableName(value any) (string, error) {
	name, _ := value.(string)
	if name = strings.TrimPrefix(strings.TrimSpace(name), "$"); name == "" || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return "", errors.New("must be the name of a variable, in capitals, such as TEAM_API_KEY")
	}
	return name, nil
}

func command(value any) ([]string, error) {
	if items, _ := value.([]any); len(items) == 0 {
		return nil, errors.New(`must be a list such as ["pass", "show", "openai"]`)
	}
	return list(text, "")(value)
}

func headers(value any) (map[string]string, error) {
	malformed := errors.New(`must be a table such as { X-Team = "tools", X-Token = "${TEAM_TOKEN}" }`)
	values, ok := value.(map[string]any)
	if !ok {
		return nil, malformed
	}
	parsed := map[string]string{}
	for name, each := range values {
		s, ok := each.(string)
		if !ok || name == "" || strings.ContainsAny(name, ": \r\n") || strings.ContainsAny(s, "\r\n") {
			return nil, malformed
		}
		parsed[http.CanonicalHeaderKey(name)] = s
	}
	return parsed, nil
}

func proxy(value any) (string, error) {
	s, _ := value.(string)
	if parsed, err := url.Parse(s); err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, parsed.Scheme) {
		return "", errors.New("must be an address that starts with http://, https:// or socks5://")
	}
	return s, nil
}

// addModels replaces a table whole, so that one source's key never meets another's address.
func (s *Settings) addModels(more map[string]NamedModel) {
	if s.Models == nil {
		s.Models = map[string]NamedModel{}
	}
	maps.Copy(s.Models, more)
}

// readVariables gives the named models the variables that they ask for, from the last source that has each.
func (s *Settings) readVariables(sources []layer) {
	for name, named := range s.Models {
		read := func(variable string) (value string) {
			for _, source := range sources {
				if source.getenv != nil {
					value = cmp.Or(strings.TrimSpace(source.getenv(variable)), value)
				}
			}
			if value == "" {
				named.Unset = variable
			}
			return value
		}
		if named.KeyVariable != "" {
			named.Key = read(named.KeyVariable)
		}
		for header, value := range named.Headers {
			if strings.Contains(value, "${") {
				named.Headers[header] = os.Expand(value, read)
			}
		}
		s.Models[name] = named
	}
}
