package acp

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00"

var double = modeltest.Call("edit", `{"edits":[{"path":"cart.go","old":"Price(cents)","new":"2 * Price(cents)"}]}`)

func doubled(text string) string { return strings.Replace(text, "Price(cents)", "2 * Price(cents)", 1) }

func linkTo(uri string) object { return object{"type": "resource_link", "name": "a link", "uri": uri} }

func embed(uri, text string) object {
	return object{"type": "resource", "resource": object{"uri": uri, "text": text}}
}

func TestATurnIsStreamed(t *testing.T) {
	c := begin(t,
		modeltest.Call("todo", `{"items":[{"text":"Look","done":true},{"text":"Read [a] file"},{"text":"Answer"}]}`, "read_file", `{"path":"price.go","line":3}`),
		func(w *modeltest.Writer) {
			w.Event(`{"choices":[{"delta":{"reasoning_content":"Thinking."}}]}`)
			modeltest.Say("It adds ", "the tax.")(w)
		})
	c.ask("What does it do?")
	Equal(t, c.text(), "It adds the tax.")
	Equal(t, c.updates("agent_thought_chunk", "content.text"), []string{"Thinking."})
	Equal(t, c.updates("plan", "entries.#.status"), []string{`["completed","in_progress","pending"]`})
	Equal(t, c.updates("plan", "entries.1.content"), []string{"Read [a] file"})
	read := c.awaitText(`"read_file price.go"`).Get("params.update")
	Equal(t, []string{read.Get("kind").Str, read.Get("locations.0.path").Str, read.Get("locations.0.line").Raw}, []string{"read", c.Path("price.go"), "3"})
	Equal(t, c.updates("tool_call_update", "status"), []string{"completed", "completed"})
	Equal(t, c.updates("session_info_update", "title"), []string{"What does it do?"})
	usage := c.awaitText("usage_update").Get("params.update")
	Equal(t, 0 < usage.Get("used").Int() && usage.Get("used").Int() < usage.Get("size").Int(), true)
}

func TestCommandsFollowTheResponseThatNamesTheSession(t *testing.T) {
	c := begin(t)
	Contains(t, c.awaitText("available_commands_update").Get(`params.update.availableCommands.#(name=="edit")`).Raw, `"hint":"INSTRUCTION"`)
	Equal(t, c.messages()[1].Get("result.sessionId").Str, c.session)
}

func TestPromptContent(t *testing.T) {
	for _, test := range []struct {
		name          string
		block         func(c *client) object
		sent, notSent string
	}{
		{"a file", func(c *client) object { return linkTo(c.URI("cart.go")) }, "// Price adds the tax.", ""},
		{"a selection", func(c *client) object { return linkTo(c.URI("cart.go") + "?symbol=Total#L3:5") }, "I have selected lines 3-5 of cart.go", ""},
		{"a line", func(c *client) object { return linkTo(c.URI("cart.go") + "#L4-L4") }, "I have selected line 4 of cart.go", ""},
		{"a cursor", func(c *client) object { return linkTo(c.URI("cart.go") + "#L4") }, "My cursor is on line 4 of cart.go", ""},
		{"a folder", func(c *client) object { return linkTo(c.URI(".") + "/") }, "func Empty()", ""},
		{"an embedded file", func(c *client) object { return embed(c.URI("price.go"), c.Read("price.go")) }, "// Price adds the tax.", "as the editor shows it"},
		{"embedded text that is not on disk", func(c *client) object { return embed(c.URI("cart.go"), "func Typed() {}") }, "func Typed() {}", ""},
		{"an embedded env file", func(c *client) object { return embed(c.URI(".env"), c.Read(".env")) }, "", "PLAIN=on"},
		{"a link named as an env file", func(c *client) object {
			c.Write("values.txt", "PLAIN=on\n")
			c.Link(".env.local", "values.txt")
			return embed(c.URI(".env.local"), "PLAIN=on\n")
		}, "", "PLAIN=on"},
		{"an embedded file outside", func(c *client) object { return embed(c.URI("~/notes.txt"), "Buy milk for "+password) }, "Buy milk for ", "/home/"},
		{"embedded text of no file", func(*client) object { return embed("zed:///agent/terminal-selection", "FAIL TestTotal") }, "FAIL TestTotal", ""},
		{"a web address", func(*client) object { return linkTo("https://example.com/tax") }, "https://example.com/tax", ""},
		{"an image", func(*client) object {
			return object{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString([]byte(png))}
		}, "data:image/png;base64,", ""},
		{"a linked image", func(c *client) object {
			c.Write("shot.png", png)
			return linkTo(c.URI("shot.png"))
		}, "data:image/png;base64,", ""},
		{"an unsaved file", func(c *client) object {
			c.typeIn("cart.go", cart+"func Typed() {}\n")
			return linkTo(c.URI("cart.go"))
		}, "func Typed() {}", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := begin(t)
			c.ask("See", test.block(c), "please")
			Contains(t, c.model.Last().Body, test.sent)
			Lacks(t, c.model.Traffic(), password)
			if test.notSent != "" {
				Lacks(t, c.model.Last().Body, test.notSent)
			}
			if test.sent == "" {
				Contains(t, c.text(), "was not sent")
			}
		})
	}
}

func TestAnEditIsShownAskedAndWrittenThroughTheClient(t *testing.T) {
	c := begin(t, double)
	c.ask("Double it.")
	call := gjson.Parse(c.requests("session/request_permission", "toolCall")[0])
	diff := call.Get(`content.#(type=="diff")`)
	Equal(t, []string{call.Get("kind").Str, diff.Get("path").Str, diff.Get("oldText").Str, diff.Get("newText").Str}, []string{"edit", c.Path("cart.go"), cart, doubled(cart)})
	Equal(t, c.requests("session/request_permission", "options.#.kind"), []string{`["allow_once","allow_always","reject_once"]`})
	Equal(t, c.requests("fs/write_text_file", "content"), []string{doubled(cart)})
	Contains(t, c.updates("tool_call_update", "status"), "pending in_progress completed")
	Lacks(t, c.text(), "not saved")
	c.ask("/undo")
	Equal(t, c.requests("fs/write_text_file", "content"), []string{doubled(cart), cart})
}

func TestAnyAnswerButYesChangesNothing(t *testing.T) {
	for _, answer := range []string{"Discard", "Choose hunks", "nonsense"} {
		t.Run(answer, func(t *testing.T) {
			c := begin(t, modeltest.Call("edit", `{"edits":[{"path":"cart.go","old":"shop","new":"store"},{"path":"cart.go","old":"Empty","new":"Void"}]}`))
			c.onQuestion(func() string { return answer })
			c.ask("Rename them.")
			Equal(t, c.Read("cart.go"), cart)
			Equal(t, len(c.requests("session/request_permission", "toolCall")), 1)
			Contains(t, c.updates("tool_call_update", "status"), "pending failed")
		})
	}
}

func TestUnsavedText(t *testing.T) {
	t.Run("is read, searched and kept", func(t *testing.T) {
		c := begin(t, modeltest.Call("read_file", `{"path":"cart.go"}`), modeltest.Call("search", `{"query":"Typed"}`), double)
		c.typeIn("cart.go", typed)
		c.ask("Double it.")
		Contains(t, c.model.Requests()[1].Question(), "func Typed()")
		Contains(t, c.model.Requests()[2].Question(), "func Typed()")
		Equal(t, c.Read("cart.go"), doubled(typed))
	})
	t.Run("goes with a typed mention", func(t *testing.T) {
		c := begin(t)
		c.typeIn("price.go", "package shop\n\nfunc Typed() {}\n")
		c.ask("See @price.go")
		Contains(t, c.model.Last().Question(), "func Typed()")
	})
	t.Run("typed during the approval is kept", func(t *testing.T) {
		c := begin(t, double)
		c.onQuestion(func() string {
			c.typeIn("cart.go", typed)
			return "Apply"
		})
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), doubled(typed))
	})
	t.Run("typed on the edit's line stops the edit", func(t *testing.T) {
		c := begin(t, double)
		c.onQuestion(func() string {
			c.typeIn("cart.go", strings.Replace(cart, "Price(cents)", "cents", 1))
			return "Apply"
		})
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), cart)
		Contains(t, c.text(), "Nothing was changed")
	})
	t.Run("goes along with a move", func(t *testing.T) {
		c := begin(t, modeltest.Call("move", `{"from":"cart.go","to":"basket.go"}`))
		c.typeIn("cart.go", typed)
		c.ask("/mode auto")
		c.ask("Move it.")
		Equal(t, c.Read("basket.go"), typed)
	})
	t.Run("stops an edit if the client cannot write", func(t *testing.T) {
		c := connect(t, object{"readTextFile": true}, double).open()
		c.typeIn("cart.go", typed)
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), cart)
		Contains(t, c.text(), "save it first")
	})
	t.Run("is not a buffer that is older than the disk", func(t *testing.T) {
		c := begin(t, modeltest.Say("Seen."), double)
		c.ask("See @cart.go")
		c.typeIn("cart.go", cart)
		c.Write("cart.go", typed)
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), doubled(typed))
	})
}

func TestWhatIsWrittenOnDisk(t *testing.T) {
	t.Run("any file, if the client offers none", func(t *testing.T) {
		c := connect(t, object{}, double).open()
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), doubled(cart))
		Lacks(t, c.messages(), `"fs/`)
	})
	t.Run("a file whose line ends the client hides", func(t *testing.T) {
		c := begin(t, double)
		mixed := strings.Replace(cart, "\n", "\r\n", 2)
		c.Write("cart.go", mixed)
		c.ask("Double it.")
		Equal(t, c.Read("cart.go"), doubled(mixed))
		Contains(t, c.text(), "reload it before you type")
	})
	t.Run("a new file", func(t *testing.T) {
		c := begin(t, modeltest.Call("create", `{"path":"docs/tax.md","content":"# Tax\n"}`))
		c.ask("Write it down.")
		Equal(t, c.Read("docs/tax.md"), "# Tax\n")
		Equal(t, c.requests("session/request_permission", `toolCall.content.#(type=="diff").oldText`), []string{""})
	})
}

func TestPrivateFilesAreNeitherAskedForNorShown(t *testing.T) {
	c := begin(t, modeltest.Call("read_file", `{"path":".env"}`, "read_file", `{"path":"../home/notes.txt"}`),
		modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"the tax","new":"a tax"}]}`))
	c.onQuestion(func() string { return "Discard" })
	c.ask("Look around.")
	Lacks(t, c.requests("fs/read_text_file", "path"), ".env", "notes.txt")
	Contains(t, c.messages(), "adds a tax")
	Lacks(t, c.messages(), password, c.Home)
}

func TestACommandRewritesTheLinkedSelection(t *testing.T) {
	c := begin(t, modeltest.Code("go", "\treturn 2 * Price(cents)"))
	c.ask("/edit double it", linkTo(c.URI("cart.go")+"#L4:4"))
	Equal(t, c.Read("cart.go"), doubled(cart))
	Equal(t, c.requests("session/request_permission", `toolCall.content.#(type=="diff").newText`), []string{doubled(cart)})
	Equal(t, c.updates("tool_call_update", "status"), []string{"completed"})
}

func TestACommandIsAskedAboutInFullAndShowsItsOutput(t *testing.T) {
	c := begin(t, modeltest.Call("run", `{"command":"echo one\necho $((40+2))"}`))
	c.onQuestion(func() string { return "Run, and switch to auto mode" })
	c.ask("Count.")
	Contains(t, c.requests("session/request_permission", "toolCall.content"), "echo one", "echo $((40+2))")
	Equal(t, c.requests("session/request_permission", "toolCall.kind"), []string{"execute"})
	Contains(t, c.updates("tool_call_update", "content.0.content.text"), "one\n42")
	Equal(t, c.updates("current_mode_update", "currentModeId"), []string{"auto"})
}

func TestTheClientKeepsItsSpellingOfALinkedFolder(t *testing.T) {
	c := connect(t, allFiles, double)
	c.Link("~/shop", c.Root)
	c.session = c.result("session/new", object{"cwd": c.Path("~/shop"), "mcpServers": []any{}}).Get("sessionId").Str
	c.ask("Double it in", linkTo(c.URI("~/shop/cart.go")))
	Equal(t, c.requests("fs/write_text_file", "path"), []string{c.Path("~/shop/cart.go")})
}

func TestCancel(t *testing.T) {
	for _, test := range []struct {
		name, after string
		script      modeltest.Script
		prepare     func(c *client)
	}{
		{"at once", "", modeltest.Pause("Half", nil), func(*client) {}},
		{"during the answer", "Half", modeltest.Pause("Half", nil), func(*client) {}},
		{"during an approval", "request_permission", double, func(c *client) { c.answer = func() string { return "" } }},
		{"while the client is silent about a file", "fs/read_text_file", double, func(c *client) { c.silent = true }},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := begin(t, test.script)
			c.locked(func() { test.prepare(c) })
			first, queued := c.start("session/prompt", c.promptOf("Go.")), c.start("session/prompt", c.promptOf("And on."))
			c.awaitText(test.after)
			c.send(object{"method": "session/cancel", "params": object{"sessionId": c.session}})
			Equal(t, []string{first().Get("result.stopReason").Str, queued().Get("result.stopReason").Str}, []string{"cancelled", "cancelled"})
			Equal(t, c.Read("cart.go"), cart)
			Lacks(t, c.model.Traffic(), "And on.")
			c.ask("/info")
		})
	}
	t.Run("by the request's ID", func(t *testing.T) {
		c := begin(t, modeltest.Pause("Half", nil))
		response := c.start("session/prompt", c.promptOf("Go."))
		c.awaitText("Half")
		c.send(object{"method": "$/cancel_request", "params": object{"requestId": c.lastID}})
		Equal(t, response().Get("result.stopReason").Str, "cancelled")
	})
	t.Run("by the end of the input", func(t *testing.T) {
		c := begin(t, modeltest.Pause("Half", nil))
		c.start("session/prompt", c.promptOf("Go."))
		c.awaitText("Half")
		OK(t, c.in.Close())
		<-c.ended
	})
}

func TestSessionsAreTheConversationsOfOtherFrontEnds(t *testing.T) {
	c := begin(t, modeltest.Say("First answer."), double, modeltest.Say("Doubled."))
	list := func() string { return c.result("session/list", object{"cwd": c.Root}).Get("sessions.#.title").Raw }
	Equal(t, list(), "[]")
	other, err := c.assistant.Run(t.Context(), assistant.Turn{Message: command.Message{Text: "Asked elsewhere"}, Editor: c.Editor()}, event.Unattended{})
	OK(t, err)
	Equal(t, list(), `["Asked elsewhere"]`)

	c.session = other.Conversation
	named := object{"sessionId": c.session, "cwd": c.Root, "mcpServers": []any{}}
	c.result("session/resume", named)
	Equal(t, c.text(), "")
	c.ask("Double it.")
	Contains(t, c.model.Last().Prompt(), "First answer.")

	c.result("session/close", named)
	c.forget()
	c.result("session/load", named)
	Equal(t, c.updates("user_message_chunk", "content.text"), []string{"Asked elsewhere", "Double it."})
	Contains(t, c.text(), "First answer.", "Doubled.")
	Contains(t, c.updates("tool_call_update", "content"), "+\\treturn 2 * Price(cents)")

	c.result("session/delete", named)
	c.result("session/delete", named)
	Equal(t, list(), "[]")
	Contains(t, c.start("session/load", named)().Get("error.message"), "has no conversation")
}

func TestALongListHasPages(t *testing.T) {
	c := begin(t)
	for i := range pageSize + 1 {
		c.assistant.Project(c.Root).Create(fmt.Sprint("No. ", i))
	}
	Eventually(t, "the conversations on disk", func() bool { return c.assistant.Project(c.Root).History.Flush() == nil })
	first := c.result("session/list", object{})
	second := c.result("session/list", object{"cursor": first.Get("nextCursor").Str})
	Equal(t, []string{first.Get("sessions.#").Raw, second.Get("sessions.#.title").Raw, second.Get("nextCursor").Raw}, []string{"200", `["No. 0"]`, ""})
}

func TestASessionFollowsItsCommandsToAnotherConversation(t *testing.T) {
	c := begin(t)
	c.ask("Remember the apples.")
	c.ask("/new")
	c.ask("What now?")
	Lacks(t, c.model.Last().Prompt(), "apples")
}

func TestModesAndModels(t *testing.T) {
	c := connect(t, allFiles, double)
	c.model.SetPage("/v1/models", `{"data":[{"id":"scripted"},{"id":"other"}]}`)
	c.locked(func() { c.env["AISERVE_MODEL"] = "scripted" })
	opened := c.result("session/new", object{"cwd": c.Root, "mcpServers": []any{}})
	c.session = opened.Get("sessionId").Str
	Equal(t, opened.Get("modes.availableModes.#.id").Raw, `["read-only","approve","accept-edits","auto"]`)
	Equal(t, opened.Get("configOptions.#.currentValue").Raw, `["approve","scripted"]`)
	Contains(t, opened.Get("configOptions.1.options.#.value"), `"other"`)

	c.result("session/set_mode", object{"sessionId": c.session, "modeId": "accept-edits"})
	now := c.result("session/set_config_option", object{"sessionId": c.session, "configId": "model", "value": "other"})
	Equal(t, now.Get("configOptions.#.currentValue").Raw, `["accept-edits","other"]`)
	c.ask("Double it.")
	Equal(t, c.Read("cart.go"), doubled(cart))
	Equal(t, c.requests("session/request_permission", "toolCall"), nil)
	Equal(t, gjson.Get(c.model.Last().Body, "model").Str, "other")
}

func TestTheClientIsToldWhatAModeHasEnded(t *testing.T) {
	if sandbox.Name() == "" && os.Getenv("CI") == "" {
		t.Skip("this computer has no sandbox")
	}
	c := begin(t, modeltest.Call("run", `{"command":"sleep 600","background":true}`), modeltest.Say("Serving."))
	c.onQuestion(func() string { return "Run" })
	c.ask("Serve it.")
	c.result("session/set_mode", object{"sessionId": c.session, "modeId": "read-only"})
	Contains(t, c.text(), "Serving.\n\n> ", "because the mode is read-only")
}

func TestAModeSetDuringAnApprovalHolds(t *testing.T) {
	c := begin(t, double)
	changed := make(chan struct{})
	c.onQuestion(func() string {
		<-changed
		return "Apply"
	})
	response := c.start("session/prompt", c.promptOf("Double it."))
	c.awaitText("request_permission")
	c.result("session/set_mode", object{"sessionId": c.session, "modeId": "read-only"})
	close(changed)
	response()
	Equal(t, c.Read("cart.go"), cart)
}

func TestWithNoModelTheClientIsToldHowToGetOne(t *testing.T) {
	c := connect(t, allFiles)
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	c.locked(func() { c.env["AISERVE_BASE_URL"], c.env["AISERVE_LOCAL_SERVERS"] = "", nothing.URL })
	for method, params := range map[string]object{"session/new": {"cwd": c.Root, "mcpServers": []any{}}, "authenticate": {"methodId": setUpMethod}} {
		refusal := c.start(method, params)().Get("error")
		Equal(t, refusal.Get("code").Int(), codeAuthRequired)
		Contains(t, refusal.Get("message"), "ollama pull")
	}
	c.Write("~/.config/aiserve/config.toml", fmt.Sprintf("base_url = %q\n", c.model.URL))
	c.result("authenticate", object{"methodId": setUpMethod})
	c.open().ask("Hello.")
}

func TestBadInputGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	c := begin(t)
	c.Write("~/.ssh/id_rsa", "key")
	option := func(id string, value any) object {
		return object{"sessionId": c.session, "configId": id, "value": value}
	}
	for _, test := range []struct {
		method string
		params object
		want   string
	}{
		{"session/new", object{"cwd": "shop", "mcpServers": []any{}}, "whole path"},
		{"session/new", object{"cwd": c.Path("cart.go"), "mcpServers": []any{}}, "not a folder"},
		{"session/new", object{"cwd": 7}, "invalid params"},
		{"session/load", object{"sessionId": "nobody", "cwd": c.Root, "mcpServers": []any{}}, "has no conversation"},
		{"session/list", object{"cursor": "x"}, "not a cursor"},
		{"session/prompt", object{"sessionId": "nobody", "prompt": []any{}}, "no open session"},
		{"session/prompt", c.promptOf(" "), "is empty"},
		{"session/prompt", c.promptOf("See", linkTo(c.URI("~/.ssh/id_rsa"))), "outside the workspace"},
		{"session/prompt", c.promptOf("See", embed(c.URI("~/.ssh/id_rsa"), "key")), "id_rsa cannot be sent"},
		{"session/prompt", c.promptOf("See", linkTo(c.URI("none.go"))), "none.go cannot be sent"},
		{"session/prompt", c.promptOf("Hear", object{"type": "audio", "mimeType": "audio/wav", "data": "AA=="}), "and nothing else"},
		{"session/prompt", c.promptOf("See", object{"type": "image", "mimeType": "image/png", "data": "?"}), "not base64"},
		{"session/set_mode", object{"sessionId": c.session, "modeId": "wild"}, "the mode"},
		{"session/set_config_option", option("model", "unheard-of"), "there is no model"},
		{"session/set_config_option", option("colour", "red"), "there is no option"},
	} {
		refusal := c.start(test.method, test.params)().Get("error")
		Contains(t, refusal.Get("message"), test.want)
		Equal(t, refusal.Get("code").Int(), -32602)
	}
	Equal(t, c.start("session/dance", nil)().Get("error.code").Int(), -32601)
	_, err := io.WriteString(c.in, "{\"jsonrpc\":\n")
	OK(t, err)
	c.awaitText("-32700")
	Equal(t, c.model.Requests(), nil)
	c.ask("Still there?")
}
