package assistant_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "aiserve/assistant/workspace/workspacetest"
)

func mcpServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet.me"}, func(_ context.Context, _ *mcp.CallToolRequest, in struct {
		Name string `json:"name"`
	},
	) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello " + in.Name + os.Getenv("MCP_ONLY_KEY") + " " + token}}}, nil, nil
	})
	return server
}

func serveMCP() {
	if quirk, ok := strings.CutPrefix(os.Getenv("RUN_AS_MCP_SERVER"), "fake "); ok {
		serveFakeMCP(quirk)
		return
	}
	_ = os.WriteFile("started", nil, 0o600)
	_ = mcpServer().Run(context.Background(), &mcp.StdioTransport{})
}

func TestMCPServersNeedTrustAndPassTheGate(t *testing.T) {
	self, _ := os.Executable()
	handler := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		Equal(t, r.Header.Get("X-Team"), "blue")
		return mcpServer()
	}, nil)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	s := start(t, fmt.Sprintf(`-- .aiserve/config.toml --
mcp.local = {command = [%q], env = {RUN_AS_MCP_SERVER = "1"}}
mcp.web = {url = %q, headers = {X-Team = "blue"}}
mcp.broken = {command = ["no-such-program"]}
`, self, web.URL))
	s.ask("Hello.")
	s.ask("/trust")
	Equal(t, s.View().IsFile("started"), false)

	t.Setenv("MCP_ONLY_KEY", "canary")
	s.choices = []string{"Run", "Run", ""}
	results := s.use("local__greet_me", `{"name":"Ann"}`, "web__greet_me", `{"name":"Bo"}`, "local__greet_me", `{"name":"Cy"}`)
	Contains(t, results[0], "Hello Ann MASKED_")
	Contains(t, results[1], "Hello Bo")
	Contains(t, results[2], "approval was refused")
	Contains(t, s.asked, `greet.me on the MCP server local: {"name":"Ann"}`)
	Contains(t, s.notices(), `"broken" is not available`)
}

func TestWhatAnMCPServerIsGivenIsMasked(t *testing.T) {
	t.Setenv("TICKETS", token[4:])
	s := start(t, "-- ~/.config/aiserve/config.toml --\nmcp.tickets = {command = ['no-such-program'], env = {LOGIN = '$TICKETS', MODE = 'development'}}\n")
	Contains(t, s.sent(nil, "It says: development "+token[4:]), "development MASKED_")
}

func TestAnMCPResultHidesTheValuesOfSettingsFiles(t *testing.T) {
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return mcpServer() }, nil))
	t.Cleanup(web.Close)
	s := start(t, fmt.Sprintf("-- ~/.config/aiserve/config.toml --\nmcp.web.url = %q\n-- .gitignore --\ndb.yml\n-- db.yml --\npassword: Vel0city-mango-58\n", web.URL))
	Contains(t, s.use("web__greet_me", `{"name":"Vel0city-mango-58"}`), "Hello MASKED_")
}
