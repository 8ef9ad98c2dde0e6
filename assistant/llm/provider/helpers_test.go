package provider

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// mock is a server on loopback with a handler for each path.
type mock struct {
	URL string

	mu      sync.Mutex
	bodies  []string // of POSTs
	traffic strings.Builder
}

type (
	handler func(w *modeltest.Writer, body gjson.Result)
	routes  map[string]handler // "" takes every other path
)

func serve(t testing.TB, paths routes) *mock {
	m := &mock{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		fmt.Fprintln(&m.traffic, r.URL, r.Header)
		if r.Method == http.MethodPost {
			m.bodies = append(m.bodies, string(body))
		}
		m.mu.Unlock()
		for _, path := range []string{r.URL.Path, ""} {
			if handle, ok := paths[path]; ok {
				handle(&modeltest.Writer{ResponseWriter: w, Request: r}, gjson.ParseBytes(body))
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func (m *mock) posts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bodies
}

func (m *mock) last() string { return m.posts()[len(m.posts())-1] }

func (m *mock) seen() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.traffic.String()
}

func page(body string) handler { return refuse(http.StatusOK, body) }

func refuse(status int, body string) handler {
	return func(w *modeltest.Writer, _ gjson.Result) { modeltest.Fail(status, body)(w) }
}

func events(data ...string) handler {
	return func(w *modeltest.Writer, _ gjson.Result) {
		for _, each := range data {
			if kind := gjson.Get(each, "type").Str; kind != "" {
				w.Raw("event: " + kind + "\n")
			}
			w.Event(each)
		}
	}
}

// sequence uses each handler once, and then keeps to the last.
func sequence(handlers ...handler) handler {
	var mu sync.Mutex
	return func(w *modeltest.Writer, body gjson.Result) {
		mu.Lock()
		next := handlers[0]
		handlers = handlers[min(1, len(handlers)-1):]
		mu.Unlock()
		next(w, body)
	}
}

// strict answers 400 to a request in which fault finds something.
func strict(fault func(body gjson.Result) string, next handler) handler {
	return func(w *modeltest.Writer, body gjson.Result) {
		if message := fault(body); message != "" {
			refuse(http.StatusBadRequest, fmt.Sprintf(`{"error":{"type":"invalid_request_error","message":%q}}`, message))(w, body)
		} else {
			next(w, body)
		}
	}
}

// settingsOf loads a config file, with variables given as names and values. No default port is probed.
func settingsOf(t testing.TB, file string, variables ...string) config.Settings {
	t.Helper()
	if !strings.Contains(file, "local_servers") {
		file = "local_servers = []\n" + file
	}
	w := Make(t, "-- ~/.config/aiserve/config.toml --\n"+file)
	env := map[string]string{"HOME": w.Home}
	for i := 0; i < len(variables); i += 2 {
		env[variables[i]] = variables[i+1]
	}
	settings, err := config.Sources{Getenv: func(name string) string { return env[name] }}.Load("")
	OK(t, err)
	return settings
}

func mustFind(t testing.TB, settings config.Settings, name string) Endpoint {
	t.Helper()
	endpoint, err := new(Finder).Find(t.Context(), settings, name)
	OK(t, err)
	return endpoint
}

// endpointAt finds a provider's model at a mock. More is further lines of its table.
func endpointAt(t testing.TB, server *mock, provider, name, more string) Endpoint {
	t.Helper()
	table := fmt.Sprintf("[models.it]\nprovider = %q\nmodel = %q\nbase_url = \"%s/v1\"\nkey_variable = \"KEY\"\n%s", provider, name, server.URL, more)
	return mustFind(t, settingsOf(t, table, "KEY", "the-key"), "it")
}

// conversation is a conversation, kept as a turn keeps it.
type conversation struct {
	model.Request
	text, reasoning string // of the last reply
	reply           model.Reply
}

func newConversation() *conversation {
	return &conversation{Request: model.Request{
		Messages: []model.Message{{Role: model.System, Text: "Be brief."}, {Role: model.User, Text: "What is here?"}},
		Tools:    []model.Tool{{Name: "list_dir", Description: "Lists a folder."}},
	}}
}

// withForeignCalls is a conversation that other providers have made calls in, with ids of their own.
func withForeignCalls() *conversation {
	c := newConversation()
	for _, id := range []string{"functions.list_dir:0", "functions.list_dir:0", "call_" + strings.Repeat("x", 70)} {
		c.Messages = append(c.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "list_dir", Arguments: `{"path":`}, {ID: id + "b", Name: "list_dir", Arguments: "[]"}}},
			model.Message{Role: model.ToolResult, CallID: id, Text: "a.go"}, model.Message{Role: model.ToolResult, CallID: id + "b", Text: ""})
	}
	return c
}

// step calls the model, and adds its reply and then the results of its calls, or another question.
func (c *conversation) step(t testing.TB, e model.Model) (err error) {
	c.text, c.reasoning = "", ""
	c.reply, err = e.Stream(t.Context(), c.Request, func(delta model.Delta) { c.text, c.reasoning = c.text+delta.Text, c.reasoning+delta.Reasoning })
	if err != nil {
		return err
	}
	c.Messages = append(c.Messages, model.Message{Role: model.Assistant, Text: c.text, Reasoning: c.reasoning, Calls: c.reply.Calls, Opaque: c.reply.Opaque})
	for _, call := range c.reply.Calls {
		c.Messages = append(c.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: "a.go"})
	}
	if len(c.reply.Calls) == 0 {
		c.Messages = append(c.Messages, model.Message{Role: model.User, Text: "And then?"})
	}
	return nil
}

func (c *conversation) withImage() *conversation {
	c.Messages[1].Images = []model.Image{{Name: "a.png", Type: "image/png", Data: []byte("png")}}
	return c
}

// unknownField names a field of object that is not among the allowed ones.
func unknownField(object gjson.Result, allowed string) string {
	for name := range object.Map() {
		if !strings.Contains(" "+allowed+" ", " "+name+" ") {
			return "Extra inputs are not permitted: " + name
		}
	}
	return ""
}
