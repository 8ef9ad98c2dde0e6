package acp

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	password = "hunter2-Zq81-vault-77"
	cart     = "package shop\n\nfunc Total(cents int) int {\n\treturn Price(cents)\n}\n\n\n\n\n\nfunc Empty() {}\n"
	shop     = "-- go.mod --\nmodule shop\n-- .env --\nDB_PASSWORD=" + password + "\nPLAIN=on\n-- cart.go --\n" + cart +
		"-- price.go --\npackage shop\n\n// Price adds the tax.\nfunc Price(cents int) int { return cents + len(\"" + password + "\") }\n"
)

type object = map[string]any

// client is an editor whose buffers are saved whenever they are written through it, as Zed's are.
type client struct {
	*Workspace
	t         *testing.T
	model     *modeltest.Server
	assistant *assistant.Assistant
	session   string
	in        io.WriteCloser
	ended     chan struct{}

	mu       sync.Mutex
	env      map[string]string
	received []gjson.Result
	buffers  map[string]string // by path, those that differ from the disk
	answer   func() string     // gives the option to choose, or "" for no answer at all
	silent   bool              // it answers no request about a file
	restyles bool              // it saves with the line ends that it hides, as editors do
	lastID   int
}

var allFiles = object{"readTextFile": true, "writeTextFile": true}

// begin starts a server, and a session in it.
func begin(t *testing.T, scripts ...modeltest.Script) *client {
	return connect(t, allFiles, scripts...).open()
}

func connect(t *testing.T, files object, scripts ...modeltest.Script) *client {
	t.Parallel()
	c := &client{Workspace: Make(t, shop), t: t, model: modeltest.New(t, scripts...), buffers: map[string]string{}, ended: make(chan struct{})}
	c.answer = func() string { return "Apply" }
	c.env = map[string]string{"HOME": c.Home, "AISERVE_BASE_URL": c.model.URL, "AISERVE_LOCAL_SERVERS": c.model.URL, "AISERVE_ANSWER_CACHE": "false"}
	c.assistant = assistant.New(config.Sources{Getenv: func(name string) (value string) {
		c.locked(func() { value = c.env[name] })
		return value
	}})
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	c.in = in
	go func() {
		defer close(c.ended)
		Serve(t.Context(), serverIn, serverOut, c.assistant, c.Root, "1")
	}()
	go c.listen(out)
	t.Cleanup(func() {
		_, _ = in.Close(), out.Close()
		<-c.ended
		c.assistant.Close()
	})
	c.result("initialize", object{"protocolVersion": 1, "clientCapabilities": object{"fs": files}})
	return c
}

func (c *client) open() *client {
	c.session = c.result("session/new", object{"cwd": c.Root, "mcpServers": []any{}}).Get("sessionId").Str
	return c
}

func (c *client) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) listen(out io.Reader) {
	lines := bufio.NewReader(out)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		message := gjson.Parse(line)
		c.locked(func() { c.received = append(c.received, message) })
		if message.Get("method").Exists() && message.Get("id").Exists() {
			go c.serve(message)
		}
	}
}

func (c *client) serve(request gjson.Result) {
	response, path := object{"id": request.Get("id").Int()}, request.Get("params.path").Str
	c.mu.Lock()
	text, unsaved := c.buffers[path]
	answer, silent, restyles := c.answer, c.silent, c.restyles
	c.mu.Unlock()
	switch method := request.Get("method").Str; {
	case method == "session/request_permission":
		option := answer()
		if option == "" {
			return
		}
		response["result"] = object{"outcome": object{"outcome": "selected", "optionId": option}}
	case silent:
		return
	case method == "fs/write_text_file":
		c.locked(func() { delete(c.buffers, path) })
		content := request.Get("params.content").Str
		if restyles {
			content = strings.ReplaceAll(content, "\n", "\r\n")
		}
		response["result"] = os.WriteFile(path, []byte(content), 0o600)
	case unsaved:
		response["result"] = object{"content": text}
	default:
		if raw, err := os.ReadFile(path); err == nil {
			response["result"] = object{"content": strings.ReplaceAll(string(raw), "\r\n", "\n")}
		} else {
			response["error"] = object{"code": -32002, "message": "not found"}
		}
	}
	c.send(response)
}

// closeBuffer drops a buffer without saving it.
func (c *client) closeBuffer(name string) { c.locked(func() { delete(c.buffers, c.Path(name)) }) }

// typeIn gives a file a buffer that differs from the disk.
func (c *client) typeIn(name, text string) { c.locked(func() { c.buffers[c.Path(name)] = text }) }

func (c *client) onQuestion(answer func() string) { c.locked(func() { c.answer = answer }) }

func (c *client) send(message object) {
	message["jsonrpc"] = "2.0"
	line, _ := json.Marshal(message)
	_, _ = c.in.Write(append(line, '\n')) // It fails only once the test has ended.
}

// start sends a request, and returns the function that waits for its response.
func (c *client) start(method string, params object) func() gjson.Result {
	c.lastID++
	id := int64(c.lastID)
	c.send(object{"id": id, "method": method, "params": params})
	return func() gjson.Result {
		return c.await(method+"'s response", func(message gjson.Result) bool {
			return !message.Get("method").Exists() && message.Get("id").Int() == id
		})
	}
}

func (c *client) await(what string, matches func(gjson.Result) bool) (found gjson.Result) {
	c.t.Helper()
	Eventually(c.t, what, func() bool {
		for _, message := range c.messages() {
			if matches(message) {
				found = message
			}
		}
		return found.Exists()
	})
	return found
}

func (c *client) awaitText(part string) gjson.Result {
	c.t.Helper()
	return c.await(part, func(message gjson.Result) bool { return strings.Contains(message.Raw, part) })
}

func (c *client) messages() (all []gjson.Result) {
	c.locked(func() { all = c.received })
	return all
}

func (c *client) forget() { c.locked(func() { c.received = nil }) }

func (c *client) result(method string, params object) gjson.Result {
	c.t.Helper()
	response := c.start(method, params)()
	Equal(c.t, response.Get("error").Raw, "")
	return response.Get("result")
}

// promptOf takes a string for a block of text.
func (c *client) promptOf(blocks ...any) object {
	for i, block := range blocks {
		if text, ok := block.(string); ok {
			blocks[i] = object{"type": "text", "text": text}
		}
	}
	return object{"sessionId": c.session, "prompt": blocks}
}

func (c *client) ask(blocks ...any) {
	c.t.Helper()
	Equal(c.t, c.result("session/prompt", c.promptOf(blocks...)).Get("stopReason").Str, "end_turn")
}

// updates gives one field of each update of a kind so far.
func (c *client) updates(kind, field string) (values []string) {
	for _, message := range c.messages() {
		if update := message.Get("params.update"); update.Get("sessionUpdate").Str == kind {
			values = append(values, update.Get(field).String())
		}
	}
	return values
}

func (c *client) text() string {
	return strings.Join(c.updates("agent_message_chunk", "content.text"), "")
}

// requests gives one field of each request of a method so far.
func (c *client) requests(method, field string) (values []string) {
	for _, message := range c.messages() {
		if message.Get("method").Str == method {
			values = append(values, message.Get("params."+field).String())
		}
	}
	return values
}
