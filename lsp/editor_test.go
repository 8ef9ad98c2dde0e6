package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

type object = map[string]any

// editor is the other end of the wire. Its quirks are those of real editors.
type editor struct {
	*Workspace
	t      *testing.T
	model  *modeltest.Server
	in     *os.File
	exited chan bool

	mu       sync.Mutex
	next     int
	received []gjson.Result
	buffers  map[string]string
	version  int
	shown    string   // the last document that the server showed
	unsent   []object // changes held back while lagging
	quirks   quirks
}

type quirks struct {
	capabilities                                                  string
	unattached, lagging, cannotShow, cannotAsk, typesAtLastMoment bool
	noModel                                                       bool // the settings name none, and none is running
}

const plainCapabilities = `{"window":{"workDoneProgress":true},"workspace":{"applyEdit":true}}`

func connect(t *testing.T, w *Workspace, model *modeltest.Server, q quirks) *editor {
	serverIn, in, err := os.Pipe()
	OK(t, err)
	out, serverOut, err := os.Pipe()
	OK(t, err)
	e := &editor{Workspace: w, t: t, model: model, in: in, exited: make(chan bool, 1), buffers: map[string]string{}, quirks: q}
	env := map[string]string{"HOME": w.Home, "AISERVE_BASE_URL": model.URL, "AISERVE_MODEL": "scripted", "AISERVE_LOCAL_SERVERS": model.URL}
	if q.noModel {
		env = map[string]string{"HOME": w.Home, "AISERVE_LOCAL_SERVERS": model.URL + "/nothing"}
	}
	a := assistant.New(config.Sources{Getenv: func(name string) string { return env[name] }})
	go func() {
		orderly := Serve(t.Context(), serverIn, serverOut, a, "test")
		a.Close()
		_ = serverOut.Close()
		e.exited <- orderly
		close(e.exited)
	}()
	go e.read(bufio.NewReader(out))
	t.Cleanup(e.leave)
	return e
}

func launch(t *testing.T, archive string, q quirks, scripts ...modeltest.Script) *editor {
	e := connect(t, Make(t, archive), modeltest.New(t, scripts...), q)
	e.initialize(e.URI(""))
	return e
}

func (e *editor) initialize(root any) gjson.Result {
	if e.quirks.capabilities == "" {
		e.quirks.capabilities = plainCapabilities
	}
	result := e.call("initialize", object{"rootUri": root, "capabilities": json.RawMessage(e.quirks.capabilities)})
	e.notify("initialized", object{})
	return result
}

func (e *editor) step(name string, run func(*testing.T)) { e.Step(&e.t, name, run) }

func (e *editor) leave() {
	_ = e.in.Close()
	<-e.exited
}

func (e *editor) raw(text string) { _, _ = io.WriteString(e.in, text) }

func (e *editor) send(message object) {
	message["jsonrpc"] = "2.0"
	body, _ := json.Marshal(message)
	e.raw(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body))
}

func (e *editor) notify(method string, params any) {
	e.send(object{"method": method, "params": params})
}

func (e *editor) start(method string, params any) int {
	e.next++
	e.send(object{"id": e.next, "method": method, "params": params})
	return e.next
}

// response waits for the whole response to a request.
func (e *editor) response(id int) (found gjson.Result) {
	e.t.Helper()
	Eventually(e.t, fmt.Sprint("response ", id), func() bool {
		responses := e.matching(func(m gjson.Result) bool { return !m.Get("method").Exists() && m.Get("id").Int() == int64(id) })
		found = append(responses, found)[0]
		return len(responses) > 0
	})
	return found
}

func (e *editor) call(method string, params any) gjson.Result {
	e.t.Helper()
	response := e.response(e.start(method, params))
	Equal(e.t, response.Get("error").Raw, "")
	return response.Get("result")
}

func (e *editor) matching(keep func(gjson.Result) bool) []gjson.Result {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.received), func(m gjson.Result) bool { return !keep(m) })
}

// seen returns a field of each message with this method that has it.
func (e *editor) seen(method, path string) (values []string) {
	for _, message := range e.matching(func(m gjson.Result) bool { return m.Get("method").Str == method && m.Get("params."+path).Exists() }) {
		values = append(values, message.Get("params."+path).String())
	}
	return values
}

func (e *editor) read(out *bufio.Reader) {
	for {
		header, err := textproto.NewReader(out).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		if _, err := io.ReadFull(out, body); err != nil {
			return
		}
		message := gjson.ParseBytes(body)
		e.mu.Lock()
		if e.received = append(e.received, message); message.Get("method").Exists() && message.Get("id").Exists() {
			reply := e.serve(message.Get("method").Str, message.Get("params"))
			reply["id"] = message.Get("id").Value()
			e.send(reply)
		}
		e.mu.Unlock()
	}
}

func (e *editor) serve(method string, params gjson.Result) object {
	switch method {
	case "window/showDocument":
		if e.quirks.cannotShow {
			return object{"error": object{"code": -32601, "message": "unknown"}}
		}
		e.load(params.Get("uri").Str)
		return object{"result": object{"success": true}}
	case "window/showMessageRequest":
		if e.quirks.cannotAsk {
			return object{"error": object{"code": -32601, "message": "unknown"}}
		}
		return object{"result": params.Get("actions.0").Value()}
	case "aiserve/save":
		uri := params.Get("uri").Str
		err := os.WriteFile(workspace.PathOf(uri), []byte(e.buffers[uri]), 0o600)
		e.notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
		return object{"result": object{"saved": err == nil}}
	case "workspace/applyEdit":
		for uri, edits := range params.Get("edit.changes").Map() {
			e.apply(uri, edits)
		}
		for _, change := range params.Get("edit.documentChanges").Array() {
			switch uri := change.Get("textDocument.uri").Str; {
			case change.Get("kind").Str == "create":
				e.load(change.Get("uri").Str)
			case e.quirks.typesAtLastMoment: // and so, like Neovim, skips the edit and says that it applied it
				e.quirks.typesAtLastMoment = false
				e.splice(uri, 0, 0, "# typed\r\n")
			default:
				e.apply(uri, change.Get("edits"))
			}
		}
		return object{"result": object{"applied": true}}
	}
	return object{"result": nil}
}

func (e *editor) apply(uri string, edits gjson.Result) {
	for _, edit := range slices.Backward(edits.Array()) {
		var where workspace.Range
		_ = json.Unmarshal([]byte(edit.Get("range").Raw), &where)
		start, end := workspace.UTF16.Offsets(e.buffers[uri], where)
		if _, open := e.buffers[uri]; !open || workspace.UTF16.Range(e.buffers[uri], start, end) != where {
			e.t.Errorf("an edit at %v is outside %s:\n%s", where, uri, e.buffers[uri])
		}
		e.splice(uri, start, end, edit.Get("newText").Str)
	}
}

func (e *editor) load(uri string) {
	e.shown = uri
	if _, open := e.buffers[uri]; !open {
		text, _ := os.ReadFile(workspace.PathOf(uri))
		if e.buffers[uri] = string(text); !e.quirks.unattached || !strings.HasSuffix(uri, ".md") {
			e.notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "version": e.version, "text": string(text)}})
		}
	}
}

func (e *editor) splice(uri string, start, end int, text string) {
	e.version++
	change := object{"range": workspace.UTF16.Range(e.buffers[uri], start, end), "text": text}
	e.buffers[uri] = e.buffers[uri][:start] + text + e.buffers[uri][end:]
	e.unsent = append(e.unsent, object{"textDocument": object{"uri": uri, "version": e.version}, "contentChanges": []any{change}})
	if e.quirks.lagging {
		e.report(1)
	} else {
		e.report(0)
	}
}

// report tells the server of all changes but the last few.
func (e *editor) report(except int) {
	for ; len(e.unsent) > except; e.unsent = e.unsent[1:] {
		e.notify("textDocument/didChange", e.unsent[0])
	}
}

func (e *editor) open(name string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.load(e.URI(name))
	return e.URI(name)
}

// typeIn inserts text before the first place that holds before, or with "" at the end.
func (e *editor) typeIn(uri, before, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := strings.Index(e.buffers[uri], before)
	if before == "" {
		at = len(e.buffers[uri])
	}
	e.splice(uri, at, at, text)
	e.report(0)
}

// answer waits until the last shown document holds text, and returns its URI and all that it holds.
func (e *editor) answer(text string) (uri, all string) {
	e.t.Helper()
	Eventually(e.t, fmt.Sprintf("%q in the answer", text), func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		uri, all = e.shown, e.buffers[e.shown]
		return strings.HasSuffix(uri, ".md") && strings.Contains(all, text)
	})
	return uri, all
}

func (e *editor) actions(uri string, line int, context object) []gjson.Result {
	e.mu.Lock()
	e.report(0)
	e.mu.Unlock()
	at := workspace.Position{Line: line - 1}
	return e.call("textDocument/codeAction", object{"textDocument": object{"uri": uri}, "range": workspace.Range{Start: at, End: at}, "context": context}).Array()
}

func (e *editor) pick(uri string, line int, title string, diagnostics ...object) {
	e.t.Helper()
	actions := e.actions(uri, line, object{"diagnostics": diagnostics})
	i := slices.IndexFunc(actions, func(a gjson.Result) bool { return a.Get("title").Str == "Ask AI: "+title })
	if i < 0 {
		e.t.Fatalf("%q is not among %v", title, actions)
	}
	e.call("workspace/executeCommand", actions[i].Get("command").Value())
}

// ended waits until progress has ended so many times.
func (e *editor) ended(times int) {
	e.t.Helper()
	Eventually(e.t, "the end of progress", func() bool { return strings.Count(fmt.Sprint(e.seen("$/progress", "value.kind")), "end") >= times })
}
