// Package editors_test drives real editors with the settings in this folder.
package editors_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

var binaries string

func TestMain(m *testing.M) {
	binaries, _ = os.MkdirTemp("", "aiserve-editors-")
	defer func() { _ = os.RemoveAll(binaries) }()
	if output, err := exec.Command("go", "build", "-o", binaries, "../cmd/aiserve").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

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

func (f flow) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	f.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = f.Root, []string{
		"PATH=" + binaries + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + f.Home, "LANG=C.UTF-8", "TERM=xterm",
		"HELIX_RUNTIME=" + os.Getenv("HELIX_RUNTIME"), "AISERVE_BASE_URL=" + f.model.URL, "AISERVE_MODEL=scripted",
		"AISERVE_LOCAL_SERVERS=" + f.model.URL,
	}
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
	socket := filepath.Join(binaries, "tmux")
	tmux := func(args ...string) string { return f.run("tmux", append([]string{"-u", "-S", socket}, args...)...) }
	tmux("new-session", "-d", "-x", "160", "-y", "160", "hx cart.go:3; echo left; sleep 60")
	defer tmux("kill-server")
	press := func(until string, keys ...string) {
		t.Helper()
		tmux(append([]string{"send-keys"}, keys...)...)
		Eventually(t, until+" on the screen", func() bool { return strings.Contains(tmux("capture-pane", "-p"), until) })
	}
	menu := func(first string) {
		t.Helper()
		// The menu cannot open until the server has started, or has been told of the document.
		Eventually(t, "the menu", func() bool {
			if strings.Contains(tmux("capture-pane", "-p"), "  Ask AI: "+first) {
				return true
			}
			tmux("send-keys", "Space", "a")
			time.Sleep(500 * time.Millisecond)
			return false
		})
	}
	press("func Total")
	menu("Explain")
	press("Halfway", "Enter")
	menu("Stop")
	press("Stopped", "Enter")
	press("Why so much?", "i", "Why so much?")
	press("NOR", "Escape")
	menu("Send")
	press("of tax.", "Enter")
	press("Mend it.", "i", "Mend it.")
	press("NOR", "Escape")
	menu("Send")
	press("*run*", "Enter")
	menu("Run")
	press("+++ b/cart.go", "Enter")
	menu("Apply")
	press("Changed cart.go", "Enter")
	menu("Run")
	press("Mended.", "Enter")
	press("left", ":xa", "Enter")
	f.check()
}
