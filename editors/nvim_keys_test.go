package editors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// raise has the model change one constant of the prices from 1 to 2.
func raise(name string) modeltest.Script {
	return modeltest.Call("edit", fmt.Sprintf(`{"edits":[{"path":"rates/my prices.go","old":"%s = 1","new":"%[1]s = 2"}]}`, name))
}

// pause is as long as a user takes to see what a key has done, and longer than a double press.
func pause() { time.Sleep(800 * time.Millisecond) }

func TestNeovimSavesAnEditThatItReportsInParts(t *testing.T) {
	both := modeltest.Call("edit", `{"edits":[{"path":"rates/my prices.go","old":"first = 1","new":"first = 2"},
		{"path":"rates/my prices.go","old":"const last","new":"// A comment that is most of the edit.\nconst middle = 1\n\nconst last"}]}`)
	n := withPlugin(t, both, modeltest.Say("Added."))
	n.start("rates/my prices.go")
	n.ex("Aiserve mode auto").ex("Aiserve ask Add it").sees("Added.", "Changed 1 file", idle)
	Contains(t, n.Read("rates/my prices.go"), "first = 2", "middle")
	pause()
	n.ex("Aiserve undo").sees("is undone", idle)
	Equal(t, n.Read("rates/my prices.go"), prices)
	n.sees("!Not saved", "![+]")
}

func TestNeovimUndoesEachEditApart(t *testing.T) {
	n := withPlugin(t, raise("first"), modeltest.Say("One."), raise("last"), modeltest.Say("Two."))
	n.start("rates/my prices.go")
	n.ex("Aiserve mode auto").ex("Aiserve ask").press("Go", "C-s").sees("One.", idle)
	n.press("More", "C-s").sees("Two.", "first = 2", "last = 2", idle)
	n.ex("1wincmd w").press("u").sees("first = 2", "last = 1")
}

func TestNeovimDropsKeysThatWereMeantForTheReview(t *testing.T) {
	n := withPlugin(t, raise("first"), modeltest.Say("Left alone."), raise("last"), modeltest.Say("Raised."))
	n.start("rates/my prices.go")
	n.ex("Aiserve ask").press("Raise it", "C-s").sees(armed)
	n.press("my draft", "Escape").sees("my draft", "!INSERT")
	n.press("gd").sees("1 hunk left", " my prices.go  Review", "!a//")
	n.press("gr").sees("Left alone.", idle)
	for _, key := range []string{"gr", "u"} {
		pause()
		n.press(key).sees("The review has ended")
	}
	n.press("A, kept").sees("my draft, kept", "Left alone.")
	Equal(t, len(n.model.Requests()), 2)

	n.press("Escape").sees("!INSERT")
	n.press("gr").sees(armed) // After any other key, they are the panel's again.
	n.ex("1wincmd w | Aiserve review").sees("1 hunk left")
	n.press("ga").sees("Raised.", idle)
	n.press("u", "ggA // mine").sees("// mine", "last = 2")
}

func TestNeovimSteersWithTextThatIsOlderThanAnApproval(t *testing.T) {
	begun := make(chan struct{})
	late := func(w *modeltest.Writer) {
		<-begun
		raise("first")(w)
	}
	n := withPlugin(t, late, raise("last"), modeltest.Say("As you wish."))
	n.start("cart.go")
	n.ex("Aiserve ask").press("Raise both", "C-s", "Also mind").sees("│ Also mind")
	close(begun)
	n.sees(armed)
	n.press(" the tax.", "C-s").sees("Also mind the tax.", "!│ Also mind the tax.\n", armed)
	n.press("Escape").sees("!INSERT")
	n.press("gy").sees("last = 2", armed)
	n.press("iNot that one.", "C-s").sees("As you wish.", idle)
	Contains(t, n.model.Requests()[2].Prompt(), "Also mind the tax.", "Not that one.")
	Contains(t, n.Read("rates/my prices.go"), "first = 2", "last = 1")
}

func TestNeovimKeepsAnUnsentDraft(t *testing.T) {
	n := withPlugin(t, modeltest.Say("First answer."), modeltest.Say("Second answer."))
	n.start("cart.go")
	n.ex("Aiserve ask").press("Why?", "C-s").sees("First answer.", idle)
	n.press("half a thought").sees("half a thought")
	n.at("Why?").press("ge").sees("Changing an earlier question", "│ Why?\n", "!half a thought")
	n.press("Escape").sees("!INSERT")
	n.press("C-c").sees("│ half a thought", "!│ Why?\n", "!Changing an earlier")
	n.at("Why?").press("ge", " Really?", "C-s").sees("❯ Why? Really?", "Second answer.", "│ half a thought", idle)

	n.ex("Aiserve new").sees("New conversation", "!half a thought")
	n.press("another topic").sees("another topic")
	n.ex("Aiserve resume").sees("Second answer.", "│ half a thought", "!another topic")
	n.ex("Aiserve new").sees("│ another topic", "!half a thought")
}

func TestNeovimUndoesATurnFromTheDraftOrByClicks(t *testing.T) {
	n := withPlugin(t, raise("first"), modeltest.Say("One."), raise("last"), modeltest.Say("Two."))
	n.start("cart.go")
	n.ex("Aiserve mode auto").ex("Aiserve ask").press("Go", "C-s").sees("[Undo this turn] gU", idle)
	n.press("Escape").sees("!INSERT")
	n.press("gU").sees("is undone", idle)
	Equal(t, n.Read("rates/my prices.go"), prices)

	n.press("iMore", "C-s").sees("Two.", "[Undo this turn]", idle)
	n.press("Escape").sees("!INSERT")
	above, _, _ := strings.Cut(n.screen(), "[Undo this turn]")
	click := fmt.Sprintf("\x1b[<0;127;%[1]dM\x1b[<0;127;%[1]dm", strings.Count(above, "\n")+1)
	n.press("-l", strings.Repeat(click, 4)).sees("![Undo this turn]", "!VISUAL", idle)
	Equal(t, n.Read("rates/my prices.go"), prices)
}

func TestNeovimAsksBeforeSavingOnlyIfTheDiskHasMore(t *testing.T) {
	const name = "rates/my prices.go"
	n := withPlugin(t, raise("first"), modeltest.Say("One."), raise("last"), modeltest.Say("Two."))
	n.start(name)
	outside := func(old, text string) { n.Write(name, strings.Replace(n.Read(name), old, text, 1)) }
	// Only if the server has seen the buffer before the typing does it know which version that was typed on.
	n.ex("Aiserve mode auto").ex("Aiserve ask").sees("auto · scripted")
	n.ex("1wincmd w").press("A // mine", "Escape").sees("// mine", "!INSERT")
	outside("// 4", "// four")
	n.ex("Aiserve ask Go").sees("[Save 1 file]", "// four", idle)
	n.ex("Aiserve new").sees("New conversation")
	n.ex("Aiserve resume").sees("One.", "Not saved yet: "+name, "[Save 1 file]")
	n.at("Save 1 file").press("Enter").sees("Saved "+name, "![+]")
	Contains(t, n.Read(name), "// mine", "// four", "first = 2")

	n.ex("1wincmd w").press("ggA, too", "Escape").sees("mine, too", "!INSERT")
	outside("// 3", "// three")
	n.ex("Aiserve ask More").sees("Two.", "[Save 1 file]", idle)
	outside("// 5", "// five")
	n.ex("set cmdheight=1") // In a taller command line, Neovim's question soon replaces its warning.
	n.at("Save 1 file").press("Enter").sees("has been changed since reading it", "really want to write")
	n.press("n", "Enter")
	Contains(t, n.Read(name), "// five")
}

func TestNeovimShowsOnlyWhatStillHoldsOfAnApproval(t *testing.T) {
	n := withPlugin(t, cheaper, modeltest.Call("run", `{"command":"echo `+strings.Repeat("word ", 15)+`"}`), modeltest.Say("Ran."))
	n.start("cart.go")
	n.ex("Aiserve ask Go").sees(armed)
	n.ex("PressAt gy Always allow")
	n.ex("Aiserve ask").ex("Aiserve review").sees("1 hunk left")
	n.press("gR").sees("(2 of 2)")
	n.press("gA").sees("Rejected, and not applied: price.go.", "That question is new", "and switch to auto mode", armed)
	n.press("gM").sees("● approve")
	n.press("4", "Enter").sees("auto · scripted", "[Run]", "!and switch to auto mode")
	n.ex("Aiserve yes").sees("Ran.", "▾✓ run echo", "!That question is new", idle)
	_, below, _ := strings.Cut(n.screen(), "▾✓ run echo")
	Lacks(t, below, "▾")
}
