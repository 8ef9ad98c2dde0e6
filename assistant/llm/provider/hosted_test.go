package provider

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
	. "aiserve/assistant/workspace/workspacetest"
)

func providerAt(server *mock, provider string) string {
	return fmt.Sprintf("[models.%s]\nbase_url = '%s/v1'\n", provider, server.URL)
}

func TestTheDefaultIsOneThatTheProviderLists(t *testing.T) {
	for name, test := range map[string]struct{ provider, listing, want string }{
		"the first":                 {"openai", `{"id":"gpt-6.1-terra"},{"id":"gpt-5.4-mini"}`, "gpt-5.4-mini"},
		"the next":                  {"openai", `{"id":"gpt-6-astra"},{"id":"gpt-6.1-terra"}`, "gpt-6.1-terra"},
		"not one that is shut down": {"openai", `{"id":"gpt-5.4-mini","shutdown_date":"2020-01-01"},{"id":"gpt-6.1-terra","shutdown_date":null}`, "gpt-6.1-terra"},
		"the nearest in price":      {"openai", `{"id":"gpt-5.5-pro"},{"id":"gpt-6-sol"},{"id":"whisper-1"}`, "gpt-6-sol"},
		"Gemini's names":            {"gemini", `{"id":"models/gemini-3.8-flash"}`, "gemini-3.8-flash"},
		"Anthropic's dates":         {"anthropic", `{"id":"claude-sonnet-5-6-20261201"}`, "claude-sonnet-5-6"},
		"an empty list":             {"deepseek", "", "deepseek-flash"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, routes{"/v1/models": page(`{"data":[` + test.listing + `]}`)})
			e, err := (&Finder{Dir: t.TempDir()}).Find(t.Context(), settingsOf(t, providerAt(server, test.provider)), test.provider)
			OK(t, err)
			Equal(t, e.Name, test.want)
		})
	}
}

func TestAProvidersListIsOfferedAndKeptUntilAFailure(t *testing.T) {
	server := serve(t, routes{"/v1/models": sequence(page(`{"data":[{"id":"gpt-5.4-mini","created":1},{"id":"gpt-5.4-mini-2026-03-17"},
		{"id":"gpt-5.5","created":2},{"id":"gpt-9","created":3},{"id":"gpt-9-tts"},{"id":"o1"},{"id":"a\u001b[2J"}]}`), page(`{"data":[{"id":"gpt-6.1-terra"}]}`))})
	dir, settings := t.TempDir(), settingsOf(t, providerAt(server, "openai"))
	offered := func() (names string) {
		for _, choice := range (&Finder{Dir: dir}).Choices(t.Context(), settings) {
			names += strings.TrimPrefix(choice.Name, "openai") + " "
		}
		return strings.TrimSpace(names)
	}
	for range 2 {
		Equal(t, offered(), "/gpt-5.4-mini /gpt-9 /gpt-5.5")
	}
	(&Finder{Dir: dir}).Forget()
	Equal(t, offered(), "/gpt-6.1-terra")
}

const modelsDev = `{"openai":{"models":{
	"gpt-9":{"id":"gpt-9","tool_call":true,"modalities":{"output":["text"]},"limit":{"context":5000},"cost":{"input":7,"output":-9}},
	"gpt-5.5":{"id":"gpt-5.5","status":"deprecated","tool_call":true,"modalities":{"output":["text"]},"limit":{"context":6000}},
	"bad":{"id":"bad\nopenai/gpt-5.4 {}","tool_call":true,"modalities":{"output":["text"]},"limit":{"context":5000}},
	"tts":{"id":"tts","modalities":{"output":["audio"]}}}}}`

func TestRefreshingTheCatalogue(t *testing.T) {
	file := filepath.Join(t.TempDir(), "api.json")
	OK(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(modelsDev, "\n\t", "\r\n")), 0o600))
	server := serve(t, routes{"/api.json": page(modelsDev), "/page": page("<html>"), "/other.json": page(`{"openai":[]}`)})
	openAI := preset.Named(preset.OpenAI)
	for name, source := range map[string]string{"a file": file, "an address": server.URL + "/api.json"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			finder := &Finder{Dir: t.TempDir()}
			count, err := finder.Refresh(t.Context(), source)
			OK(t, err)
			for bad, cause := range map[string]string{server.URL + "/page": "not JSON", server.URL + "/other.json": "no model", server.URL + "/gone": "404", file + "x": "api.jsonx"} {
				_, err := finder.Refresh(t.Context(), bad)
				Contains(t, err, "not refreshed", cause)
			}
			e, err := (&Finder{Dir: finder.Dir}).Find(t.Context(), settingsOf(t, providerAt(server, "openai")), "openai/gpt-9")
			OK(t, err)
			dollars, _ := e.Cost(model.Usage{Input: 1e6, Output: 1e6})
			catalogue := finder.Catalogue()
			Equal(t, []any{count, dollars, catalogue.Models(openAI), catalogue.Facts(openAI, "gpt-5.4").Window}, []any{2, 7.0, []string{"gpt-9"}, 922000})
		})
	}
	t.Run("a later release has the newer one", func(t *testing.T) {
		t.Parallel()
		Equal(t, preset.NewCatalogue("# As of 2020-01-01\nopenai/gpt-5.4 {}\n").Facts(openAI, "gpt-5.4").Window, 922000)
	})
}

func TestARetiredModelIsNamedAsSuch(t *testing.T) {
	e := endpointAt(t, serve(t, routes{"": refuse(404, `{"error":{"message":"The model does not exist"}}`)}), "openai", "o1", "")
	Contains(t, e.Explain(refusalOf(t, e)), "o1 is retired as of 2026-10-23")
}
