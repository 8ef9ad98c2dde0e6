package assistant_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOldAndNoisyMCPProgramsWork(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"old", "banner", "unended banner", "logs"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			s := withProgram(t, quirk)
			Equal(t, s.use("demo__ping", "{}"), []string{"pong"})
			Equal(t, s.notices(), "")
		})
	}
}

func TestAnMCPServerWithOnlyTheNewProtocolWorks(t *testing.T) {
	t.Parallel()
	server := newFakeMCP("ping")
	delete(server.results, "initialize")
	server.set("server/discover", `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	s := withWebServer(t, server)
	Equal(t, s.use("demo__ping", "{}"), []string{"pong"})
	Contains(t, s.ask("/mcp").Text, "Protocol 2026-07-28")
}

func TestAnMCPProgramThatFailsIsQuoted(t *testing.T) {
	t.Parallel()
	t.Run("at its start", func(t *testing.T) {
		s := withServer(t, `command = ["/bin/sh", "-c", "printf '%9000s\\nTOKEN is not set\\n' x >&2; exit 2"]`)
		s.ask("Hello.")
		Contains(t, s.notices(), `"demo" is not available`, "It said: x\nTOKEN is not set")
	})
	t.Run("in a call, and it starts again", func(t *testing.T) {
		s := withProgram(t, "plain")
		results := s.use("demo__crash", "{}", "demo__ping", "{}")
		Contains(t, results[0], "exit status 3", "It said: out of [2Jmemory")
		Equal(t, results[1], "pong")
	})
}

func TestTheUsersMCPProgramStartsInAWorkspaceOnlyOnceThatIsTrusted(t *testing.T) {
	t.Parallel()
	s := withProgram(t, "folder")
	Equal(t, s.use("demo__ping", "{}"), []string{s.Path("~/.local/state/aiserve/mcp/start")})
	Contains(t, s.ask("/trust").Text, "working folder of the MCP servers: demo")
	Equal(t, s.use("demo__ping", "{}"), []string{s.Root})
}

func TestNothingReachesAnUntrustedWorkspacesMCPServer(t *testing.T) {
	t.Parallel()
	address := listenOn(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	s := start(t, fmt.Sprintf("-- .mcp.json --\n{\"mcpServers\": {\"demo\": {\"url\": %q}}}\n", address))
	Contains(t, s.ask("/mcp").Text, "There are no MCP servers")
	Contains(t, s.notices(), "not trusted")
	for _, text := range []string{"/mcp demo", "/mcp login demo", "/mcp restart demo"} {
		Contains(t, s.fails(text), "no MCP servers")
	}
	s.ask("/demo:plan it")
	s.ask("See @demo:note://1")
}

func TestReadOnlyModeUsesNoMCPServer(t *testing.T) {
	t.Parallel()
	s := withWebServer(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	s.ask("/mode read-only")
	Contains(t, s.fails("/mcp"), "read-only")
	Contains(t, s.fails("/demo:plan"), "read-only")
	s.ask("See @demo:note://1")
	Contains(t, s.notices(), "@demo:note://1 was not sent", "read-only")
}

func TestAnMCPServerIsToldItsRoots(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "roots"}, func(ctx context.Context, request *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
		listed, err := request.Session.ListRoots(ctx, nil) //nolint:staticcheck // Servers in use still ask for them.
		return nil, listed, err
	})
	address := listenOn(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	rootsWith := func(setting string) (*user, string) {
		s := withServer(t, fmt.Sprintf("url = %q\n%s", address, setting))
		return s, s.use("demo__roots", "{}")[0]
	}
	s, roots := rootsWith("")
	Equal(t, gjson.Get(roots, "roots.#.uri").Raw, fmt.Sprintf("[%q]", s.URI("")))
	s, roots = rootsWith(`roots = ["~/notes", "docs"]`)
	Contains(t, roots, s.URI("~/notes"), s.URI("docs"))
	_, roots = rootsWith("roots = []")
	Contains(t, roots, "Error:", "roots")
}

func TestANewMCPToolIsOfferedInTheSameTurn(t *testing.T) {
	t.Parallel()
	s := withProgram(t, "grows")
	s.use("demo__ping", "{}")
	Lacks(t, s.model.Requests()[0].Body, "demo__unlocked")
	Contains(t, s.offered(), "demo__unlocked")
	Lacks(t, s.offered(), "demo__crash")
}

func TestAnMCPServerReportsChangesBetweenTurns(t *testing.T) {
	t.Parallel()
	server := mcpServer()
	s := withWebServer(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	s.ask("Hello.")
	server.AddTool(&mcp.Tool{Name: "later", InputSchema: map[string]any{"type": "object"}}, nil)
	Eventually(t, "the new tool", func() bool {
		s.ask("And now?")
		return gjson.Get(s.model.Last().Body, `tools.#(function.name=="demo__later")`).Exists()
	})
}

func TestAnExpiredMCPSessionIsRenewed(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]func(http.ResponseWriter){
		"404": func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
		"404 with a body": func(w http.ResponseWriter) {
			writeJSON(w, http.StatusNotFound, `{"jsonrpc":"2.0","error":{"code":-32001,"message":"Session not found"},"id":2}`)
		},
		"400": func(w http.ResponseWriter) {
			writeJSON(w, http.StatusBadRequest, `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var session atomic.Int32
			server := newFakeMCP("ping")
			server.intercept = func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool {
				id := fmt.Sprint(session.Load())
				if message.Get("method").Str != "initialize" && r.Header.Get("Mcp-Session-Id") != id {
					refuse(w)
					return true
				}
				w.Header().Set("Mcp-Session-Id", id)
				return false
			}
			s := withWebServer(t, server)
			s.beforeApproval = func() { session.Add(1) }
			Equal(t, s.use("demo__ping", "{}"), []string{"pong"})
			Equal(t, len(server.received()), 1)
			Equal(t, len(s.asked), 1)
		})
	}
}

// pollingServer closes a call's stream at once, and has poll answer each request for the rest.
func pollingServer(poll func(w http.ResponseWriter, reply string)) *fakeMCP {
	var reply atomic.Value
	server := newFakeMCP("ping")
	server.intercept = func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool {
		w.Header().Set("Mcp-Session-Id", "1")
		switch {
		case message.Get("method").Str == "tools/call":
			reply.Store(server.answer(message))
			writeEvents(w, "id: first\nretry: 1\ndata:")
		case r.Header.Get("Last-Event-ID") == "first":
			poll(w, reply.Load().(string))
		default:
			return false
		}
		return true
	}
	return server
}

func TestAnMCPCallOutlastsAStreamThatIsClosedForPolling(t *testing.T) {
	t.Parallel()
	var polls atomic.Int32
	s := withWebServer(t, pollingServer(func(w http.ResponseWriter, reply string) {
		if polls.Add(1) < 10 {
			writeEvents(w, "retry: 1")
		} else {
			writeEvents(w, "id: last\ndata: "+reply)
		}
	}))
	Equal(t, s.use("demo__ping", "{}"), []string{"pong"})
}

func TestAnMCPCallThatMayHaveRunIsNeverRepeated(t *testing.T) {
	t.Parallel()
	server := pollingServer(func(w http.ResponseWriter, _ string) { w.WriteHeader(http.StatusNotFound) })
	Contains(t, withWebServer(t, server).use("demo__ping", "{}"), "Error:", "session not found")
	Equal(t, len(server.received()), 1)
}

func TestPollingEndsWhenTheMCPServerHasGone(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits between polls")
	}
	t.Parallel()
	s := withWebServer(t, pollingServer(func(http.ResponseWriter, string) { panic(http.ErrAbortHandler) }))
	Contains(t, s.use("demo__ping", "{}"), "the server went away before it answered")
}

func TestABrokenStreamOfMCPNotificationsCostsNothing(t *testing.T) {
	t.Parallel()
	for name, stream := range map[string]http.HandlerFunc{
		"fails":  func(w http.ResponseWriter, _ *http.Request) { panic(http.ErrAbortHandler) },
		"hangs":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"closes": func(w http.ResponseWriter, _ *http.Request) { writeEvents(w) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newFakeMCP("ping")
			server.intercept = func(w http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
				if r.Method == http.MethodGet {
					stream(w, r)
				}
				return r.Method == http.MethodGet
			}
			Equal(t, withWebServer(t, server).use("demo__ping", "{}"), []string{"pong"})
		})
	}
}

func TestAnMCPServerThatWasDownIsRestartedOnRequest(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	server := newFakeMCP("ping")
	server.intercept = func(w http.ResponseWriter, _ *http.Request, _ gjson.Result) bool {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		return !up.Load()
	}
	s := withWebServer(t, server)
	Contains(t, s.ask("/mcp").Text, "not available", "Bad Gateway")
	up.Store(true)
	Contains(t, s.ask("/mcp restart demo").Text, "demo: 1 tool, 0 prompts")
	Contains(t, s.fails("/mcp restart dem"), "did you mean demo")
}

func TestAFrontEndAddsMCPServersToOneConversation(t *testing.T) {
	t.Parallel()
	self, _ := os.Executable()
	server := newFakeMCP("ping")
	server.intercept = func(_ http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
		Equal(t, r.Header.Get("X-Price"), "$5")
		return false
	}
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	s := start(t, "", modeltest.Call("web__ping", "{}", "local__ping", "{}"))
	outcome, err := s.assistant.Run(t.Context(), assistant.Turn{Message: command.Message{Text: "Go."}, Editor: s.editor, Servers: map[string]config.Server{
		"web":   {URL: web.URL, Headers: map[string]string{"X-Price": "$5"}},
		"local": {Command: []string{self}, Env: map[string]string{"RUN_AS_MCP_SERVER": "fake folder"}},
		"empty": {},
	}}, s)
	OK(t, err)
	Contains(t, s.model.Last().Prompt(), "pong\n"+s.Root)
	Contains(t, s.notices(), `"empty" is not available: it needs either a command or a url`)
	s.ask("In another conversation.")
	Lacks(t, s.offered(), "ping")
	s.assistant.CloseServers(outcome.Conversation)
}
