package editors_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

var vscodePrograms = []string{"code-server", "chromium", "npm", "./vscode/node_modules/.bin/tsx"}

// TestVSCode scripts the model for vscode/test/flow.ts, and checks what came of it.
func TestVSCode(t *testing.T) {
	f := begin(t, vscodePrograms...)
	tax := "package shop\n" + strings.Repeat("\n// Tax is due.", 14) + "\nfunc Tax() string { return \"\" }\n"
	f.Write("rates/tax.go", tax)
	f.Write("broken.css", "a { color }\n")
	stranger := modeltest.New(t)
	f.Write(".vscode/settings.json", fmt.Sprintf(`{"aiserve.path": "absent", "aiserve.baseUrl": %q, "aiserve.mode": "accept-edits"}`, stranger.URL))

	hostile := fmt.Sprintf("<think>Let me think.</think><script>document.body.remove()</script> <img src=%[1]s onerror=alert(1)>\n\n"+
		"![pixel](%[1]s) [a](command:workbench.action.closeAllEditors) [b](javascript:alert(1)) <vscode://settings> "+
		"[outside](../home/notes.txt) tax.go:16", f.model.URL+"/pixel.png")
	edit := `{"edits":[{"path":"rates/tax.go","old":"shop","new":"levy"},{"path":"rates/tax.go","old":"\"\"","new":"\"2\""},
		{"path":"price.go","old":"9.99","new":"0.01"},{"path":"cart.go","old":"+ Price()","new":"+ Price() + Tax()"}]}`
	f.model.Forget()
	f.model.SetPage("/v1/models", `{"data":[{"id":"scripted"},{"id":"other"}]}`)
	f.model.Then(
		modeltest.Pause(strings.Repeat("A line 😀.\n\n", 60)+"Halfway", nil), modeltest.Say(hostile),
		modeltest.Say("Because ", "of tax."), modeltest.Say("Because of rounding."),
		modeltest.Call("run", `{"command":"grep -c Tax cart.go"}`), modeltest.Call("edit", edit),
		modeltest.Say("Mended.\n```go\nfunc Price() string { return \"$1\" }\n```"),
		modeltest.Pause("Before the crash.", nil), modeltest.Say("After the crash."), modeltest.Say("Another answer."),
		modeltest.Fail(http.StatusUnauthorized, `{"error":{"message":"Wrong key"}}`), modeltest.Say("Welcome."),
		modeltest.Call("run", `{"command":"sleep 4"}`), modeltest.Call("run", `{"command":"true"}`), modeltest.Say("Understood."),
	)
	for range 3 { // the editor may ask for a completion more than once
		f.model.Then(modeltest.Code("go", "19"))
	}
	t.Log(driveVSCode(t, f.Workspace, f.model, "flow.ts"))

	requests := f.model.Requests()
	Contains(t, requests[0].Prompt(), `return "9.99"`)
	Contains(t, requests[2].Body, `"model":"other"`, "data:image/png;base64,", "broken.css", "colon expected", "为什么")
	Lacks(t, requests[3].Body, "为什么", "Because of tax", "Halfway")
	Contains(t, requests[8].Prompt(), "Why so much?", "accepted only this part")
	Equal(t, requests[11].Header.Get("Authorization"), "Bearer stored-key")
	Contains(t, requests[14].Prompt(), "Try it out.", "Use make.")
	Lacks(t, f.model.Traffic(), "/v1/pixel.png map")
	Equal(t, stranger.Traffic(), "")
	Equal(t, f.Read("rates/tax.go"), strings.Replace(tax, `""`, `"2"`, 1))
	Contains(t, f.Read("cart.go"), `"😀" + Price() + Tax() }`)
	Contains(t, f.Read("price.go"), `return "$1"`)
}

// TestVSCodeInteraction runs vscode/test/interaction.ts, which plays the model too, so as to time its replies.
func TestVSCodeInteraction(t *testing.T) {
	f := begin(t, vscodePrograms...)
	t.Log(driveVSCode(t, f.Workspace, f.model, "interaction.ts", flag.Args()...))
}

// BenchmarkVSCode streams a short answer, fills the conversation to 500 messages, and streams
// three answers of 20,000 tokens, while vscode/test/speed.ts types and measures.
func BenchmarkVSCode(b *testing.B) {
	const code = "\tif total := price(items) ; total > 100 { // NOW \n"
	mixed := "## A heading\n\nSome **words** about `cart.go:3` and NOW what it does with a price.\n\n- One NOW item\n- And another\n\n```go\n" +
		strings.Repeat(code, 6) + "```\n\n"
	for b.Loop() {
		model := modeltest.New(b, stamped("", mixed, 1000, 10*time.Millisecond))
		model.SetWindow(4 << 20)
		for range 249 {
			model.Then(modeltest.Say(mixed))
		}
		const pause = 2 * time.Millisecond
		model.Then(stamped("", mixed, 20000, pause), stamped("```go\n", code, 20000, pause), stamped("", "- An item with **bold** NOW and `code` in it\n", 20000, pause))
		reportFigures(b, driveVSCode(b, Make(b, ""), model, "speed.ts"))
	}
}

// stamped repeats a text, with each word as a token and the time of writing in place of NOW.
func stamped(start, text string, tokens int, pause time.Duration) modeltest.Script {
	return func(w *modeltest.Writer) {
		w.Text(start)
		words, tick := strings.SplitAfter(text, " "), time.Tick(pause)
		for i := range tokens {
			<-tick
			w.Text(strings.Replace(words[i%len(words)], "NOW", fmt.Sprint("at", time.Now().UnixMilli()), 1))
		}
		w.Finish("stop")
	}
}

// driveVSCode packages the extension, and returns what a script printed that used it. No aiserve
// is put on the PATH, so the one in the package has to work.
func driveVSCode(t testing.TB, w *Workspace, model *modeltest.Server, script string, args ...string) string {
	folder, err := filepath.Abs("vscode")
	OK(t, err)
	run := func(command *exec.Cmd) string {
		var complaints strings.Builder
		command.Stderr = &complaints
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%v\n%s%s", err, output, &complaints)
		}
		return string(output)
	}
	vsix := w.Path("~/aiserve.vsix")
	run(exec.Command("npm", "--prefix", folder, "run", "package", "--", vsix))
	_, _ = os.Stat(filepath.Join(folder, "dist")) // new in each run, so that Go never reuses an old result
	driver := exec.Command(filepath.Join(folder, "node_modules/.bin/tsx"), filepath.Join(folder, "test", script), vsix)
	driver.Args = append(driver.Args, args...)
	driver.Dir, driver.Env = w.Root, environment(w, model)
	return run(driver)
}
