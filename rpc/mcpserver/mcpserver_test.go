package mcpserver

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/config"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	password = "hunter2-Zq81-vault-77"
	shop     = `
-- go.mod --
module shop
-- .env --
DB_PASSWORD=` + password + `
-- .aiserveignore --
private/
-- private/plan.go --
package private

func Takeover() {}
-- cart/cart.go --
package cart

import "shop/price"

func Total(items []price.Item) (sum int) {
	for _, item := range items {
		sum += price.Of(item)
	}
	return sum
}
-- price/price.go --
package price

type Item struct{ Cents int }

// Of applies the discount.
func Of(item Item) int { return item.Cents * len("` + password + `") }

func Unrelated() {}
`
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
)

type client struct {
	*Workspace
	t     *testing.T
	in    io.WriteCloser
	out   *bufio.Reader
	ended chan error
}

func begin(t *testing.T) *client {
	t.Parallel()
	w := Make(t, shop)
	env := map[string]string{"HOME": w.Home}
	a := assistant.New(config.Sources{Getenv: func(name string) string { return env[name] }})
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	c := &client{w, t, in, bufio.NewReader(out), make(chan error, 1)}
	go func() { c.ended <- Serve(t.Context(), serverIn, serverOut, a, w.Root, "1") }()
	t.Cleanup(func() {
		OK(t, in.Close())
		OK(t, <-c.ended)
		a.Close()
	})
	Equal(t, c.send(initialize).Get("result.serverInfo.name").Str, "aiserve")
	return c
}

func (c *client) send(line string) gjson.Result {
	_, err := io.WriteString(c.in, line+"\n")
	OK(c.t, err)
	reply, err := c.out.ReadString('\n')
	OK(c.t, err)
	return gjson.Parse(reply)
}

func (c *client) call(name, arguments string) (text string, failed bool) {
	result := c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)).Get("result")
	return result.Get("content.0.text").Str, result.Get("isError").Bool()
}

func TestOnlyReadingToolsAreOffered(t *testing.T) {
	c := begin(t)
	tools := c.send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Get("result.tools")
	Equal(t, tools.Get("#(annotations.readOnlyHint==true)#.name").Raw, `["context","definition","outline","references"]`)
	Equal(t, tools.Get("#").Int(), 4)
	Contains(t, c.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run","arguments":{"command":"true"}}}`).Get("error.message"), "unknown tool")
}

func TestTools(t *testing.T) {
	for _, test := range []struct{ name, tool, arguments, want string }{
		{"a line", "context", `{"path":"cart/cart.go","line":7}`, "// Of applies the discount."},
		{"a file", "context", `{"path":"cart/cart.go"}`, "type Item struct"},
		{"a question", "context", `{"question":"Where is the discount applied?"}`, "func Of("},
		{"a mention of a withheld file", "context", `{"question":"What is in @.env?"}`, "@.env was not sent"},
		{"a definition", "definition", `{"symbol":"Of"}`, "price/price.go:5"},
		{"references", "references", `{"symbol":"Of"}`, "cart/cart.go:7: sum += price.Of(item)"},
		{"a line in the path", "context", `{"path":"cart/cart.go:7"}`, "// Of applies the discount."},
		{"lines in the path", "context", `{"path":"cart/cart.go:6-8"}`, "// Of applies the discount."},
		{"a line in an outline's path", "outline", `{"path":"price/price.go:3"}`, "8: func Unrelated()"},
		{"a call", "definition", `{"symbol":"Of()"}`, "price/price.go:5"},
		{"a method as Go prints it", "references", `{"symbol":"(*Item).Cents","path":"price/price.go:3"}`, "Item.Cents (price/price.go:3) has 1 use"},
		{"a slip among other words", "context", `{"question":"Is the discount in @prise.go?"}`, "@prise.go was not found. Did you mean price/price.go?"},
		{"an outline", "outline", `{"path":"price/price.go"}`, "8: func Unrelated()"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text, failed := begin(t).call(test.tool, test.arguments)
			Contains(t, text, test.want)
			Lacks(t, text, password, "My cursor", "I have selected")
			Equal(t, failed, false)
		})
	}
}

func TestContextLeavesOutWhatADeclarationDoesNotUse(t *testing.T) {
	text, _ := begin(t).call("context", `{"path":"price/price.go","line":6}`)
	Contains(t, text, "type Item struct")
	Lacks(t, text, "Unrelated", "Total")
}

func TestTheLikeliestDoubtsComeFirst(t *testing.T) {
	c := begin(t)
	c.Write("core.py", "class Context:\n    def invoke(self): pass\nclass Runner:\n    def invoke(self): pass\n")
	c.Write("a_test.py", "def test(runner):\n"+strings.Repeat("    runner.invoke()\n", 100))
	c.Write("z.py", "def other(thing): thing.invoke()\ndef main(ctx): ctx.invoke()\n")
	text, _ := c.call("references", `{"symbol":"invoke"}`)
	lines := strings.Split(text, "\n")
	Contains(t, lines[0], "may mean Context.invoke (core.py:2)", "Runner.invoke (core.py:4)")
	Contains(t, lines[3], "ctx.invoke()")
	Contains(t, lines[4], "thing.invoke()")
	Contains(t, text, `"skip": 29`)
	rest, _ := c.call("references", `{"symbol":"Context.invoke","skip":28}`)
	Equal(t, strings.Count(text+rest, "runner.invoke()"), 100)
}

func TestResultsNameNoToolThatTheAgentLacks(t *testing.T) {
	c := begin(t)
	c.Write("long.py", "def pay():\n    \"\"\"Pays.\n\n"+strings.Repeat("    An example.\n", 20)+"    \"\"\"\n"+strings.Repeat("    total = total + 1\n", 5000))
	for _, call := range [][]string{{"definition", `{"symbol":"pay"}`}, {"definition", `{"symbol":"example"}`}, {"context", `{"path":"long.py"}`}, {"context", `{"question":"@long.py"}`}} {
		text, _ := c.call(call[0], call[1])
		Contains(t, text, "long.py")
		Lacks(t, text, "read_file", "search shows", "Select less", "context_tokens")
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ name, tool, arguments, want string }{
		{"no arguments", "context", `{}`, `give a "path" or a "question"`},
		{"null", "context", `null`, `give a "path" or a "question"`},
		{"a line alone", "context", `{"line":3}`, `needs a "path"`},
		{"a line past the end", "context", `{"path":"cart/cart.go","line":99}`, "no line 99"},
		{"line zero", "context", `{"path":"cart/cart.go","line":0}`, "no line 0"},
		{"a wrong type", "context", `{"path":7}`, "must be of type string"},
		{"a folder", "context", `{"path":"cart"}`, "is a folder"},
		{"a slip in a file's name", "context", `{"question":"@crt.go:3-5"}`, "@crt.go:3-5 was not found. Did you mean cart/cart.go?"},
		{"an unknown member", "context", `{"question":"@Item.Nope"}`, "@Item.Nope was not found."},
		{"the wrong case", "definition", `{"symbol":"Item.cents"}`, "Did you mean Item.Cents?"},
		{"a slip in a member", "references", `{"symbol":"Item.Cent"}`, "Did you mean Item.Cents?"},
		{"a slip in a withheld name", "context", `{"question":"@takeover"}`, "was not found."},
		{"a skip past the end", "references", `{"symbol":"Of","skip":500}`, "has 2 lines"},
		{"a missing file", "context", `{"path":"none.go"}`, "no such file"},
		{"a path outside", "context", `{"path":"../home/notes.go"}`, "outside the workspace"},
		{"a link that leads outside", "outline", `{"path":"link.go"}`, "outside the workspace"},
		{"an env file", "context", `{"path":".env"}`, ".env: "},
		{"an ignored file", "outline", `{"path":"private/plan.go"}`, ".aiserveignore"},
		{"a name in an ignored file", "definition", `{"symbol":"Takeover"}`, "declares nothing"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := begin(t)
			c.Write("~/notes.go", "package notes\n\nfunc Diary() {}\n")
			c.Link("link.go", c.Path("~/notes.go"))
			text, failed := c.call(test.tool, test.arguments)
			Contains(t, text, test.want)
			Lacks(t, text, password, "Diary", "func Takeover", "mean Takeover", "search shows")
			Equal(t, failed, true)
		})
	}
}

func TestCodeThatMustStayLocalIsNotGiven(t *testing.T) {
	c := begin(t)
	c.Write(".aiserve/config.toml", "local_only = true\n")
	text, failed := c.call("definition", `{"symbol":"Of"}`)
	Contains(t, text, "local_only")
	Equal(t, failed, true)
}

func TestAFileWrittenBetweenCallsIsSeen(t *testing.T) {
	c := begin(t)
	_, failed := c.call("definition", `{"symbol":"Tax"}`)
	Equal(t, failed, true)
	c.Write("price/tax.go", "package price\n\nfunc Tax() int { return 20 }\n")
	text, _ := c.call("definition", `{"symbol":"Tax"}`)
	Contains(t, text, "return 20")
}

func TestTheServerOutlivesMalformedMessages(t *testing.T) {
	c := begin(t)
	for line, code := range map[string]int64{`{"jsonrpc":`: -32700, `{} {}`: -32700, `[]`: -32600, `7`: -32600, `{"id":1,"method":"ping"}`: -32600} {
		Equal(t, c.send(line).Get("error.code").Int(), code)
	}
	Equal(t, c.send("\uFEFF"+`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\r").Get("result").Raw, "{}")
}

func TestARequestBeforeTheEndOfTheInputIsAnswered(t *testing.T) {
	w := Make(t, "")
	a := assistant.New(config.Sources{Getenv: func(name string) string { return map[string]string{"HOME": w.Home}[name] }})
	defer a.Close()
	var out strings.Builder
	OK(t, Serve(t.Context(), strings.NewReader(initialize+"\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), &out, a, w.Root, "1"))
	Contains(t, out.String(), `"name":"context"`)
}
