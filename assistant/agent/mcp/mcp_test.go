package mcp

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/config"
	. "aiserve/assistant/workspace/workspacetest"
)

func offered(t *testing.T, wanted map[string]config.Server) (names []string, problems []error) {
	var servers group
	defer servers.Close()
	tools, problems := servers.Tools(t.Context(), wanted, t.TempDir(), func() []string { return nil })
	for _, each := range tools {
		names = append(names, each.Name)
	}
	return names, problems
}

func TestNoTwoToolsGetOneName(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 70)
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	for _, name := range []string{"get.one", "get_one", long + "a", long + "b"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer web.Close()
	names, problems := offered(t, map[string]config.Server{"s": {URL: web.URL}})
	Equal(t, problems, nil)
	Equal(t, names, []string{"s__get_one", "s__get_one_2", "s__" + long[:61], "s__" + long[:59] + "_2"})
}

func TestAServerThatDoesNotStartIsQuoted(t *testing.T) {
	t.Parallel()
	_, problems := offered(t, map[string]config.Server{"s": {Command: []string{"/bin/sh", "-c", `printf '%9000s\nTOKEN is not set\n' x >&2`}}})
	Contains(t, problems, `"s" is not available`, "It said: x\nTOKEN is not set")
}
