// Package config finds the settings in force for a workspace, and where aiserve keeps its state.
package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
)

// Settings is the result of merging every source.
type Settings struct {
	BaseURL, Model, APIKey string
	ContextTokens          int // the budget for the code of one turn
	ContextWindow          int // 0 asks the server
	MaxTokens              int // 0 leaves it to the server
	Temperature            *float64
	LocalServers           []string
	Rules                  []string // the user's
	WorkspaceRules         []string
	Ignore                 []string

	Credentials []Credential
	Notices     []string // about what was passed over
}

// Credential is a key that may go to one server only.
type Credential struct {
	Variable, BaseURL, Key string
}

// The addresses that the providers' own variables belong to.
const (
	OpenAIURL    = "https://api.openai.com/v1"
	AnthropicURL = "https://api.anthropic.com/v1"
)

func defaults() Settings {
	return Settings{
		ContextTokens: 6000,
		// Ollama, llama.cpp and LM Studio.
		LocalServers: []string{"http://127.0.0.1:11434/v1", "http://127.0.0.1:8080/v1", "http://127.0.0.1:1234/v1"},
	}
}

// setting is one key. Its variable is AISERVE_ and the key in capitals.
type setting struct {
	key      string
	harmless bool // a workspace may set it before it is trusted
	set      func(s *Settings, value any) error
}

const (
	apiKey = "api_key"
	rules  = "rules"
)

var settings = []setting{
	{key: "base_url", set: field(address, func(s *Settings, v string) { s.BaseURL = v })},
	{key: "model", set: field(text, func(s *Settings, v string) { s.Model = v })},
	{key: apiKey, set: field(key, func(s *Settings, v string) { s.APIKey = v })},
	{key: "context_tokens", set: field(count(1), func(s *Settings, v int) { s.ContextTokens = v })},
	{key: "context_window", set: field(count(1024), func(s *Settings, v int) { s.ContextWindow = v })},
	{key: "max_tokens", set: field(count(1), func(s *Settings, v int) { s.MaxTokens = v })},
	{key: "temperature", set: field(temperature, func(s *Settings, v float64) { s.Temperature = &v })},
	{key: "local_servers", set: field(list(address, ","), func(s *Settings, v []string) { s.LocalServers = v })},
	{key: rules, harmless: true, set: field(list(text, "\x00"), func(s *Settings, v []string) { s.Rules = append(s.Rules, v...) })},
	{key: "ignore", harmless: true, set: field(list(ignorePattern, ","), func(s *Settings, v []string) { s.Ignore = append(s.Ignore, v...) })},
}

func (s setting) variable() string { return "AISERVE_" + strings.ToUpper(s.key) }

func field[T any](parse func(any) (T, error), store func(*Settings, T)) func(*Settings, any) error {
	return func(s *Settings, value any) error {
		parsed, err := parse(value)
		if err == nil {
			store(s, parsed)
		}
		return err
	}
}

func text(value any) (string, error) {
	s, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("must be text in quotes, not %v", value)
	}
	return strings.TrimSpace(s), nil
}

func key(value any) (string, error) {
	s, _ := value.(string)
	if s = strings.TrimSpace(s); strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) || s == "" {
		return "", errors.New("must be the key alone, with no spaces or line breaks")
	}
	return s, nil
}

func address(value any) (string, error) {
	s, err := text(value)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(s)
	switch {
	case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", errors.New("must be an address that starts with http:// or https://, such as http://localhost:11434/v1")
	case parsed.User != nil || parsed.RawQuery != "":
		return "", errors.New("must not hold a password or a query: put the key in AISERVE_API_KEY")
	}
	return strings.TrimSuffix(strings.TrimRight(s, "/"), "/chat/completions"), nil
}

// ignorePattern refuses "!", with which a workspace could undo the user's own patterns.
func ignorePattern(value any) (string, error) {
	s, err := text(value)
	if strings.HasPrefix(s, "!") || strings.Contains(s, "\n") {
		return "", fmt.Errorf("takes one pattern an item and only adds, so %q is not allowed", s)
	}
	return s, err
}

func number(value any) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(fmt.Sprint(value)), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func count(least int) func(any) (int, error) {
	return func(value any) (int, error) {
		if n := number(value); n >= float64(least) && n <= math.MaxInt32 && n == math.Trunc(n) {
			return int(n), nil
		}
		return 0, fmt.Errorf("must be a whole number from %d up, not %q", least, fmt.Sprint(value))
	}
}

func temperature(value any) (float64, error) {
	if n := number(value); n >= 0 && n <= 2 {
		return n, nil
	}
	return 0, fmt.Errorf("must be a number from 0 to 2, not %q", fmt.Sprint(value))
}

// list reads an array, or one text whose items are divided by separator.
func list(item func(any) (string, error), separator string) func(any) ([]string, error) {
	return func(value any) (parsed []string, err error) {
		items, isArray := value.([]any)
		if !isArray {
			for part := range strings.SplitSeq(fmt.Sprint(value), separator) {
				items = append(items, part)
			}
		}
		for _, each := range items {
			s, err := item(each)
			if err != nil {
				return nil, err
			}
			parsed = append(parsed, s)
		}
		return parsed, nil
	}
}
