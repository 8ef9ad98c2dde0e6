package provider_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/provider"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestALocalServersAddressMayLeaveOutV1(t *testing.T) {
	pages := http.NewServeMux()
	pages.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"data":[{"id":"alpha"}]}`)) })
	server := httptest.NewServer(pages)
	defer server.Close()
	for _, address := range []string{server.URL, server.URL + "/v1"} {
		endpoint, err := new(provider.Finder).Find(t.Context(), config.Settings{LocalServers: []string{address}}, "")
		OK(t, err)
		Equal(t, []string{endpoint.Name, endpoint.BaseURL}, []string{"alpha", server.URL + "/v1"})
	}
}
