// Package editors_test drives real editors with the settings in this folder.
package editors_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

var binaries string

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("The editors' tests are skipped under -short.")
		return
	}
	binaries, _ = os.MkdirTemp("", "aiserve-editors-")
	defer func() { _ = os.RemoveAll(binaries) }()
	m.Run()
}

// built is the folder with aiserve in it. Tests that are skipped do not wait for the build.
var built = sync.OnceValue(func() string {
	if output, err := exec.Command("go", "build", "-o", binaries, "../cmd/aiserve").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	return binaries
})

// flow is what each editor goes through: an answer that is stopped halfway, a follow-up, and
// an agent that runs a failing test, edits the unsaved buffer, and runs the test again.
type flow struct {
	*Workspace
	t     *testing.T
	model *modeltest.Server
}

func begin(t *testing.T, programs ...string) flow {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatalf("%s is not installed", program)
		} else if err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
	w := Make(t, "-- cart.go --\npackage shop\n\nfunc Total() string { return \"😀\" + Price() }\n-- price.go --\npackage shop\n\nfunc Price() string { return \"9.99\" }\n")
	w.Git("init", "-q")
	long := strings.Repeat("A line 😀.\n", 60) + "Halfway"
	test := modeltest.Call("run", `{"command":"grep -c '+ Tax()' cart.go"}`)
	fix := modeltest.Call("edit", `{"edits":[{"path":"cart.go","old":"+ Price()","new":"+ Price() + Tax()"},{"path":"cart.go","old":"shop","new":"store"}]}`)
	return flow{w, t, modeltest.New(t, modeltest.Pause(long, nil), modeltest.Say("Because ", "of tax."), test, fix, test, modeltest.Say("Mended."))}
}

// environment knows no model but this one, and has these folders first on its PATH.
func environment(w *Workspace, model *modeltest.Server, folders ...string) []string {
	return []string{
		"PATH=" + strings.Join(append(folders, os.Getenv("PATH")), string(os.PathListSeparator)),
		"HOME=" + w.Home, "LANG=C.UTF-8", "TERM=xterm", "HELIX_RUNTIME=" + os.Getenv("HELIX_RUNTIME"),
		"AISERVE_BASE_URL=" + model.URL, "AISERVE_LOCAL_SERVERS=" + model.URL, "AISERVE_MODEL=scripted",
		"AISERVE_AUTO_COMPACT=false", // a summary would use up a script
	}
}

// reportFigures takes a driver's lines of a figure and its unit.
func reportFigures(b *testing.B, output string) {
	for line := range strings.Lines(output) {
		var figure float64
		var unit string
		_, err := fmt.Sscan(line, &figure, &unit)
		OK(b, err)
		b.ReportMetric(figure, unit)
	}
}

func (f flow) command(program string, args ...string) *exec.Cmd {
	env := environment(f.Workspace, f.model, built())
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	f.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = f.Root, env
	return command
}

func (f flow) run(program string, args ...string) string {
	f.t.Helper()
	output, err := f.command(program, args...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func (f flow) install(from, to string) {
	text, err := os.ReadFile(from)
	OK(f.t, err)
	f.Write(to, string(text))
}

// check looks at the answer document that the editor has saved, and at what the model got.
func (f flow) check() {
	saved, _ := filepath.Glob(f.Path("~/.local/state/aiserve/*/answers/*.md"))
	Equal(f.t, len(saved), 1)
	text, err := os.ReadFile(saved[0])
	OK(f.t, err)
	Contains(f.t, string(text), "Total (cart.go)", strings.Repeat("A line 😀.\n", 60)+"Halfway\n\n> Stopped", "```diff")
	// No question waits for git's status, so it may be listed as sent with the second.
	Contains(f.t, string(text), "scripted*\n\n## Why so much?\n\n", "\n\nBecause of tax.\n\n*900 in (800 cached), 40 out, cost unknown · scripted*\n\n## Mend it.")
	Equal(f.t, strings.Count(string(text), "Why so much?"), 1)
	Contains(f.t, f.model.Last().Prompt(), `return "9.99"`, "Halfway", "Why so much?", "0\n(exit status 1)", "The edit was applied.")
	if runtime.GOOS == "linux" { // where a command sees unsaved text
		Equal(f.t, f.model.Last().Question(), "1\n(exit status 0)")
	}
	Equal(f.t, f.Read("cart.go"), "package store\n\nfunc Total() string { return \"😀\" + Price() + Tax() }\n")
}

func TestEmacs(t *testing.T) {
	f := begin(t, "emacs")
	f.install("emacs/aiserve.el", "~/aiserve.el")
	f.install("testdata/emacs.el", "~/test.el")
	f.run("emacs", "-Q", "--batch", "-l", f.Path("~/aiserve.el"), "-l", f.Path("~/test.el"))
	f.check()
}

func TestHelix(t *testing.T) {
	f := begin(t, "hx", "tmux")
	f.install("helix/languages.toml", "~/.config/helix/languages.toml")
	f.Replace("~/.config/helix/languages.toml", `"gopls", `, "")
	hx := f.inTerminal(160, 160, "hx cart.go:3; echo left; sleep 60")
	menu := func(first string) {
		t.Helper()
		// The menu cannot open until the server has started, or has been told of the document.
		Eventually(t, "the menu", func() bool {
			if strings.Contains(hx.screen(), "  Ask AI: "+first) {
				return true
			}
			hx.press("Space", "a")
			time.Sleep(500 * time.Millisecond)
			return false
		})
	}
	hx.sees("func Total")
	menu("Explain")
	hx.press("Enter").sees("Halfway")
	menu("Stop")
	hx.press("Enter").sees("Stopped")
	hx.press("i", "Why so much?").sees("Why so much?")
	hx.press("Escape").sees("NOR")
	menu("Send")
	hx.press("Enter").sees("of tax.")
	hx.press("i", "Mend it.").sees("Mend it.")
	hx.press("Escape").sees("NOR")
	menu("Send")
	hx.press("Enter").sees("*run*")
	menu("Run")
	hx.press("Enter").sees("+++ b/cart.go")
	menu("Apply")
	hx.press("Enter").sees("Changed cart.go")
	menu("Run")
	hx.press("Enter").sees("Mended.")
	hx.press(":xa", "Enter").sees("left")
	f.check()
}
