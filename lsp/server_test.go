package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheLifeCycle(t *testing.T) {
	t.Parallel()
	e := connect(t, Make(t, cart), modeltest.New(t), quirks{})
	e.step("initialize", func(t *testing.T) {
		Equal(t, e.response(e.start("aiserve/status", nil)).Get("error.code").Int(), -32002)
		claimed := e.initialize(e.URI("")).Get("capabilities.@keys").Raw
		Equal(t, claimed, `["positionEncoding","textDocumentSync","codeActionProvider","executeCommandProvider","inlineCompletionProvider","workspace"]`)
		Eventually(t, "the index", func() bool { return e.call("aiserve/status", nil).Get("index").Raw == `{"ready":true,"files":1}` })
	})

	e.step("folders and settings change", func(t *testing.T) {
		e.Write("~/second/a.go", "")
		e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{{"uri": e.URI("~/second")}}, "removed": []object{{"uri": e.URI("")}}}})
		e.notify("workspace/didChangeConfiguration", object{"settings": object{"aiserve": object{"model": "chosen"}, "gopls": object{"x": 1}}})
		status := e.call("aiserve/status", nil)
		Equal(t, []string{status.Get("roots.@flatten").Array()[0].Str, status.Get("model").Str}, []string{e.Path("~/second"), "chosen"})
	})

	e.step("shutdown and exit", func(t *testing.T) {
		e.call("shutdown", nil)
		Equal(t, e.response(e.start("aiserve/status", nil)).Get("error.code").Int(), -32600)
		e.notify("exit", nil)
		Equal(t, <-e.exited, true)
	})

	e.step("exit with no shutdown", func(t *testing.T) {
		hasty := launch(t, "", quirks{})
		hasty.notify("exit", nil)
		Equal(t, <-hasty.exited, false)
	})
}

func TestChatStreamsItsEventsBeforeItsResult(t *testing.T) {
	t.Parallel()
	pieces := slices.Repeat([]string{"词😀 "}, 2000)
	e := launch(t, cart, quirks{}, modeltest.Say(append([]string{"<think>hm</think>"}, pieces...)...))
	result := e.call("aiserve/chat", object{"text": "hi", "partialResultToken": 7, "workDoneToken": "work"})
	var kinds []string
	text := ""
	for _, message := range e.matching(func(m gjson.Result) bool { return m.Get("params.token").Raw == "7" }) {
		if kinds = append(kinds, message.Get("params.value.type").Str); kinds[len(kinds)-1] == "text" {
			text += message.Get("params.value.text").Str
		}
	}
	Equal(t, slices.Compact(kinds), []string{"start", "context", "reasoning", "text", "usage"})
	Equal(t, []string{text, result.Get("text").Str}, slices.Repeat([]string{strings.Join(pieces, "")}, 2))
	Equal(t, e.seen("$/progress", "value.kind"), []string{"begin", "end"})
	Equal(t, result.Get("usage").Raw, `{"input":900,"output":40,"cached":800}`)
	Equal(t, e.call("aiserve/complete", object{"text": "@to"}).Get("items.0.text").Str, "@total")
}

func TestCancelGivesAResultAndTheEndOfInputEndsTheServer(t *testing.T) {
	t.Parallel()
	e := launch(t, "", quirks{}, modeltest.Pause("Half", nil), modeltest.Pause("Again", nil))
	chat := func(want string) int {
		id := e.start("aiserve/chat", object{"text": "hi", "partialResultToken": "t"})
		Eventually(e.t, want, func() bool { return slices.Contains(e.seen("$/progress", "value.text"), want) })
		return id
	}
	e.step("cancel", func(t *testing.T) {
		id := chat("Half")
		e.notify("$/cancelRequest", object{"id": id})
		result := e.response(id).Get("result")
		Equal(t, []string{result.Get("finish").Str, result.Get("text").Str}, []string{"cancelled", "Half"})
	})

	e.step("the end of input", func(t *testing.T) {
		chat("Again")
		e.leave()
		e := connect(t, e.Workspace, e.model, quirks{})
		e.initialize(e.URI(""))
		conversation := e.call("aiserve/chat", object{"text": "/switch 1"}).Get("conversation").Str
		e.call("aiserve/chat", object{"text": "go on", "conversation": conversation})
		Contains(t, e.model.Last().Prompt(), "Again")
	})
}

func TestChangesApplyInWireOrderInEachEncoding(t *testing.T) {
	t.Parallel()
	for encoding, column := range map[string]int{"utf-8": 6, "utf-16": 4, "utf-32": 3} {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			e := connect(t, Make(t, "-- a.txt --\n# 😀 end\n"), modeltest.New(t), quirks{capabilities: `{"general":{"positionEncodings":["latin-1","` + encoding + `","utf-16"]}}`})
			Equal(t, e.initialize(e.URI("")).Get("capabilities.positionEncoding").Str, encoding)
			uri, typed := e.open("a.txt"), ""
			for i := range 300 {
				at := workspace.Position{Character: column + i}
				typed += fmt.Sprint(i % 7)
				e.notify("textDocument/didChange", object{"textDocument": object{"uri": uri, "version": i + 2},
					"contentChanges": []object{{"range": workspace.Range{Start: at, End: at}, "text": typed[i:]}}})
			}
			id := e.start("aiserve/chat", object{"text": "?", "location": workspace.Location{URI: uri}})
			e.notify("textDocument/didChange", object{"textDocument": object{"uri": uri}, "contentChanges": []object{{"text": "too late"}}})
			e.response(id)
			Contains(t, e.model.Last().Question(), "# 😀"+typed+" end")
		})
	}
}

func TestNoBadMessageEndsTheServer(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{})
	uri := e.open("cart.py")
	for _, text := range []string{
		"Content-Length: 9\r\n\r\n{not json", "Content-Length: 0\r\n\r\n", "Content-Length: 2\r\n\r\n[]", "garbage\r\n\r\n", "Content-Length: -4\r\n\r\n",
		"Content-Length: 1073741824\r\n\r\n{}", "Content-Length: 3\r\n\r\n{\"longer\":\"than it says\"}", strings.Repeat("x", 100_000),
	} {
		e.step(fmt.Sprintf("%.30q", text), func(t *testing.T) {
			e.raw(text)
			e.call("aiserve/status", nil)
		})
	}
	e.notify("$/unknown", nil)
	e.notify("textDocument/didOpen", object{"textDocument": 7})
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": uri + "x"}, "contentChanges": []object{{"text": "x"}}})
	wild := workspace.Range{Start: workspace.Position{Line: -1, Character: -1}, End: workspace.Position{Line: -1}}
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": uri}, "contentChanges": []object{{"range": wild, "text": "# top\n"}}})
	for _, test := range []struct {
		method string
		params any
		code   int64
	}{
		{"no/such", nil, -32601}, {"aiserve/chat", object{"text": 7}, -32602}, {"aiserve/chat", object{"text": " "}, -32602},
		{"aiserve/chat", object{"text": "hi", "conversation": "../x"}, -32602}, {"workspace/executeCommand", object{"command": "rm"}, -32602},
		{"initialize", object{}, -32600},
	} {
		e.step(test.method, func(t *testing.T) {
			Equal(t, e.response(e.start(test.method, test.params)).Get("error.code").Int(), test.code)
		})
	}

	wild.Start = workspace.Position{Line: 1 << 40, Character: 1 << 40}
	e.call("aiserve/chat", object{"text": "?", "location": workspace.Location{URI: uri, Range: wild}})
	Contains(t, e.model.Last().Question(), "# top\ndef total(items):")
}
