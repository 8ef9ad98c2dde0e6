package lsp

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheModelGetsOnlyTheDiagnosticsThatFollowItsEdit(t *testing.T) {
	t.Parallel()
	reported := make(chan struct{})
	e := launch(t, "-- a.py --\nprice = 1\n-- b.py --\n-- .env --\nKEY=1\n", quirks{},
		modeltest.Call("edit", `{"edits":[{"path":"a.py","old":"price","new":"import os\ncost"}]}`),
		func(w *modeltest.Writer) {
			<-reported
			modeltest.Call("list_dir", `{"path":"."}`)(w)
		},
		modeltest.Say("Done."))
	uri := e.open("a.py")
	report := func(uri string, line int, messages ...string) {
		var problems []object
		for i, message := range messages {
			problems = append(problems, object{"range": object{"start": object{"line": line + i}}, "message": message, "source": "lint"})
		}
		e.notify("aiserve/diagnostics", object{"files": []object{{"uri": uri, "diagnostics": problems}}})
	}
	report(uri, 0, "no docstring")
	turn := e.start("aiserve/chat", object{"text": "Call it cost."})
	Eventually(t, "the edit", func() bool { return strings.Contains(e.buffer(uri), "cost") })
	report(uri, 0, "os is\n unused", "no docstring")
	Eventually(t, "the next step", func() bool { return len(e.model.Requests()) == 2 })
	report(e.URI("b.py"), 4, "price is not defined")
	report(e.URI(".env"), 0, "canary")
	report("file:///elsewhere/c.py", 0, "canary")
	e.call("aiserve/status", object{})
	close(reported)
	e.response(turn)

	prompt := e.model.Last().Prompt()
	Equal(t, strings.Count(prompt, "a.py:1: os is unused (lint)"), 1)
	Contains(t, e.model.Last().Question(), "b.py:5: price is not defined")
	Lacks(t, prompt, "no docstring", "canary")
}
