// Package faults puts aiserve through crashes, full disks, damaged files, long use and input past
// its limits. Each test is short unless a flag says otherwise: see docs/limits.md.
package faults

import (
	"cmp"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/rpc/conn"
)

var seed = flag.Uint64("seed", 1, "the seed of all random choices")

type object = map[string]any

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

// window is an editor that says yes to everything, and reports each change at once.
type window struct {
	*conn.Conn
	t *testing.T

	mu      sync.Mutex
	buffers map[string]string
	version int
	notices []string
	begun   int // work-done progress
	ended   int
}

func newWindow(t *testing.T, fromServer io.Reader, toServer io.Writer) *window {
	w := &window{Conn: conn.New(t.Context(), fromServer, toServer, codec{}), t: t, buffers: map[string]string{}}
	methods := map[string]conn.Method{
		"$/progress":                     conn.Notification(w.progress),
		"window/workDoneProgress/create": conn.Notification(func(struct{}) {}),
		"window/showDocument":            conn.Immediate(w.showDocument),
		"window/showMessageRequest":      conn.Immediate(func(params struct{ Actions []object }) (any, error) { return params.Actions[0], nil }),
		"workspace/applyEdit":            conn.Immediate(w.applyEdit),
	}
	go w.Serve(func(name string) (conn.Method, error) { return methods[name], nil })
	return w
}

func (w *window) initialize(root string) error {
	err := w.call("initialize", object{"rootUri": workspace.URIOf(root), "capabilities": object{"window": object{"workDoneProgress": true}}}, nil)
	w.Notify("initialized", object{})
	return err
}

func (w *window) call(method string, params, result any) error {
	return w.Call(2*time.Minute, method, params, result)
}

func (w *window) chat(params object) (outcome assistant.Outcome, err error) {
	params["partialResultToken"] = "events"
	err = w.call("aiserve/chat", params, &outcome)
	return outcome, err
}

// ask runs a turn that must succeed.
func (w *window) ask(conversation, text string) assistant.Outcome {
	w.t.Helper()
	outcome, err := w.chat(object{"conversation": conversation, "text": text})
	OK(w.t, err)
	return outcome
}

func (w *window) progress(params struct {
	Value struct{ Kind, Type, Text string }
}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch cmp.Or(params.Value.Kind, params.Value.Type) {
	case "begin":
		w.begun++
	case "end":
		w.ended++
	case "notice":
		w.notices = append(w.notices, params.Value.Text)
	}
}

// told returns the notices since it was last called.
func (w *window) told() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	notices := w.notices
	w.notices = nil
	return strings.Join(notices, "\n")
}

func (w *window) showDocument(params struct{ URI string }) (any, error) {
	w.open(params.URI)
	return object{"success": true}, nil
}

type textEdit struct {
	Range   workspace.Range
	NewText string
}

func (w *window) applyEdit(params struct {
	Edit struct{ Changes map[string][]textEdit }
}) (any, error) {
	for uri, edits := range params.Edit.Changes {
		for _, edit := range slices.Backward(edits) {
			w.change(uri, func(text string) (int, int, string) {
				start, end := workspace.UTF16.Offsets(text, edit.Range)
				return start, end, edit.NewText
			})
		}
	}
	return object{"applied": true}, nil
}

func (w *window) open(uri string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, open := w.buffers[uri]; !open {
		text, _ := os.ReadFile(workspace.PathOf(uri)) // a full disk may have none
		w.buffers[uri] = string(text)
		w.Notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "version": w.version, "text": string(text)}})
	}
}

// change replaces the bytes that choose picks, if the document is open.
func (w *window) change(uri string, choose func(text string) (start, end int, replacement string)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if text, open := w.buffers[uri]; open {
		start, end, replacement := choose(text)
		w.buffers[uri], w.version = text[:start]+replacement+text[end:], w.version+1
		w.Notify("textDocument/didChange", object{
			"textDocument": object{"uri": uri, "version": w.version}, "contentChanges": []object{{"range": workspace.UTF16.Range(text, start, end), "text": replacement}},
		})
	}
}

// documents returns the text of each open one.
func (w *window) documents() map[string]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.buffers)
}

func (w *window) closeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for uri := range w.buffers {
		w.Notify("textDocument/didClose", object{"textDocument": object{"uri": uri}})
	}
	clear(w.buffers)
}
