package acp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAPastedRegionOfAWithheldFileIsNotSent(t *testing.T) {
	for name, blocks := range map[string]func(c *client) []any{
		"lines":           func(*client) []any { return []any{"Look.\n\n.env:1-2\n\n   1: A=b\n   2: PIN=sunflower\n\nWhy?"} },
		"one line":        func(*client) []any { return []any{".env:2-2\n\nPIN=sunflower\nWhy?"} },
		"words before it": func(*client) []any { return []any{"Why? See my dir/.env:1-2\n\n   1: A=b\n   2: PIN=sunflower"} },
		"a whole path":    func(c *client) []any { return []any{"Why?\n\n" + c.Path(".env") + ":2-2\n\nPIN=sunflower"} },
		"a diagnostic": func(*client) []any {
			return []any{"Why?\n\n.env:2:0: error: sunflower\n\n   1: A=b\n-> 2: PIN=sunflower"}
		},
		"cut at an @": func(*client) []any { return []any{"Why?\n\n.env:1-2\n\n   1: A", "=@b", "\n   2: PIN=sunflower"} },
		"cut at a linked file": func(c *client) []any {
			return []any{"Why?\n\n.env:1-2\n\n   1: A", linkTo(c.URI("go.mod")), "\n   2: PIN=sunflower"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := begin(t)
			c.Write("my dir/.env", "A=b\nPIN=sunflower\n")
			c.ask(blocks(c)...)
			Contains(t, c.model.Last().Question(), "Why?")
			Lacks(t, c.model.Traffic(), "sunflower")
			Contains(t, c.text(), "was not sent")
		})
	}
}

func TestPastedText(t *testing.T) {
	const total = "cart.go:3-5\n\n   3: func Total(cents int) int {\n   4: \treturn Price(cents)\n   5: }"
	for _, test := range []struct {
		name, prompt string
		sent         []string
	}{
		{"a region", total + "\n\nWhy?", []string{"I have selected lines 3-5 of cart.go", "// Price adds the tax.", "Why?"}},
		{"words on a region's last line", total + " Why?", []string{"I have selected lines 3-5", "cart.go:3-5 Why?"}},
		{"a part of a line", "Why?\n\ncart.go:4-4\n\nPrice(cents)", []string{"I have selected line 4", "`Price(cents)`"}},
		{"a region that has changed since", "cart.go:3-4\n\n   3: func Old() {\n   4: }", []string{"func Old() {", "func Total("}},
		{"a diagnostic", "cart.go:4:1: error: wrong\n\n-> 4: return", []string{"cart.go:4:1: error: wrong\n\n-> 4: return"}},
		{"no file", "At 10:15-30\n\n   1: lunch", []string{"At 10:15-30\n\n   1: lunch"}},
		{"a mention with spaces", "See @数据 dir/计算 bom.py, please.", []string{"def spaced():"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := begin(t)
			c.Write("数据 dir/计算 bom.py", "def spaced(): pass\n")
			c.ask(test.prompt)
			Contains(t, c.model.Last().Question(), test.sent...)
		})
	}
	t.Run("whole paths with spaces", func(t *testing.T) {
		c := begin(t)
		c.Write("a dir/b c.py", "def spaced(): pass\n")
		c.Write("~/my notes.txt", "Buy milk.\n")
		c.ask("@" + c.Path("a dir/b c.py") + " and @" + c.Path("~/my notes.txt"))
		Contains(t, c.model.Last().Question(), "def spaced():")
		Lacks(t, c.model.Traffic(), "milk")
		Contains(t, c.text(), "notes.txt was not sent: it is outside")
	})
	t.Run("a command acts on a region", func(t *testing.T) {
		c := begin(t, modeltest.Code("go", "\treturn 2 * Price(cents)"))
		c.ask("/edit double it\n\ncart.go:4-4\n\n\treturn Price(cents)")
		Equal(t, c.Read("cart.go"), doubled(cart))
	})
}

func TestAClientThatCannotAuthenticateGoesOnOnceThereIsAModel(t *testing.T) {
	c := connect(t, allFiles)
	c.result("initialize", object{"protocolVersion": 1, "clientInfo": object{"name": "agent-shell", "version": "1"}})
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	c.locked(func() { c.env["AISERVE_BASE_URL"], c.env["AISERVE_LOCAL_SERVERS"] = "", nothing.URL })
	Contains(t, c.open().start("session/prompt", c.promptOf("Hello."))().Get("error.message"), "ollama pull")
	c.Write("~/.config/aiserve/config.toml", "base_url = '"+c.model.URL+"'\n")
	c.ask("Hello.")
	Contains(t, c.updates("config_option_update", "configOptions.#.id"), "model")
}

func TestASecretFromAnEnvFileIsMaskedHoweverItIsPasted(t *testing.T) {
	const env = "HOST=localhost\r\nSIGNER=q7Rw2LmZx9TbKc4VnYd8\r\nexport SMTP_PASS='plum tree 42'\r\nADMIN_PASSWORD=sunflower\r\n" +
		"# OLD_TOKEN=marmalade-otter\r\nDSN=postgres://app:walnut-Grove7@db/app\r\nCERT=\"Zm9vYmFyMTIzNDU2Nzg5MEFCQ0RFRkdI\r\nSktMTU5PUFFSU1RVVldYWVo5ODc2NTQz\"\r\n"
	const values = "q7Rw2LmZx9TbKc4VnYd8, plum tree 42, marmalade-otter, walnut-Grove7, SktMTU5PUFFSU1RVVldYWVo5ODc2NTQz, " + password
	embedded := func(uri, text string) object {
		return object{"type": "resource", "resource": object{"uri": uri, "text": text}}
	}
	for name, blocks := range map[string][]any{
		"the whole file":       {env + "Why?"},
		"with line numbers":    {"Why?\n   4: ADMIN_PASSWORD=sunflower\n   2: SIGNER=q7Rw2LmZx9TbKc4VnYd8"},
		"lines run together":   {"Why? " + strings.ReplaceAll(env, "\r\n", " ")},
		"the values alone":     {"Why? " + values},
		"a terminal's text":    {"Why?", embedded("zed:///agent/terminal-selection", env+values)},
		"an untitled buffer":   {"Why?", embedded("untitled:1", env)},
		"a command's argument": {"/explain Why? " + values, embedded("untitled:1", env)},
	} {
		t.Run(name, func(t *testing.T) {
			c := begin(t)
			c.Write(".gitignore", ".env*\n")
			c.Write("api/.env.production", env)
			c.ask(blocks...)
			Contains(t, c.model.Last().Question(), "Why?", "MASKED_")
			Lacks(t, c.model.Traffic()+fmt.Sprint(c.updates("session_info_update", "title")), append(strings.Split(values, ", "), "sunflower")...)
		})
	}
}
