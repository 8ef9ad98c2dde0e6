package lsp

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	priced    = "-- a.py --\ndef price():\r\n    # ai: double it\r\n    return \"😀\", 1\r\n"
	doubled   = "def price():\r\n    return \"😀\", 2\r\n"
	versioned = `{"window":{"workDoneProgress":true},"workspace":{"workspaceEdit":{"documentChanges":true}}}`
)

var doubling = modeltest.Code("python", "def price():\n    return \"😀\", 2")

func (e *editor) buffer(uri string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.buffers[uri]
}

func TestAnEditIsShownAppliedAndUndoneInEveryKindOfEditor(t *testing.T) {
	t.Parallel()
	for name, q := range map[string]quirks{"plain": {}, "with versions": {capabilities: versioned}, "that cannot ask": {cannotAsk: true}} {
		t.Run(name, func(t *testing.T) {
			e := launch(t, priced, q, doubling)
			uri := e.open("a.py")
			e.pick(uri, 2, "Do it: double it")
			answer, _ := e.answer("```diff\n--- a/a.py")
			if q.cannotAsk {
				Eventually(t, "the hint", func() bool { return len(e.seen("window/showMessage", "message")) > 0 })
				e.pick(uri, 1, "Apply")
			}
			e.ended(1)
			Equal(t, e.buffer(uri), doubled)
			Lacks(t, e.actions(uri, 1, object{}), "Ask AI: Apply")

			e.pick(answer, 1, "Undo the last edit")
			e.ended(2)
			Equal(t, e.buffer(uri), e.Read("a.py"))
		})
	}
}

func TestAnEditThatTheEditorSkipsButCallsAppliedIsMergedAgain(t *testing.T) {
	t.Parallel()
	e := launch(t, priced, quirks{capabilities: versioned, typesAtLastMoment: true}, doubling)
	uri := e.open("a.py")
	e.call("aiserve/chat", object{"text": "/edit double it", "location": object{"uri": uri}, "partialResultToken": 1})
	Equal(t, e.buffer(uri), "# typed\r\n"+doubled)
	Equal(t, e.seen("window/showMessageRequest", "actions.0.title"), []string{"Apply"})
	Contains(t, e.seen("$/progress", "value.diff"), "+    return")
}

func TestACodeBlockInAnAnswerCanBeApplied(t *testing.T) {
	t.Parallel()
	e := launch(t, priced, quirks{}, doubling)
	uri := e.open("a.py")
	e.pick(uri, 1, "Review")
	e.ended(1)
	answer, text := e.answer("```python")
	e.pick(answer, strings.Count(text[:strings.Index(text, "```python")], "\n")+2, "Apply this code")
	e.ended(2)
	Equal(t, e.buffer(uri), doubled)
}

func TestStopEndsAWaitingApproval(t *testing.T) {
	t.Parallel()
	e := launch(t, priced, quirks{cannotAsk: true}, doubling)
	uri := e.open("a.py")
	e.pick(uri, 1, "Refactor")
	Eventually(t, "the choices", func() bool { return strings.Contains(fmt.Sprint(e.actions(uri, 1, object{})), "Ask AI: Discard") })
	e.pick(uri, 1, "Stop")
	e.ended(1)
	Equal(t, e.buffer(uri), e.Read("a.py"))
}
