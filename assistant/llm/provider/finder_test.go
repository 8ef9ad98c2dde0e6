package provider_test

import (
	"strings"
	"sync"
	"testing"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/llm/provider"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTurnsThatStartAtOnceShareOneSearch(t *testing.T) {
	server := modeltest.New(t)
	var finder provider.Finder
	var turns sync.WaitGroup
	for range 50 {
		turns.Go(func() {
			if endpoint, err := finder.Find(t.Context(), config.Settings{BaseURL: server.URL}, ""); err != nil || endpoint.Name != "scripted" {
				t.Errorf("found %q: %v", endpoint.Name, err)
			}
		})
	}
	turns.Wait()
	Equal(t, strings.Count(server.Traffic(), "/v1/models"), 1)
}
