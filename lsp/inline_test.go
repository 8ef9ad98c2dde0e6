package lsp

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const pricing = `-- ~/.config/aiserve/config.toml --
completion_model = "small"
-- go.mod --
module shop
-- cart.go --
package shop

var token = "Zq7wX2mK9pL4vT8rB3nY"

func Total(it Item) int {
	return 
}
-- price.go --
package shop

type Item struct{ Cents int }
-- .env --
A=
`

func (e *editor) suggestion(uri string, line, character int) string {
	at := object{"textDocument": object{"uri": uri}, "position": object{"line": line, "character": character}}
	return e.call("textDocument/inlineCompletion", at).Get("items.0.insertText").Str
}

func TestASuggestionHasCrossFileContextAndIsTypedThrough(t *testing.T) {
	t.Parallel()
	e := launch(t, pricing, quirks{}, modeltest.Code("go", "return it.Cents * 2\n}"))
	uri := e.open("cart.go")
	e.step("it has context, masked", func(t *testing.T) {
		Eventually(t, "the index", func() bool { return e.call("aiserve/status", object{}).Get("index.ready").Bool() })
		Equal(t, e.suggestion(uri, 5, 8), "it.Cents * 2")
		Contains(t, e.model.Last().Body, `"small"`, "type Item struct{ Cents int }", "MASKED_")
		Lacks(t, e.model.Traffic(), "Zq7wX2mK9pL4vT8rB3nY", e.Root)
	})

	e.step("typing through it calls no model", func(t *testing.T) {
		e.typeIn(uri, "\n}", "it.")
		Equal(t, e.suggestion(uri, 5, 11), "Cents * 2")
		Equal(t, e.suggestion(e.open(".env"), 0, 2), "")
		Equal(t, len(e.model.Requests()), 1)
		Contains(t, e.call("aiserve/chat", object{"text": "/usage"}).Get("text").Str, "small", "900")
	})
}

func TestASuggestionMasksTheValuesOfEveryEnvFile(t *testing.T) {
	t.Parallel()
	const value = "Zk3v9QmT7xLw" + "2RbN8cYd5HsJ"
	e := launch(t, pricing+"-- backend/.env.local --\nX="+value+"\n-- note.go --\n// "+value+"\n\n", quirks{}, modeltest.Code("go", "1"))
	Equal(t, e.suggestion(e.open("note.go"), 1, 0), "1")
	Lacks(t, e.model.Traffic(), value)
}

func TestASuggestionReplacesTheClosersThatTheEditorTyped(t *testing.T) {
	t.Parallel()
	e := launch(t, pricing+"-- a.py --\n端口 = get(\"\")\r\n", quirks{}, modeltest.Code("py", `PORT", 8080)`))
	at := object{"textDocument": object{"uri": e.open("a.py")}, "position": object{"line": 0, "character": 10}}
	item := e.call("textDocument/inlineCompletion", at).Get("items.0.[insertText,range.start.character,range.end.character]")
	Equal(t, item.Raw, `["PORT\", 8080)",10,12]`)
}

func TestThereIsNoSuggestionUntilAModelIsSet(t *testing.T) {
	t.Parallel()
	e := launch(t, cart, quirks{})
	Equal(t, e.suggestion(e.open("cart.py"), 3, 4), "")
	Equal(t, e.model.Traffic(), "")
}

func TestTypingStopsASuggestion(t *testing.T) {
	t.Parallel()
	e := launch(t, pricing, quirks{})
	uri := e.open("cart.go")
	e.model.Then(func(w *modeltest.Writer) {
		w.Text("```go\nit")
		e.typeIn(uri, "\n}", "1")
		<-w.Request.Context().Done()
	})
	Equal(t, e.suggestion(uri, 5, 8), "")
	Equal(t, len(e.seen("window/showMessage", "message")), 0)
}

func TestSuggestionsKeepToTheBudgetAndSaySoOnce(t *testing.T) {
	t.Parallel()
	e := launch(t, strings.Replace(pricing, "\n", "\ndaily_tokens = 900\n", 1), quirks{}, modeltest.Code("go", "1"))
	uri := e.open("cart.go")
	Equal(t, e.suggestion(uri, 5, 8), "1")
	for line := range 3 {
		Equal(t, e.suggestion(uri, line, 0), "")
	}
	Equal(t, len(e.model.Requests()), 1)
	Equal(t, strings.Count(strings.Join(e.seen("window/showMessage", "message"), "\n"), "budget is used up"), 1)
}

func TestAServerThatFillsInTheMiddleIsAskedThatWay(t *testing.T) {
	t.Parallel()
	e := launch(t, pricing, quirks{})
	e.model.SetPage("/v1/completions", `{"choices":[{"text":"it.Cents\n}","finish_reason":"stop"}]}`)
	e.Write("~/.config/aiserve/config.toml", "completion_model = 'small'\n[models.small]\nbase_url = '"+e.model.URL+"'\nmodel = 'coder'\nfim = 'completions'\n")
	Equal(t, e.suggestion(e.open("cart.go"), 5, 8), "it.Cents")
	Contains(t, e.model.Traffic(), `"suffix":"\n}\n"`)
	Equal(t, len(e.model.Requests()), 0)
}
