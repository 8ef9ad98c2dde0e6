// Package config finds the settings in force for a workspace, and where aiserve keeps its state.
package config

import (
	"slices"
	"strings"
	"time"

	"aiserve/assistant/llm/model"
)

// Settings is the result of merging every source.
type Settings struct {
	BaseURL, Model, APIKey string
	ContextTokens          int  // the budget for the code of one turn
	ContextTokensSet       bool // the user has set ContextTokens, so it also bounds the code that they name
	ContextWindow          int  // 0 asks the server
	MaxTokens              int  // 0 leaves it to the server
	Temperature            *float64
	Effort                 string
	Models                 map[string]NamedModel // by name, in lower case
	LocalServers           []string
	Rules                  []string // the user's
	WorkspaceRules         []string
	Ignore                 []string
	Libraries              bool // the declarations of installed libraries are read

	SummaryModel, CompletionModel string
	Fallback                      []string
	LocalOnly                     bool
	DailyBudget                   float64 // in US dollars; 0 is none
	DailyTokens                   int     // 0 is no limit
	AnswerCache, AutoCompact      bool

	Mode        Mode
	Tools       bool
	Allow, Deny []string // patterns of commands and MCP tools
	MaxSteps    int      // calls of the model for one question
	Check       string   // a command that judges edits
	RunTimeout  time.Duration
	MCP         map[string]Server

	SandboxReadable, SandboxWritable []string // absolute paths, or paths that start with "~/"

	Credentials []Credential // the strongest first
	Notices     []string     // about what was passed over
}

// Secrets lists the keys that the settings hold.
func (s Settings) Secrets() []string {
	secrets := []string{s.APIKey}
	for _, credential := range s.Credentials {
		secrets = append(secrets, credential.Key)
	}
	for _, named := range s.Models {
		secrets = append(secrets, named.Secrets()...)
	}
	return secrets
}

func defaults() Settings {
	return Settings{
		ContextTokens: 6000, Mode: Approve, MaxSteps: 200, Tools: true, Libraries: true, AnswerCache: true, AutoCompact: true, RunTimeout: 2 * time.Minute,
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
	{key: "context_tokens", set: field(count(1), func(s *Settings, v int) { s.ContextTokens, s.ContextTokensSet = v, true })},
	{key: "context_window", set: field(count(1024), func(s *Settings, v int) { s.ContextWindow = v })},
	{key: "max_tokens", set: field(count(1), func(s *Settings, v int) { s.MaxTokens = v })},
	{key: "temperature", set: field(temperature, func(s *Settings, v float64) { s.Temperature = &v })},
	{key: "reasoning_effort", set: field(oneOf(model.Efforts...), func(s *Settings, v string) { s.Effort = v })},
	{key: "models", set: field(namedModels, (*Settings).addModels)},
	{key: "summary_model", set: field(text, func(s *Settings, v string) { s.SummaryModel = v })},
	{key: "completion_model", set: field(text, func(s *Settings, v string) { s.CompletionModel = v })},
	{key: "fallback", set: field(list(text, ","), func(s *Settings, v []string) {
		s.Fallback = slices.DeleteFunc(v, func(name string) bool { return name == "" })
	})},
	{key: "local_only", harmless: true, set: field(flag, func(s *Settings, v bool) { s.LocalOnly = s.LocalOnly || v })},
	{key: "daily_budget", set: field(dollars, func(s *Settings, v float64) { s.DailyBudget = v })},
	{key: "daily_tokens", set: field(count(0), func(s *Settings, v int) { s.DailyTokens = v })},
	{key: "answer_cache", set: field(flag, func(s *Settings, v bool) { s.AnswerCache = v })},
	{key: "auto_compact", set: field(flag, func(s *Settings, v bool) { s.AutoCompact = v })},
	{key: "local_servers", set: field(list(address, ","), func(s *Settings, v []string) { s.LocalServers = v })},
	{key: "mode", set: field(ParseMode, func(s *Settings, v Mode) { s.Mode = v })},
	{key: "allow", set: field(list(text, "\n"), func(s *Settings, v []string) { s.Allow = append(s.Allow, v...) })},
	{key: "deny", harmless: true, set: field(list(text, "\n"), func(s *Settings, v []string) { s.Deny = append(s.Deny, v...) })},
	{key: "max_steps", set: field(count(2), func(s *Settings, v int) { s.MaxSteps = v })},
	{key: "tools", set: field(flag, func(s *Settings, v bool) { s.Tools = v })},
	{key: "libraries", harmless: true, set: field(flag, func(s *Settings, v bool) { s.Libraries = s.Libraries && v })},
	{key: "check", set: field(text, func(s *Settings, v string) { s.Check = v })},
	{key: "run_timeout", set: field(count(1), func(s *Settings, v int) { s.RunTimeout = time.Duration(v) * time.Second })},
	{key: "sandbox_readable", set: field(list(fullPath, ","), func(s *Settings, v []string) { s.SandboxReadable = append(s.SandboxReadable, v...) })},
	{key: "sandbox_writable", set: field(list(fullPath, ","), func(s *Settings, v []string) { s.SandboxWritable = append(s.SandboxWritable, v...) })},
	{key: "mcp", set: field(servers, (*Settings).addServers)},
	{key: rules, harmless: true, set: field(list(text, "\x00"), func(s *Settings, v []string) { s.Rules = append(s.Rules, v...) })},
	{key: "ignore", harmless: true, set: field(list(ignorePattern, ","), func(s *Settings, v []string) { s.Ignore = append(s.Ignore, v...) })},
}

func (s setting) variable() string { return "AISERVE_" + strings.ToUpper(s.key) }
