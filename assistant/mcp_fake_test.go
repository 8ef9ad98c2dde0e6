package assistant_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// fakeMCP is an MCP server that is written without the SDK, so that it can break the protocol as real ones do.
type fakeMCP struct {
	mu      sync.Mutex
	results map[string]string // by method
	calls   []string          // the params of each request that is not a list

	// intercept sees each HTTP request first, and reports whether it has answered it.
	intercept func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool
}

func newFakeMCP(tools ...string) *fakeMCP {
	return &fakeMCP{results: map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"fake","version":"1"}}`,
		"tools/list": toolList(tools...),
		"tools/call": `{"content":[{"type":"text","text":"pong"}]}`,
	}}
}

// toolList takes tools as JSON, or by their names.
func toolList(tools ...string) string {
	var items []string
	for _, each := range tools {
		if !gjson.Valid(each) {
			each = fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"}}`, each)
		}
		items = append(items, each)
	}
	return `{"tools":[` + strings.Join(items, ",") + `]}`
}

func (f *fakeMCP) set(method, result string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.results[method] = result
}

func (f *fakeMCP) received() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

// answer returns the reply to a message, or "" for a notification.
func (f *fakeMCP) answer(message gjson.Result) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	method, id := message.Get("method").Str, message.Get("id").Raw
	if id == "" || method == "" {
		return ""
	}
	if method != "initialize" && !strings.HasSuffix(method, "/list") {
		f.calls = append(f.calls, message.Get("params").Raw)
	}
	if result, ok := f.results[method]; ok {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, strings.ReplaceAll(result, "\n", ""))
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`, id)
}

func (f *fakeMCP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	message := gjson.ParseBytes(body)
	if f.intercept != nil && f.intercept(w, r, message) {
		return
	}
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
	} else if reply := f.answer(message); reply == "" {
		w.WriteHeader(http.StatusAccepted)
	} else {
		writeJSON(w, http.StatusOK, reply)
	}
}

func writeJSON(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func writeEvents(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.WriteHeader(http.StatusOK)
	for _, each := range events {
		_, _ = io.WriteString(w, each+"\n\n")
	}
}

// listenOn serves a handler until the test ends, and returns its address.
func listenOn(t *testing.T, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

// withServer starts a user who has one server, named "demo", in their own settings.
func withServer(t *testing.T, settings string) *user {
	return start(t, "-- ~/.config/aiserve/config.toml --\n[mcp.demo]\n"+settings+"\n")
}

func withWebServer(t *testing.T, handler http.Handler) *user {
	return withServer(t, fmt.Sprintf("url = %q", listenOn(t, handler)))
}

// withProgram starts a user whose server is this test binary, with a quirk that serveFakeMCP knows.
func withProgram(t *testing.T, quirk string) *user {
	self, _ := os.Executable()
	return withServer(t, fmt.Sprintf("command = [%q]\nenv = {RUN_AS_MCP_SERVER = %q}", self, "fake "+quirk))
}

// serveFakeMCP serves on standard input and output.
func serveFakeMCP(quirk string) {
	server := newFakeMCP("ping", "crash")
	folder, _ := os.Getwd()
	fmt.Print(map[string]string{"banner": "Demo 1.0 is ready\n\n", "unended banner": "\uFEFFStarting... "}[quirk])
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		message := gjson.Parse(lines.Text())
		switch method := message.Get("method").Str; {
		case message.Get("params.name").Str == "crash":
			fmt.Fprintln(os.Stderr, "out of \x1b[2Jmemory")
			os.Exit(3)
		case quirk == "old" && server.results[method] == "" && message.Get("id").Exists():
			return
		case quirk == "logs":
			fmt.Print(`{"level":30,"id":1,"msg":"handling"}` + "\r\n[1, 2]\n\xff\n")
		case quirk == "folder":
			server.set("tools/call", fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, folder))
		case quirk == "no repository":
			server.set("tools/call", fmt.Sprintf(`{"isError":true,"content":[{"type":"text","text":%q}]}`, "no repository at "+folder))
		case quirk == "grows" && method == "tools/call":
			server.set("tools/list", toolList("ping", "unlocked"))
			fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		}
		fmt.Println(cmp.Or(server.answer(message), " "))
	}
}

// offered returns the names of the tools in the last request to the model.
func (s *user) offered() (names []string) {
	for _, name := range gjson.Get(s.model.Last().Body, "tools.#.function.name").Array() {
		names = append(names, name.Str)
	}
	return names
}
