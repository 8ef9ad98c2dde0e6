package provider

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"aiserve/assistant/config"
	"aiserve/assistant/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func mustFind(t *testing.T, settings config.Settings) Endpoint {
	t.Helper()
	endpoint, err := new(Finder).Find(t.Context(), settings, "")
	OK(t, err)
	return endpoint
}

func TestTheOrderOfChoice(t *testing.T) {
	local, configured := modeltest.New(t), modeltest.New(t)
	settings := config.Settings{LocalServers: []string{local.URL}}
	Equal(t, mustFind(t, settings).BaseURL, local.URL)

	// Neither provider is asked anything until there is a question.
	settings.Credentials = []config.Credential{
		{Provider: "openai", BaseURL: "https://api.openai.com/v1", Key: "openai-key"}, {Provider: "anthropic", BaseURL: "https://api.anthropic.com/v1", Key: "anthropic-key"},
	}
	Equal(t, mustFind(t, settings).named.Key, "openai-key")
	settings.Model = "claude-x"
	Equal(t, mustFind(t, settings).named.Key, "anthropic-key")

	settings.BaseURL = configured.URL
	Equal(t, mustFind(t, settings).named.Key, "")
	Lacks(t, local.Traffic()+configured.Traffic(), "-key")
}

func TestDiscoveryPassesOverWhatIsNoModelServer(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	web, ollama := modeltest.New(t), modeltest.New(t)
	web.SetPage("/v1/models", "<html>")
	ollama.SetPage("/v1/models", `{"data":[{"id":"nomic-embed-code"},{"id":"llama3:latest"},{"id":"qwen2.5-coder:7b"}]}`)
	settings := config.Settings{LocalServers: []string{gone.URL, web.URL}}

	_, err := new(Finder).Find(t.Context(), settings, "")
	Equal(t, errors.Is(err, ErrNoModel), true)
	Equal(t, strings.Count(err.Error(), "\n")+1, 3)

	loading := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"Loading model"}}`, http.StatusServiceUnavailable)
	}))
	defer loading.Close()
	_, err = new(Finder).Find(t.Context(), config.Settings{LocalServers: []string{loading.URL}}, "")
	Contains(t, err, "still loading")

	settings.LocalServers = append(settings.LocalServers, ollama.URL)
	Equal(t, mustFind(t, settings).Name, "qwen2.5-coder:7b")
	settings.Model = "llama3"
	Equal(t, mustFind(t, settings).BaseURL, ollama.URL)
}

func TestTheWindowComesFromTheServer(t *testing.T) {
	for _, test := range []struct {
		path, page string
		want       int
	}{
		{"/v1/models", `{"data":[{"id":"other","max_model_len":1},{"id":"m","max_model_len":9000}]}`, 9000},
		{"/props", `{"default_generation_settings":{"n_ctx":2048}}`, 2048},
		{"/api/v1/models", `{"models":[{"key":"m","max_context_length":99999,"loaded_instances":[{"config":{"context_length":5000}}]}]}`, 5000},
		{"/api/ps", `{"models":[{"name":"m","context_length":16384}]}`, 16384},
		{"/api/ps", `{"models":[]}`, ollamaWindow},
		{"/nothing", "", defaultWindow},
	} {
		server := modeltest.New(t)
		server.SetPage("/v1/models", `{"data":[{"id":"m"}]}`)
		server.SetPage(test.path, test.page)
		settings := config.Settings{BaseURL: server.URL, Model: "m"}
		Equal(t, mustFind(t, settings).Window, test.want)
		settings.ContextWindow = 1234
		Equal(t, mustFind(t, settings).Window, 1234)
	}
}
