package lsp

import (
	"os"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const cart = `-- cart.py --
def total(items):
    # ai: why is this
    # so slow?
    return sum(items)
`

const usage = "\n\n*900 in (800 cached), 40 out, cost unknown · scripted*"

func TestAnAnswerStreamsIntoItsDocumentInEveryKindOfEditor(t *testing.T) {
	t.Parallel()
	for name, q := range map[string]quirks{
		"attached": {}, "not attached": {unattached: true}, "slow to report": {lagging: true},
		"opens only what it creates": {cannotShow: true, capabilities: `{"window":{"workDoneProgress":true},"workspace":{"workspaceEdit":{"resourceOperations":["create"]}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release := make(chan struct{})
			e := launch(t, cart, q, modeltest.Pause("It adds 😀\r\nup", release, " the", " prices\x1b.\n"))
			e.pick(e.open("cart.py"), 4, "Explain")
			e.answer("It adds 😀\nup")
			close(release)
			e.ended(1)
			_, text := e.answer("")
			Equal(t, text, "## Explain: total (cart.py)\n\nSent:\n- around the cursor, 43 tokens: total `cart.py:1-4`\n\n---\n\nIt adds 😀\nup the prices.\n"+usage+answerdoc.Footer)
			Lacks(t, e.seen("workspace/applyEdit", "edit"), "cart.py\":")
		})
	}
}

func TestAnEditorThatAppliesNoEditsGetsAFile(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{cannotShow: true, capabilities: `{"workspace":{"applyEdit":false}}`}, modeltest.Say("It adds up."))
	e.pick(e.open("cart.py"), 4, "Review")
	Eventually(t, "the answer in the file that was named", func() bool {
		_, path, _ := strings.Cut(strings.Join(e.seen("window/showMessage", "message"), ""), "The answer is in ")
		text, _ := os.ReadFile(path)
		return strings.Contains(string(text), "It adds up.")
	})
}

func TestTypingInTheDocumentDuringAnAnswerIsKept(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	e := launch(t, cart, quirks{lagging: true}, modeltest.Pause("First half,", release, " second half."), modeltest.Say("Because."))
	e.pick(e.open("cart.py"), 3, "why is this so slow?")
	uri, _ := e.answer("First half,")
	e.typeIn(uri, "Sent:", "My note.\n\n")
	e.typeIn(uri, "", "And why\nis that?")
	e.pick(uri, 1, "Send")
	Contains(t, e.seen("window/showMessage", "message"), "when the last answer ends")
	close(release)
	e.ended(2)
	_, text := e.answer("")
	Contains(t, text, "My note.\n\nSent:", "First half, second half."+usage+"\n\n## And why is that?\n\n> And why\n> is that?\n\nBecause."+usage+answerdoc.Footer)
	Equal(t, answerdoc.DraftIn(text), "")
	Contains(t, e.model.Last().Prompt(), "why is this so slow?\nFirst half, second half.\nAnd why\nis that?")
}

func TestAWaitingQuestionIsNotSentOnceChangedOrStopped(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(e *editor, uri string){
		"changed": func(e *editor, uri string) { e.typeIn(uri, "", " Or rather") },
		"stopped": func(e *editor, uri string) { e.pick(uri, 1, "Stop") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release := make(chan struct{})
			e := launch(t, cart, quirks{}, modeltest.Pause("Half,", release, " whole."))
			e.pick(e.open("cart.py"), 3, "why is this so slow?")
			uri, _ := e.answer("Half,")
			e.typeIn(uri, "", "And why?")
			e.pick(uri, 1, "Send")
			change(e, uri)
			e.call("aiserve/status", object{})
			close(release)
			e.ended(1)
			e.typeIn(uri, "", " Now.")
			e.pick(uri, 1, "Send")
			e.ended(2)
			Equal(t, len(e.model.Requests()), 2)
			Contains(t, e.model.Last().Question(), "And why?", " Now.")
		})
	}
}

func TestEveryWayToStop(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(e *editor, answer string){
		"in the answer": func(e *editor, answer string) { e.pick(answer, 1, "Stop") },
		"in the code":   func(e *editor, _ string) { e.pick(e.URI("cart.py"), 1, "Stop") },
		"by command":    func(e *editor, _ string) { e.call("workspace/executeCommand", object{"command": stopCommand}) },
		"by the progress bar": func(e *editor, _ string) {
			e.notify("window/workDoneProgress/cancel", object{"token": e.seen("$/progress", "token")[0]})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := launch(t, cart, quirks{}, modeltest.Pause("```python\nhalf", nil))
			e.pick(e.open("cart.py"), 4, "Explain")
			uri, _ := e.answer("half")
			stop(e, uri)
			e.ended(1)
			e.answer("```python\nhalf\n```\n\n> Stopped: the answer is incomplete.")
			Lacks(t, e.actions(uri, 1, object{}), "Ask AI: Stop")
		})
	}
}

func TestClosingTheDocumentStopsTheAnswerAndDoesNotReopenIt(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{}, modeltest.Pause("Half", nil))
	e.pick(e.open("cart.py"), 4, "Explain")
	uri, _ := e.answer("Half")
	e.mu.Lock()
	delete(e.buffers, uri)
	e.mu.Unlock()
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": uri}})
	e.ended(1)
	Eventually(t, "the answer in the file", func() bool {
		text, _ := os.ReadFile(workspace.PathOf(uri))
		return strings.Contains(string(text), "Half")
	})
}

func TestTheConversationGoesOnTomorrow(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{}, modeltest.Say("It adds up."), modeltest.Say("From a shell."), modeltest.Say("Still here."))
	e.pick(e.open("cart.py"), 4, "Explain")
	e.ended(1)
	uri, text := e.answer("It adds up.")
	OK(t, os.WriteFile(workspace.PathOf(uri), []byte("Saved note.\n\n"+text+"A draft"), 0o600))
	conversation := strings.TrimSuffix(uri[strings.LastIndex(uri, "/")+1:], ".md")
	e.call("aiserve/chat", object{"text": "Elsewhere", "conversation": conversation})
	e.leave()

	t.Run("opened by the code action", func(t *testing.T) {
		e := connect(t, e.Workspace, e.model, quirks{})
		e.initialize(e.URI(""))
		e.pick(e.open("cart.py"), 1, "Open the last conversation")
		_, text := e.answer("From a shell.")
		Contains(t, text, "Saved note.", "## Elsewhere")
		Equal(t, strings.Count(text, "It adds up."), 1)
		e.leave()
	})

	t.Run("opened by hand, in a server that has no root", func(t *testing.T) {
		e := connect(t, e.Workspace, e.model, quirks{})
		e.initialize(nil)
		e.mu.Lock()
		e.load(uri)
		e.mu.Unlock()
		e.pick(uri, 1, "Send")
		e.answer("Still here.")
		Contains(t, e.model.Last().Prompt(), "It adds up.", "From a shell.", "A draft")
	})
}

func TestAProblemIsExplainedAndAFailureIsShown(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{}, modeltest.Fail(401, `{"error":"no\nkey"}`))
	at := workspace.Position{Line: 3}
	e.pick(e.open("cart.py"), 4, "Explain this problem: sum is undefined", object{"range": workspace.Range{Start: at, End: at}, "message": "sum is undefined", "code": 7})
	e.answer("**No answer:** the model server answered 401")
	e.ended(1)
	Contains(t, e.model.Last().Question(), "cart.py:4: sum is undefined", "def total", "Explain this problem")
	Equal(t, len(e.seen("window/showMessage", "message")), 1)
}

func TestListingActionsCallsNobodyAndRespectsTheKindsAskedFor(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{})
	uri := e.open("cart.py")
	Equal(t, len(e.actions(uri, 1, object{"triggerKind": 1})), 7)
	Equal(t, len(e.actions(uri, 1, object{"only": []string{"source.organizeImports"}})), 0)
	Equal(t, e.model.Traffic(), "")
}

func TestQuestionComments(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"x := 1 // AI: why$0 one?\n// unrelated": "why one?", "$0/* ai: why? */": "why?", "  -- ai:为什么$0？\r\n": "为什么？",
		"<!-- ai: a$0 -->": "a", "# ai: one\n# two$0\n#\n# three": "one two", "# ai: above\n$0x = 1": "",
		"thai: $0food": "", `url = "http://ai:8080"$0`: "", "// openai: $0client": "", "// ai:$0": "",
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			at := strings.Index(text, "$0")
			if got := questionComment(strings.Replace(text, "$0", "", 1), at, at); got != want {
				t.Errorf("%q gives %q", text, got)
			}
		})
	}
}
