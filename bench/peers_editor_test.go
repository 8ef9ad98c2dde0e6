package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/rpc/conn"
)

const (
	openingWord  = "Foremost"
	answerTokens = 500
	tokenTime    = time.Second / 50
)

// firstWord times the Explain action of each server, to the edit that holds the answer's first word.
func (c contest) firstWord(b *testing.B, lspAI string) {
	peer := site{lspAI, c.root, b.TempDir(), c.model}
	var ours, theirs, oursFromStart, theirsFromStart []time.Duration
	for b.Loop() {
		f := c.functions[len(ours)]
		e := openEditor(b, peer, lspAISettings(c.model))
		chosen, shown := e.explain(f)
		theirs, theirsFromStart = append(theirs, shown.Sub(chosen)), append(theirsFromStart, shown.Sub(e.started))

		e = c.openAiserve(b)
		_, shown = e.explain(f)
		oursFromStart = append(oursFromStart, shown.Sub(e.started))

		e = c.openAiserve(b)
		e.waitForIndex()
		chosen, shown = e.explain(f)
		ours = append(ours, shown.Sub(chosen))
	}
	b.ReportMetric(milliseconds(ours), "aiserve-ms")
	b.ReportMetric(milliseconds(theirs), "lsp-ai-ms")
	b.ReportMetric(milliseconds(theirs)/milliseconds(ours), "x-sooner")
	b.ReportMetric(milliseconds(oursFromStart), "aiserve-from-start-ms")
	b.ReportMetric(milliseconds(theirsFromStart)/milliseconds(oursFromStart), "x-sooner-from-start")
}

// lspAISettings leave it nothing to do but call the model: no crawling and no embeddings.
func lspAISettings(model *modeltest.Server) object {
	return object{
		"memory": object{"file_store": object{}},
		"models": object{"scripted": object{"type": "open_ai", "chat_endpoint": model.URL + "/chat/completions", "model": "scripted", "auth_token": "none"}},
		"actions": []object{{"action_display_name": "Explain", "model": "scripted", "parameters": object{
			"max_tokens": answerTokens, "messages": []object{{"role": "user", "content": "Explain this.\n{SELECTED_TEXT}"}},
		}}},
	}
}

// pacedAnswer writes at the same pace for everybody, and streams if it is asked to.
func pacedAnswer(model *modeltest.Server) modeltest.Script {
	return func(w *modeltest.Writer) {
		streams, whole := gjson.Get(model.Last().Body, "stream").Bool(), ""
		for n, token := 1, openingWord; n <= answerTokens && w.Request.Context().Err() == nil; n, token = n+1, " word" {
			time.Sleep(time.Until(w.Arrived.Add(time.Duration(n) * tokenTime)))
			if whole += token; streams {
				w.Text(token)
			}
		}
		if streams {
			w.Finish("stop")
		} else {
			w.Raw(fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%q}}]}`, whole))
		}
	}
}

// plainEditor knows LSP and nothing of the server that it has started.
type plainEditor struct {
	*server
	shown chan time.Time // when an edit with the opening word arrived
}

func (c contest) openAiserve(b *testing.B) plainEditor {
	c.home = b.TempDir()
	return openEditor(b, c.site, object{"context_tokens": peerBudget})
}

func openEditor(b *testing.B, s site, settings object) plainEditor {
	e := plainEditor{&server{b: b, model: s.model, started: time.Now()}, make(chan time.Time, 1)}
	command, in, out, log := s.start(b, "--stdio")
	go func() { _, _ = io.Copy(os.Stderr, log) }()
	e.process, e.Conn = command.Process, conn.New(b.Context(), out, in, codec{})
	go e.Serve(func(method string) (conn.Method, error) {
		return conn.Immediate(func(params json.RawMessage) (any, error) {
			if method == "workspace/applyEdit" {
				e.apply(params)
			}
			return object{"applied": true, "success": true}, nil
		}), nil
	})
	e.call("initialize", object{"rootUri": workspace.URIOf(s.root), "initializationOptions": settings, "capabilities": object{
		"window": object{"workDoneProgress": true, "showDocument": object{"support": true}}, "workspace": object{"applyEdit": true},
	}}, nil)
	e.Notify("initialized", object{})
	return e
}

func (e plainEditor) apply(edit []byte) {
	if bytes.Contains(edit, []byte(openingWord)) {
		e.shown <- time.Now()
	}
}

func (e plainEditor) open(f function) {
	text := strings.Join(linesOf(e.b, f.path()), "\n")
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": f.location.URI, "languageId": "go", "version": 1, "text": text}})
}

// explain chooses the action at once, and stops the server when the first word is in a document.
func (e plainEditor) explain(f function) (chosen, shown time.Time) {
	defer e.stop()
	e.model.Then(pacedAnswer(e.model))
	e.open(f)
	var menu, resolved json.RawMessage
	e.call("textDocument/codeAction", object{"textDocument": object{"uri": f.location.URI}, "range": f.location.Range, "context": object{"diagnostics": []any{}}}, &menu)
	action := gjson.GetBytes(menu, `#(title%"*Explain*")`)
	chosen = time.Now()
	if command := action.Get("command"); command.Exists() {
		e.call("workspace/executeCommand", json.RawMessage(command.Raw), nil)
	} else {
		e.call("codeAction/resolve", json.RawMessage(action.Raw), &resolved)
		e.apply(resolved)
	}
	shown = receive(e.b, e.shown, "the first word")
	name, _, _ := strings.Cut(f.text(e.b), "\n")
	Contains(e.b, e.model.Last().Question(), name)
	return chosen, shown
}

func receive[T any](b *testing.B, from <-chan T, what string) (value T) {
	select {
	case value = <-from:
	case <-time.After(10 * time.Minute):
		b.Fatalf("gave up waiting for %s", what)
	}
	return value
}
