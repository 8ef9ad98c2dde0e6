package editors_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// held lets a script answer only once release is closed.
func held(release <-chan struct{}, script modeltest.Script) modeltest.Script {
	return func(w *modeltest.Writer) {
		select {
		case <-release:
			script(w)
		case <-w.Request.Context().Done():
		}
	}
}

var cheaper = modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"9.99","new":"8.88"},{"path":"rates/my prices.go","old":"last = 1","new":"last = 2"}]}`)

func TestNeovimLeavesTheKeyboardWhereItIs(t *testing.T) {
	for name, test := range map[string]struct{ enter, shows string }{
		"in a file":     {"call feedkeys('Go// ', 'i')", "// gy and gy, gn"},
		"in the draft":  {"Aiserve ask", "│ gy and gy, gn"},
		"in a terminal": {"split | terminal cat\ncall feedkeys('i', 'i')", "gy and gy, gn"},
	} {
		t.Run(name, func(t *testing.T) {
			release := make(chan struct{})
			n := withPlugin(t, held(release, cheaper), modeltest.Say("Cheaper."))
			n.start("cart.go")
			n.ex("Aiserve ask Lower it").sees("Answering")
			for command := range strings.SplitSeq(test.enter, "\n") {
				n.ex(command)
			}
			n.press("gy and").sees("gy and")
			close(release)
			n.sees(armed) // The user pauses meanwhile.
			n.press(" gy, gn").sees(test.shows, "Waiting for you")

			n.ex("Aiserve review").sees("1 hunk left")
			n.press("gy").sees("Cheaper.", "!hunk left", idle)
			n.press("A, more").sees("gy, gn", ", more")
		})
	}
}

func TestNeovimTakesNoKeyFromAUserWhoOnlyWaited(t *testing.T) {
	n := withPlugin(t, cheaper)
	n.start("cart.go")
	n.ex("Aiserve ask").press("Lower it", "C-s").sees(armed)
	n.press("gy, but why?").sees("│ gy, but why?", "Waiting for you")
}

func TestNeovimCountsADoublePressOnce(t *testing.T) {
	refusal := modeltest.Fail(400, `{"error":{"message":"Try later"}}`)
	n := withPlugin(t, modeltest.Call("run", `{"command":"touch first"}`), modeltest.Call("run", `{"command":"touch second\n  touch  third"}`), refusal, refusal)
	n.start("cart.go")
	n.ex("Aiserve ask Make them").sees("touch first", armed)
	n.ex("PressAt gy touch  third")
	n.at("Refuse").press("gy").sees("That question is new", "touch second\n", "  touch  third\n", armed)
	n.press("gn").sees("✓ run touch first", "⊘ run touch second touch third  refused", "Try later", "[Retry]", idle)
	made, _ := filepath.Glob(n.Path("[fst][ieh]*"))
	Equal(t, made, []string{n.Path("first")})

	n.press("grgr").sees("!⊘ run", "Try later", idle)
	n.ex("Aiserve ask /info").sees("Turns: 1", idle) // It comes after any second retry.
	Equal(t, len(n.model.Requests()), 4)
}

func TestNeovimTakesADoubleClickOnAButton(t *testing.T) {
	n := withPlugin(t, modeltest.Call("run", `{"command":"touch first"}`), modeltest.Call("run", `{"command":"touch second"}`))
	n.start("cart.go")
	n.ex("Aiserve ask Make them").sees("touch first", armed)
	above, _, _ := strings.Cut(n.screen(), "[Run]")
	click := fmt.Sprintf("\x1b[<0;125;%[1]dM\x1b[<0;125;%[1]dm", strings.Count(above, "\n")+1)
	n.press("-l", strings.Repeat(click, 4)).sees("✓ run touch first", "? run touch second", armed)
	n.ex("Aiserve no").sees("⊘ run touch second", idle)
}

func TestNeovimSavesOnlyWhatTheUserHasNotTouched(t *testing.T) {
	n := withPlugin(t, cheaper, modeltest.Say("Cheaper."))
	n.start("price.go")
	n.ex("autocmd BufWritePre price.go call setline(1, 'formatted')")
	n.ex("split rates/my\\ prices.go").press("A // mine", "Escape").sees("// mine")
	n.ex("Aiserve mode accept-edits").sees("accept-edits · scripted")
	n.ex("Aiserve ask Lower it").sees("Changed 2 files", "M price.go +1 -1", "Not saved yet: rates/my prices.go.", idle)
	Equal(t, n.Read("price.go"), "package shop\n\nfunc Price() string { return \"8.88\" }\n")
	Equal(t, n.Read("rates/my prices.go"), prices)

	n.at("Save 1 file").press("Enter").sees("Saved rates/my prices.go.", "!Not saved", "![+]")
	Contains(t, n.Read("rates/my prices.go"), "// mine", "last = 2")
	n.at("Undo this turn").press("Enter").sees("Changed 2 files  undone", "!Undo this turn", idle)
	Contains(t, n.Read("price.go")+n.Read("rates/my prices.go"), "9.99", "// mine", "last = 1")
}

func TestNeovimShowsTheSameAfterARestart(t *testing.T) {
	list := modeltest.Call("todo", `{"items":[{"text":"Read it","done":true},{"text":"Lower it"}]}`)
	n := withPlugin(t, list, cheaper, modeltest.Say("**注意：**见price.go:3，__init__.py\n- [x] one<br>two"), modeltest.Fail(401, `{"error":{"message":"Wrong key"}}`))
	n.model.SetPage("/v1/models", `{"data":[{"id":"scripted","max_model_len":99999},{"id":"second","max_model_len":99999}]}`)
	n.start("+3", "cart.go")
	n.ex("Aiserve ask /model second").sees("approve · second", idle)
	n.ex("Aiserve ask /run sleep 1; echo $((6*7))1; false").sees(armed)
	n.ex("Aiserve yes").sees("421", idle)
	n.ex("Aiserve ask Lower it").sees(armed)
	n.ex("Aiserve no").sees("Propose it again", idle)
	n.ex("Aiserve mode accept-edits").ex("Aiserve ask Why?")
	whole := []string{
		"accept-edits · second", "✗ run sleep", " s  2 lines", "421", "☑ Read it", "☐ Lower it", "⊘ edit price.go and 1 more file  refused",
		"注意：见price.go:3，__init__.py", "☑ one↵two", "[Propose it again]", "sent earlier", "Wrong key", "[Set up a model]", "![Retry]", "!interrupted", idle,
	}
	n.sees(whole...)
	n.quit()

	n.start("cart.go")
	n.ex("Aiserve resume").sees(whole...)
	n.at("见").press("Enter").sees("func Price()")
	n.ex("echo 'in' bufname()").sees("in price.go")
	n.at("Propose it again").press("Enter").sees("Changed 2 files", "!Propose it again", idle)
	Contains(t, n.Read("price.go"), "8.88")
}

func TestNeovimFoldsTextThatProvesToBeReasoning(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, modeltest.Say("Looking.\n", `<tool_call>{"name":"list_dir","arguments":{"path":"."}}`), func(w *modeltest.Writer) {
		w.Text("Perhaps 四十.\nOr not.\n")
		held(release, modeltest.Say("</think>", "It is 42."))(w)
	})
	n.start("cart.go")
	n.ex("Aiserve ask How much?").sees("Looking.", "Perhaps 四十.")
	close(release)
	n.sees("Looking.", "Reasoning", "!Perhaps", "!Or not", "It is 42.", idle)
	n.at("Reasoning").press("Enter").sees("Perhaps 四十.", "Or not.")
}

func TestNeovimQueuesAnEditAndGoesOnInTheBackground(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, held(release, modeltest.Code("go", "// One.\n// Two.\n// Three.\nconst first = 2")), modeltest.Code("go", "const last = 2"))
	n.start("rates/my prices.go")
	n.ex("Aiserve mode accept-edits").ex("3Aiserve edit comment it").sees("Answering", " edit: comment it ")
	n.ex("13Aiserve edit raise it").sees("Queued: /edit raise it")
	n.ex("Aiserve new").sees("New conversation", "approve ·", "Another one is running")
	n.ex("Aiserve history").sees("[running]")
	n.press("1", "Enter").sees("Queued: /edit raise it")
	n.ex("Aiserve new").sees("New conversation")
	close(release)
	n.sees("has ended", "!Another one")
	Contains(t, n.Read("rates/my prices.go"), "// Three.\nconst first = 2\n", "// 7\n\nconst last = 2\n")
}

func TestNeovimShowsSteeringUntilTheModelHasIt(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, held(release, modeltest.Call("run", `{"command":"true"}`)), modeltest.Pause("Halfway", nil))
	n.start("cart.go")
	n.ex("Aiserve ask Go").sees("Context", "Answering")
	Eventually(t, "the request", func() bool { return len(n.model.Requests()) == 1 })
	n.ex("Aiserve ask First").ex("Aiserve ask Second").sees("With the next step: First", "With the next step: Second")
	close(release)
	n.sees(armed, "With the next step: First", "With the next step: Second")
	n.ex("Aiserve yes").sees("You: First", "You: Second", "Halfway", "!With the next step")

	n.ex("Aiserve ask Third").sees("With the next step: Third")
	n.ex("qall").awaitExit()
	n.start("cart.go")
	n.ex("Aiserve resume").sees("You: First", "The turn ended before the model got this", "Third")
}

func TestNeovimKeepsACommandsOutputWhileAnotherConversationIsShown(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, held(release, modeltest.Say("First answer.")), modeltest.Say("Second answer."))
	n.start("cart.go")
	n.ex("Aiserve ask Go").sees("Context", "Answering")
	n.ex("Aiserve ask /info").ex("Aiserve ask /undo").sees("Queued: /info", "Queued: /undo")
	n.ex("Aiserve new").sees("New conversation")
	close(release)
	n.sees("!Another one")
	n.ex("Aiserve history").sees("1:   20")
	n.press("1", "Enter").sees("First answer.", "Turns: 1")
	n.ex("Aiserve ask More").sees("Second answer.", idle)
	n.ex("Aiserve history").sees("1: ● 20")
	n.press("1", "Enter").sees("-- INSERT --")
	n.ex("Aiserve new").sees("New conversation")
	n.ex("Aiserve resume").sees("Second answer.")
	Equal(t, regexp.MustCompile(`❯ \S+|Turns: 1`).FindAllString(n.screen(), -1), []string{"❯ Go", "❯ /info", "Turns: 1", "❯ /undo", "❯ More"})
}

func TestNeovimSaysThatReadOnlyModeHasEndedAJob(t *testing.T) {
	n := withPlugin(t, modeltest.Call("run", `{"command":"sleep 600","background":true}`), modeltest.Say("Serving."))
	n.start("cart.go")
	n.ex("Aiserve mode auto").ex("Aiserve ask Serve it").sees("Serving.", "● job 1", idle)
	n.ex("Aiserve mode read-only").sees("because the mode is read-only", "!● job 1")
	n.quit()
	n.start("cart.go")
	n.ex("Aiserve resume").sees("because the mode is read-only")
}

func TestNeovimCountsAFileOnceIfTheUserTypesBetweenItsEdits(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, raise("first"), held(release, raise("last")), modeltest.Say("Raised."))
	n.start("rates/my prices.go")
	n.ex("Aiserve mode accept-edits").ex("Aiserve ask Raise them").sees("✓ edit")
	n.ex("1wincmd w | call append(7, '// mine')").sees("// mine")
	close(release)
	n.sees("Changed 1 file", "M rates/my prices.go +2 -2", idle)
	n.at("M rates").press("Enter", "G").sees("+const first = 2", "+const last = 2", "!+// mine")
}

func TestNeovimShowsLiveOutputAndJobs(t *testing.T) {
	wait := modeltest.Call("run", `{"command":"echo $((6*7))2; until [ -e go ]; do sleep 0.1; done"}`)
	serve := modeltest.Call("run", `{"command":"echo $((6*7))3; sleep 600","background":true}`)
	n := withPlugin(t, wait, serve, modeltest.Say("Serving."))
	n.start("cart.go")
	n.ex("Aiserve ask Serve it").sees(armed)
	n.ex("Aiserve mode").sees("● approve")
	n.press("4", "Enter").sees("auto · scripted")
	n.ex("Aiserve yes").sees("● run echo", "422", " s\n") // The row ends in the seconds waited.
	n.Write("go", "")
	n.sees("Serving.", "● job 1", idle)
	n.at("job 1").press("Enter").sees("2: Stop it")
	n.press("1", "Enter").sees("aiserve://job/1", "\n423")
	n.press("q").sees("!aiserve://job/1")
	n.ex("Aiserve jobs").sees("2: Stop it")
	n.press("2", "Enter").sees("!● job 1")
}

func TestNeovimGuidesTheFirstRun(t *testing.T) {
	const key = "sk-0123456789abcdefghij"
	n := withPlugin(t, modeltest.Say("ok"), modeltest.Say("It totals."))
	unset := fmt.Sprintf("let $AISERVE_BASE_URL='' | let $AISERVE_MODEL='' | let $AISERVE_LOCAL_SERVERS='%s/nothing'", n.model.URL)
	n.start("--cmd", unset, "cart.go")
	n.ex("Aiserve").sees("no model is set up", "[Set up a model]")
	n.press("What is this?", "C-s").sees("❯ What is this?", "[Set up a model]", idle)
	n.at("Set up a model").press("Enter").sees("10: Another OpenAI-compatible")
	n.press("10", "Enter").sees("URL, such as")
	n.press(n.model.URL, "Enter").sees("Key (empty if it needs none):")
	n.press(key).sees("*******", "!"+key)
	n.press("Enter").sees("Model (empty for")
	n.press("scripted", "Enter").sees("It totals.", "scripted answered in", "approve · scripted", "!no model", idle)
	n.press("Thanks").sees("│ Thanks")
	Contains(t, n.Read("~/.config/aiserve/.env"), key)
}

func TestNeovimOpensNewTestsAndCompletesMentions(t *testing.T) {
	n := withPlugin(t, modeltest.Code("go", "package shop\n\nfunc TestTotal() {}"))
	n.start("+3", "cart.go")
	n.ex("Aiserve mode accept-edits").ex("Aiserve ask /test").sees("A cart_test.go +3", "\nfunc TestTotal() {}", idle)
	n.ex("echo 'in' bufname()").sees("in cart.go")
	n.ex("echo 'named' bufname(bufnr('cart_test'))").sees("named cart_test.go")
	n.ex("Aiserve ask").press("看看@rates/my p").sees(`@"rates/my prices.go"`)
	n.press("C-n", " ok").sees(`看看@"rates/my prices.go" ok`)
}

func TestNeovimFindsTheFencesThatTheServerFinds(t *testing.T) {
	f := begin(t, "nvim")
	lines := []string{"```", "```go", "````", "```` md", "~~~", "~~~sh", "  ```", "    ```", "\t```", "``` ", "```a`", "~~~a`", "text", ""}
	random := rand.New(rand.NewPCG(1, 1))
	var texts []string
	var want strings.Builder
	for range 2000 {
		text := ""
		for range 8 {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		texts = append(texts, text)
		for _, block := range edit.Blocks(text) {
			fmt.Fprint(&want, strings.Count(text[:block.Start], "\n")+1, " ")
			if block.Unclosed == "" {
				fmt.Fprint(&want, strings.Count(text[:block.End], "\n"), " ")
			}
		}
		want.WriteString("\n")
	}
	f.install("testdata/nvim_fences.lua", "~/test.lua")
	f.install("nvim/lua/aiserve/fences.lua", "~/fences.lua")
	input, _ := json.Marshal(texts)
	command := f.command("nvim", "-i", "NONE", "-l", f.Path("~/test.lua"), f.Path("~/fences.lua"))
	command.Stdin = bytes.NewReader(input)
	got, err := command.Output()
	OK(t, err)
	Equal(t, string(got), want.String())
}

func TestNeovimReadsTheStartOfALongConversationWhenAsked(t *testing.T) {
	n := withPlugin(t, slices.Repeat([]modeltest.Script{modeltest.Say("Yes.")}, 103)...)
	n.Write("fill.lua", `local id
for number = 1, 102 do
  id = require('aiserve.server').await('aiserve/chat', { text = 'Question ' .. number .. '.', conversation = id }, 30000).conversation
end
vim.cmd('Aiserve resume')`)
	n.start("cart.go")
	n.ex("luafile fill.lua").sees("Question 102.")
	n.at("Show earlier").sees("Question 3.", "!Question 2.")
	n.press("Enter").sees("!Show earlier")
	n.press("g", "g").sees("Question 1.", "Question 2.", "Question 3.")
	n.ex("Aiserve ask Last.").sees("Question 102.", "Last.", idle)
}
