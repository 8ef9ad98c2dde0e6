package editors_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestNeovimWithNoPlugin(t *testing.T) {
	f := begin(t, "nvim")
	f.install("nvim/lsp/aiserve.lua", "~/.config/nvim/lsp/aiserve.lua")
	f.install("testdata/nvim.lua", "~/test.lua")
	f.run("nvim", "--headless", "-i", "NONE", "-c", "luafile ~/test.lua")
	f.check()
	Contains(t, f.model.Requests()[0].Question(), "cart.go:3: too dear (another server)")
}

// neovim is the plugin in a real terminal.
type neovim struct{ terminal }

const (
	prices = "package shop\n\nconst first = 1\n\n// 1\n// 2\n// 3\n// 4\n// 5\n// 6\n// 7\n\nconst last = 1\n"
	idle   = "!Answering"
	armed  = "] gy" // an approval can be answered
)

func withPlugin(t *testing.T, scripts ...modeltest.Script) *neovim {
	n := &neovim{terminal{flow: begin(t, "nvim", "tmux")}}
	n.model = modeltest.New(t, scripts...)
	OK(t, os.CopyFS(n.Path("~/.config/nvim"), os.DirFS("nvim")))
	n.install("testdata/nvim_init.lua", "~/.config/nvim/init.lua")
	n.Write("rates/my prices.go", prices)
	return n
}

func (n *neovim) start(args ...string) {
	n.t.Helper()
	n.terminal = n.inTerminal(200, 60, append([]string{"nvim", "-n", "-i", "NONE"}, args...)...)
	n.t.Cleanup(func() {
		if n.running() && !n.t.Failed() { // killed, it would write to its folders while they are being removed
			n.ex("qall!")
			n.awaitExit()
		}
	})
	n.sees("package shop")
}

// ex runs a command from any mode.
func (n *neovim) ex(command string) *neovim {
	n.t.Helper()
	n.press(`C-\`, "C-n", ":"+command, "Enter")
	return n
}

// at puts the cursor on the last place in the conversation that matches a pattern.
func (n *neovim) at(pattern string) *neovim {
	n.t.Helper()
	return n.ex("call win_gotoid(bufwinid('aiserve://chat')) | call cursor('$', 999) | call search('" + pattern + "', 'bc') | echo ''")
}

func (n *neovim) quit() {
	n.t.Helper()
	n.ex("1wincmd w | wq") // the panel must not stand in the way
	n.awaitExit()
}

func (n *neovim) awaitExit() {
	n.t.Helper()
	Eventually(n.t, "Neovim to quit", func() bool { return !n.running() })
}

func TestNeovimAsksStopsAndReopens(t *testing.T) {
	long := strings.Repeat("A line 😀.\n", 100) + "```go\nHalfway"
	release := make(chan struct{})
	n := withPlugin(t, modeltest.Pause(long, nil), modeltest.Pause("<think>Let me\nponder", release, " this\nwell.</think>", "See **the** `rates/my prices.go:13`."),
		modeltest.Say("Second answer."), modeltest.Say("Third answer."))
	n.start("+3", "cart.go")
	n.ex("Blame").sees("blamed")
	n.ex("Act Explain").sees("❯ /explain")
	n.sees("Halfway", "Answering")
	Contains(t, n.model.Last().Question(), `return "9.99"`, "cart.go:3: too dear (another server)")

	n.ex("Aiserve ask").press("/clear now", "C-s").sees("Queued: /clear now")
	n.press("C-c").sees("Halfway", "Stopped", "!Queued", "/clear now", idle)
	n.press("C-u", "Why @pri").sees("@price.go")
	n.press("C-u", "Why?", "C-s").sees("❯ Why?\n", "Reasoning", "!Let me")
	n.at("Reasoning").press("Enter").sees("Let me", "ponder")
	close(release)
	n.press("G").sees("ponder this", "well.", "See the rates/my prices.go:13.", "900 in", idle)
	n.at("Reasoning").press("Enter").sees("!ponder", "!well.")
	n.press("q").sees("!Reasoning")
	n.ex("Aiserve").sees("▸Reasoning")
	n.at("Context").press("Enter").sees("price.go:3 Price")
	n.at("price.go:3").press("Enter").sees("func Price()")
	n.at("my prices").press("Enter").sees("const last", "13,1")

	n.at("Why?").press("gr").sees("❯ Why?", "Second answer.", "!See the", idle)
	n.at("Why?").press("ge", " Really?", "C-s").sees("❯ Why? Really?", "Third answer.", "!Second answer.", idle)
	Lacks(t, n.model.Last().Prompt(), "Second answer.")
	n.ex("Aiserve rename 100%{1+1} sure").sees("│ 100%{1+1} sure ")
	n.quit()

	n.start("cart.go")
	n.ex("Aiserve history Really").sees("100%{1+1} sure")
	n.press("1", "Enter").sees("Halfway", "❯ Why? Really?", "Third answer.", "!Second answer.")
	n.ex("Aiserve ask /info").sees("Turns: 2")
	n.ex("Aiserve ask /rename Kept").sees(" Kept  ", "Third answer.", "!Turns: 2")
	n.ex("Aiserve delete").sees("2: Delete")
	n.press("2", "Enter").sees("New conversation", "!Third answer.")
	n.ex("Aiserve resume").sees("no conversations yet")
}

func TestNeovimReviewsHunks(t *testing.T) {
	edit := modeltest.Call("edit", `{"edits":[{"path":"rates/my prices.go","old":"first = 1","new":"first = 2 // vim: set tabstop=33:"},
		{"path":"rates/my prices.go","old":"last = 1","new":"last = 2"},{"path":"price.go","old":"9.99","new":"8.88"}]}`)
	n := withPlugin(t, edit, modeltest.Say("Discarded, then."), edit, modeltest.Call("run", `{"command":"echo $((6*7))0"}`), modeltest.Say("Mended."))
	n.start("rates/my prices.go")
	n.ex("Aiserve").press("Mend it.", "C-s").sees(armed)
	n.press("Escape", "gd").sees("(1 of 2)", "2 hunks left", "last = 2")
	n.ex("doautocmd BufRead | echo 'tabstop' &tabstop &diff").sees("tabstop 8 1")
	n.press("ga").sees("1 hunk left")
	n.press("gn").sees("Nothing was changed", "Discarded, then.", idle)

	n.press("iAgain.", "C-s").sees(armed)
	n.press("Escape", "gd").sees("2 hunks left")
	n.press("ga").sees("1 hunk left")
	n.press("u").sees("2 hunks left")
	n.press("gr", "q").sees("Apply the edit to", "Waiting for you")
	n.press("gd").sees("1 hunk left")
	n.press("ga").sees("price.go (2 of 2)", "8.88")
	n.press("gR").sees("Changed rates/my prices.go.", "Always allow", armed)
	n.at(`\[Run]`).press("Enter").sees("✓ run echo", "420", "Mended.", "!Always allow", idle)
	Contains(t, n.model.Last().Question(), "420")
	n.quit()
	Equal(t, n.Read("rates/my prices.go"), strings.Replace(prices, "last = 1", "last = 2", 1))
	Contains(t, n.Read("price.go"), "9.99")
}

func TestNeovimReloadsWhatChangesOnDisk(t *testing.T) {
	n := withPlugin(t)
	n.Write("__init__.py", "# package shop\nrate = 11\n")
	n.start("__init__.py")
	n.ex("Aiserve ask /run sed -i s/11/$((6*7))/ *.py").sees("Always allow", armed)
	n.at(`\[Run]`).press("Enter").sees("/undo takes it back", idle)
	n.ex("echo 'holds' getbufline(1, 2)[0]").sees("holds rate = 42")
	n.ex("Aiserve ask /undo").sees("The change to __init__.py is undone.", idle)
	n.ex("echo 'holds' getbufline(1, 2)[0]").sees("holds rate = 11")
	n.quit()
}

func TestNeovimUsesSelectionsAndBlocks(t *testing.T) {
	n := withPlugin(t, modeltest.Code("go", `"🎁"`),
		modeltest.Say("1. Try:\r\n   ````go\r\n   // ```\r\n   var added = 1\r\n   ````\r\n```nosyntax\nvim: set tabstop=33:\n```\n"), modeltest.Code("go", "const last = 7"))
	n.start("--cmd", "lua vim.lsp.config('*', { capabilities = { general = { positionEncodings = { 'utf-16' } } } })", "+3", "cart.go")
	n.press(`f"v2l:Aiserve edit a gift`, "Enter").sees("🎁", armed)
	n.ex("Aiserve yes").sees("Changed cart.go", idle)
	Contains(t, n.Read("cart.go"), `{ return "🎁" + Price() }`)

	n.ex("edit rates/my\\ prices.go | 3,4Aiserve add").sees(`@"rates/my prices.go":3-4`)
	n.ex("Aiserve ask").press("C-s").sees("var added", idle)
	Contains(t, n.model.Last().Question(), "const first")
	n.at("added").press(`"zyc`).sees("Copied 2 lines")
	n.ex("echo strtrans(@z) exists('g:syntax_on') &tabstop").sees("// ```^@var added = 1^@ 1 4")
	n.at("added").press("gi").sees("[+]")
	n.ex("$Aiserve ask Seven?").sees("last = 7", "prices.go:15", idle)
	n.at("last = 7").press("ga").sees(armed)
	n.press("gd").sees("1 hunk left")
	n.press("gA").sees("Changed rates", idle)
	n.quit()
	Contains(t, n.Read("rates/my prices.go"), "\n// ```\nvar added = 1\n", "// 7\n\nconst last = 7\n")
}

func TestNeovimSteersAndGivesAReason(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, modeltest.Pause("Looking.", release), modeltest.Call("run", `{"command":"true"}`), modeltest.Say("Understood."))
	n.start("cart.go")
	n.ex("Aiserve ask Why?").sees("Looking.")
	n.ex("Aiserve ask").press("Try it out", "C-s").sees("With the next step: Try it out")
	close(release)
	n.sees("You: Try it out", "Waiting for you", armed)
	n.press("Use make", "C-s").sees("You: Use make", "Understood.", idle)
	Contains(t, n.model.Last().Prompt(), "Try it out", "Use make")
}

func TestNeovimSurvivesItsServer(t *testing.T) {
	release := make(chan struct{})
	n := withPlugin(t, modeltest.Say("Found."), modeltest.Pause("Halfway", nil), modeltest.Pause("Back", release, " again."))
	n.start("--cmd", "lua vim.lsp.config('aiserve', { cmd = { 'not-aiserve' } })", "cart.go")
	n.ex("Aiserve ask First?").sees("not-aiserve was not found", "go install", "[Retry] gr")
	n.ex("checkhealth aiserve").sees("ERROR not-aiserve was not found")
	n.ex("tabclose | lua vim.lsp.config('aiserve', { cmd = { 'aiserve', '--stdio' } })").ex("Aiserve retry").sees("❯ First?", "Found.", "![Retry]", idle)

	n.ex("Aiserve ask Second?").sees("Halfway")
	n.ex("Crash").sees("Halfway", "The server has stopped", idle)
	n.ex("call setline(3, 'func Unsaved() {}') | 3Aiserve ask Third?").sees("Back")
	Contains(t, n.model.Last().Prompt(), "First?", "Found.", "func Unsaved")
	n.ex("split | terminal sh").press("i").sees("TERMINAL")
	close(release)
	n.sees("Back again.", "TERMINAL", idle)
	n.ex("checkhealth aiserve").sees("The server is running", "Model: scripted", "!ERROR")
}

func TestNeovimAttachesImagesAndPicksModels(t *testing.T) {
	n := withPlugin(t, modeltest.Say("A dot."))
	n.model.SetPage("/v1/models", `{"data":[{"id":"scripted","max_model_len":99999},{"id":"second","max_model_len":99999}]}`)
	n.Write("a dot.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;")
	n.start("cart.go")
	n.press(":Aiserve mo", "Tab", " sec", "Tab").sees(":Aiserve model second")
	n.press("Enter")
	n.ex("Aiserve image absent.png").sees("absent.png is not a file")
	n.ex("Aiserve image a dot.gif").sees("cart.go + a dot.gif")
	n.press("What is it?", "C-s").sees("Image: a dot.gif", "A dot.", "!+ a dot.gif", idle)
	Contains(t, n.model.Last().Body, `"model":"second"`, "data:image/gif;base64,R0lGODlh")
	n.ex("Aiserve model").sees("● second")
	n.press("1", "Enter").sees("approve · scripted\n", "!● second")
	n.press("And now?").sees("│ And now?", "![+]")

	n.press("C-u").sees("!And now?")
	n.at("What is it").press("ge").sees("earlier question + a dot.gif")
	n.ex("Aiserve detach").sees("!+ a dot.gif")
	n.press("C-s").sees("!Image: a dot.gif", "!A dot.", idle)
	Lacks(t, n.model.Last().Body, "image/gif")
}

func TestNeovimCompletesInline(t *testing.T) {
	n := withPlugin(t)
	for range 5 { // a slow machine pauses between keys
		n.model.Then(modeltest.Say("```go\n42 // the answer\n```"))
	}
	n.Write("~/.config/aiserve/config.toml", `completion_model = "scripted"`)
	n.Write("cart.go", "package shop\n\nvar total = \n")
	n.start("+3", "cart.go")
	if strings.HasPrefix(n.run("nvim", "--version"), "NVIM v0.11") {
		n.ex("checkhealth aiserve").sees("Inline completion needs Neovim 0.12")
		return
	}
	n.ex("lua vim.wait(30000, function() return vim.fn.maparg('<C-l>', 'i') ~= '' end)").press("A").sees("var total = 42 // the answer", "![+]")
	n.press("C-l").sees("[+]")
	n.quit()
	Equal(t, n.Read("cart.go"), "package shop\n\nvar total = 42 // the answer\n")
}

func TestNeovimAcceptsOnlyASuggestionThatStillFits(t *testing.T) {
	for name, test := range map[string]struct {
		keys []string
		want string
	}{
		"typed through":          {[]string{"O", "R", "C-l"}, `é = parse("PORT", 8080)`},
		"typed through at once":  {[]string{"OR C-l"}, `é = parse("PORT", 8080)`},
		"a slip that is deleted": {[]string{"O", "z", "BSpace", "C-l"}, `é = parse("PORT", 8080)`},
		"other keys":             {[]string{"z", "z", "C-l"}, `é = parse("Pzz")`},
		"a changed start":        {[]string{"BSpace", "Q", "C-l"}, `é = parse("Q")`},
		"a new line":             {[]string{"Enter", "C-l"}, "é = parse(\"P\n\")"},
		"a change after CTRL-C":  {[]string{"C-c", "0ylPi", "C-l"}, `éé = parse("P")`},
	} {
		t.Run(name, func(t *testing.T) {
			n := withPlugin(t, modeltest.Code("go", `ORT", 8080)`))
			if strings.HasPrefix(n.run("nvim", "--version"), "NVIM v0.11") {
				t.Skip("inline completion needs Neovim 0.12")
			}
			n.model.Then(slices.Repeat([]modeltest.Script{held(nil, nil)}, 5)...) // No later reply mends anything.
			n.Write("~/.config/aiserve/config.toml", `completion_model = "scripted"`)
			n.Write("rates/时间 util.go", "package shop\n\né = parse(\"P\")\n")
			n.start("+3", "+set indentexpr= noautoindent", "+inoremap <F5> <Cmd>lua vim.schedule(vim.cmd.write)<CR>", "rates/时间 util.go")
			n.ex("lua vim.wait(30000, function() return vim.fn.maparg('<C-l>', 'i') ~= '' end)").press("$hi").sees("8080")
			Contains(t, n.model.Requests()[0].Question(), "rates/时间 util.go\n")
			for _, keys := range test.keys {
				n.press(strings.Fields(keys)...)
			}
			n.press("F5").sees("written") // Neovim accepts in a scheduled call, so this writes in a later one.
			Equal(t, n.Read("rates/时间 util.go"), "package shop\n\n"+test.want+"\n")
		})
	}
}

func TestNeovimTakesOptionsAndNamesBadOnes(t *testing.T) {
	n := withPlugin(t)
	options := `{ side = 'top', width = '40', keys = { send = '<C-j>', help = false, sned = 'x', stop = true } }`
	n.start("--cmd", "lua vim.g.aiserve = "+options, "+set cmdheight=9", "cart.go")
	n.ex("Aiserve").sees("<C-j> send", "!g? help")
	n.ex("messages").sees("aiserve.side is unknown or invalid", "aiserve.width is", "aiserve.keys.sned is", "aiserve.keys.stop is", "!keys.help")
}

func TestNeovimHelpIsComplete(t *testing.T) {
	n := withPlugin(t)
	tags := n.Read("~/.config/nvim/doc/tags")
	names := n.run("nvim", "--headless", "-i", "NONE", "+helptags ~/.config/nvim/doc",
		`+lua for _, name in ipairs(vim.fn.getcompletion('Aiserve ', 'cmdline')) do io.write('\n:Aiserve ', name, ' \0') end`,
		`+lua for name in pairs(require('aiserve.config').keys) do io.write(' ', name, '\0') end`, "+quit")
	Contains(t, names, ":Aiserve chat", "accept_hunk")
	Contains(t, n.Read("~/.config/nvim/doc/aiserve.txt"), strings.Split(names, "\x00")...)
	Equal(t, tags, n.Read("~/.config/nvim/doc/tags"))
}

// BenchmarkNeovim reopens a conversation of 500 messages, and types while a 20,000-token answer
// arrives at 1,000 tokens a second. Run it with -benchtime 1x.
func BenchmarkNeovim(b *testing.B) {
	const passage = "## A part\n\nThe **total** in `cart.go:3` adds each price, which is read again every time that it is asked for.\n\n" +
		"- Read it *once*, and keep it.\n\n```go\nfunc Total() (sum int) {\n\tfor _, item := range items {\n\t\tsum += Price(item) // cents\n\t}\n\treturn sum\n}\n```\n\n"
	const bytesInToken = 4
	long := func(w *modeltest.Writer) {
		for start, sent := time.Now(), 0; sent < 20000; {
			w.Text(fmt.Sprintf("T%dT\n\n", time.Now().UnixMicro()))
			for token := range slices.Chunk([]byte(passage), bytesInToken) {
				time.Sleep(time.Until(start.Add(time.Duration(sent) * time.Millisecond)))
				w.Text(string(token))
				sent++
			}
		}
		modeltest.Say("Finished.")(w)
	}
	for b.Loop() {
		w := Make(b, "-- cart.go --\npackage shop\n\nfunc Total() {}\n")
		w.Git("init", "-q")
		model := modeltest.New(b, append(slices.Repeat([]modeltest.Script{modeltest.Say(passage)}, 250), long)...)
		OK(b, os.CopyFS(w.Path("~/.config/nvim"), os.DirFS("nvim")))
		driver, _ := filepath.Abs("testdata/nvim_bench.lua")
		command := exec.Command("nvim", "-i", "NONE", "-l", driver)
		command.Dir, command.Stderr, command.Env = w.Root, os.Stderr, environment(w, model, built())
		output, err := command.Output()
		OK(b, err)
		reportFigures(b, string(output))
	}
}
