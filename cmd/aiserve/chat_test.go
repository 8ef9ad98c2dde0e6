//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	up, down, left, backspace = "\x1b[A", "\x1b[B", "\x1b[D", "\x7f"
	ctrlC, ctrlD              = "\x03", "\x04"
)

var changePrice = modeltest.Call("edit", `{"edits":[{"path":"sub/price.go","old":"42","new":"43"}]}`)

// tty is the program in a pseudo-terminal, with an emulator to show what a person would see.
type tty struct {
	shell     *shell
	command   *exec.Cmd
	keys, own *os.File
	modes     *term.State // before the program started

	mu       sync.Mutex
	emulator *vt.Emulator
	output   strings.Builder
}

func (s *shell) inTerminal(command *exec.Cmd, columns, rows int) *tty {
	keys, own, err := pty.Open()
	OK(s.t, err)
	y := &tty{shell: s, command: command, keys: keys, own: own, emulator: vt.NewEmulator(columns, rows)}
	y.resize(columns, rows)
	y.modes, err = term.GetState(int(own.Fd()))
	OK(s.t, err)
	if command.Stdin == nil {
		command.Stdin = own
	}
	if command.Stdout == nil {
		command.Stdout = own
	}
	command.Stderr, command.SysProcAttr = own, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
	OK(s.t, command.Start())
	go func() { _, _ = io.Copy(y, keys) }()
	s.t.Cleanup(func() {
		_, _, _ = command.Wait(), own.Close(), keys.Close()
		Lacks(s.t, y.raw(), "DATA RACE", "panic")
	})
	return y
}

func (s *shell) chat(args ...string) *tty {
	y := s.inTerminal(s.command(append([]string{"chat"}, args...)...), 60, 40)
	y.see("Ctrl+D leaves.")
	return y
}

func (y *tty) Write(data []byte) (int, error) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.output.Write(data)
	return y.emulator.Write(data)
}

func (y *tty) resize(columns, rows int) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.emulator.Resize(columns, rows)
	OK(y.shell.t, pty.Setsize(y.keys, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}))
}

func (y *tty) raw() string {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.output.String()
}

// screen ends with the place of the cursor, as in "> a\n@3".
func (y *tty) screen() (text string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	for row := range strings.Lines(y.emulator.String()) {
		text += strings.TrimRight(row, " \n") + "\n"
	}
	return fmt.Sprintf("%s\n@%d", strings.TrimRight(strings.ReplaceAll(text, "\u00a0", " "), "\n"), y.emulator.CursorPosition().X)
}

func (y *tty) see(text string) {
	y.shell.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(y.screen(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			y.shell.t.Fatalf("no %q on the screen:\n%s", text, y.screen())
		}
	}
}

func (y *tty) press(keys, until string) {
	y.shell.t.Helper()
	_, err := y.keys.WriteString(keys)
	OK(y.shell.t, err)
	y.see(until)
}

// ask sends a line, and waits for text and then for the next prompt.
func (y *tty) ask(line, text string) {
	y.shell.t.Helper()
	y.press(line+"\r", text)
	y.see("\n>\n@2")
}

// ends checks the exit status, and that the terminal is as it was.
func (y *tty) ends(status int) {
	y.shell.t.Helper()
	_ = y.command.Wait()
	Equal(y.shell.t, y.command.ProcessState.ExitCode(), status)
	modes, err := term.GetState(int(y.keys.Fd()))
	OK(y.shell.t, err)
	Equal(y.shell.t, modes, y.modes)
}

func (s *shell) asked(text string) {
	s.t.Helper()
	if question := s.model.Last().Question(); !strings.HasSuffix(question, text) {
		s.t.Fatalf("the question does not end with %q:\n%s", text, question)
	}
}

func TestChatDrawsAnAnswerAsItComesAndCtrlCKeepsIt(t *testing.T) {
	t.Parallel()
	begin := make(chan struct{})
	s := newShell(t, func(w *modeltest.Writer) {
		<-begin
		modeltest.Pause("# Why\n\nIt is **42**\x1b]0;title\a.\n```go\nreturn 42\n```\nHalf a wo", nil)(w)
	}, modeltest.Say("Yes."))
	y := s.chat()
	s.step("a stopped answer stays on the screen", func(t *testing.T) {
		y.press("why?\r", "Waiting…")
		close(begin)
		y.see("Half a wo")
		y.press(ctrlC, "Half a wo\n\n! Stopped")
		Contains(t, y.screen(), "\nWhy\n\nIt is 42]0;title.\n─── go ─")
		Contains(t, y.raw(), "\x1b[35mreturn")
		Lacks(t, y.screen(), "Waiting", "**")
	})

	s.step("the conversation goes on", func(t *testing.T) {
		y.ask("sure?", "Yes.")
		Contains(t, y.screen(), "Yes.\n\n", "900 in")
		Contains(t, s.model.Last().Prompt(), "why?", "Half a wo")
		y.press(ctrlC, "/quit leaves")
		y.press(ctrlD, "")
		y.ends(0)
	})
}

func TestWaysToLeave(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for _, word := range []string{"/quit", "quit", " Exit"} {
		s.step(word, func(t *testing.T) {
			y := s.chat()
			y.press(word+"\r", "")
			y.ends(0)
		})
	}
	y := s.chat()
	OK(t, y.command.Process.Signal(syscall.SIGTERM))
	y.ends(0)
	Equal(t, len(s.model.Requests()), 0)
}

func TestEditingWideCharactersAndSeveralLines(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("One."), modeltest.Say("Two."), modeltest.Say("Three."))
	y := s.chat()
	s.step("wide characters", func(t *testing.T) {
		y.press("ad"+left+"你好e\u0301👩‍💻"+backspace+backspace+"c", "> a你好cd\n@8")
		y.press("\x05 one two\x17\x01\x19 ", "> two a你好cd one\n@6")
		y.ask("", "One.")
		s.asked("two a你好cd one")
	})

	s.step("a paste of several lines", func(t *testing.T) {
		y.press("\x1b[200~if a {\r\n\tquit\r}\x1b[2J\x1b[201~", "> if a {\n      quit\n  }[2J\n@6")
		y.press(up+up+"!"+down+down+"\\\r", "}[2J\n@2")
		y.press("x\x1b\ry", "> if a! {\n      quit\n  }[2J\n  x\n  y\n@3")
		y.ask("", "Two.")
		s.asked("if a! {\n\tquit\n}[2J\nx\ny")
	})

	s.step("a paste with no marks", func(t *testing.T) {
		y.press("first\r\nsecond\rthird", "> first\n  second\n  third\n@7")
		y.press("\x03", "\n>\n@2")
	})

	s.step("wrapping, and a paste taller than the screen", func(t *testing.T) {
		y.press("x"+strings.Repeat("字", 29), "> x"+strings.Repeat("字", 28)+"\n  字\n@4")
		y.press(ctrlC, "\n>\n@2")
		y.resize(20, 10)
		long := strings.Repeat("a line\n", 2000) + "the end"
		y.press("\x1b[200~"+long+"\x1b[201~", "a line\n  the end\n@9")
		y.ask("", "Three.")
		s.asked(long)
	})
}

func TestHistoryAndContinuingComeFromTheStoredConversations(t *testing.T) {
	t.Parallel()
	secret := "ghp_" + "x7Kq2mZp9Lw4Rt8Yb3Nc6Vd1Hf5Jg0SaQeUi"
	s := newShell(t, modeltest.Say("One."), modeltest.Say("**Two.**"), modeltest.Say("Three."))
	s.env = append(s.env, "AISERVE_BASE_URL="+s.model.URL)
	s.run(0, "ask", "first, with "+secret)
	s.run(0, "ask", "second")
	y := s.chat("--continue", "--model", "other")
	s.step("earlier questions can be recalled", func(t *testing.T) {
		y.see("> second\n")
		y.see("\nTwo.\n")
		y.press("draft"+up, "> second\n@8")
		y.press(up+up, "> first, with ")
		y.press(down+down, "> draft\n@7")
		y.press("\x15FIR\x12\x12\r", "> first, with ")
		Lacks(t, y.raw(), secret)
		y.ask("\x15third", "Three.")
		Contains(t, s.model.Last().Body, "second", `"model":"other"`)
	})

	s.step("a deleted one cannot", func(t *testing.T) {
		y.press("/delete\r", "y/n?")
		y.ask("y", "deleted.")
		y.press(up+"!", "!\n@")
		Contains(t, y.screen()[strings.LastIndex(y.screen(), "\n> "):], "first, with")
		y.ask("\x15fourth", "ok")
		Lacks(t, s.model.Last().Prompt(), "third")
	})
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("Seen."))
	y := s.chat()
	y.press("/ex", "Explain the selection")
	y.press("\x15/hel\t", "> /help\n@8")
	y.ask("", "@diff")
	y.press("see @su\t", "sub/price.go")
	y.press("\x15see @sub/\t", "sub/price.go")
	y.press("\x15see @sub/pr\tand @Tot\t", "> see @sub/price.go and @Total\n")
	y.ask("", "Seen.")
	Contains(t, s.model.Last().Question(), "return 42", "return Price()")
}

func TestKeysTypedDuringAnAnswerApproveNothing(t *testing.T) {
	t.Parallel()
	typed := make(chan struct{})
	s := newShell(t, func(w *modeltest.Writer) {
		w.Text("Looking.")
		<-typed
		changePrice(w)
	}, modeltest.Say("Left."), changePrice, modeltest.Say("Done."))
	y := s.chat()
	s.step("keys typed ahead", func(t *testing.T) {
		y.press("change it\r", "Looking.")
		y.press("y\r1\rand the", "")
		close(typed)
		y.see("+func Price() int { return 43 }\n\nApply the edit to sub/price.go?\n[1] Apply  [auto] Apply, and switch to auto mode\n[2] Discard\ny/n?\n")
		y.press("y\x01rest of it, sorr\r", "Type y, n or a number")
		y.press("n\r", "Left.")
		y.see("> y\n  1\n  and the\n")
		Contains(t, s.Read("sub/price.go"), "42")
	})

	s.step("an answer typed after the question", func(t *testing.T) {
		y.press("\r", "y/n?\n@5")
		y.ask("y", "Done.")
		Contains(t, s.Read("sub/price.go"), "43")
	})
}

func TestALineSteersTheTurnAndARefusalHasAReason(t *testing.T) {
	t.Parallel()
	typed := make(chan struct{})
	s := newShell(t, modeltest.Pause("Looking.\n\n", typed), changePrice, modeltest.Say("Left."))
	y := s.chat()
	y.press("why?\r", "Looking.")
	y.press("make it 43\r", "goes with the next step")
	close(typed)
	y.see("y/n?\n@5")
	Contains(t, s.model.Last().Question(), "make it 43")
	y.ask("n that is too dear", "Left.")
	Contains(t, s.model.Last().Question(), "that is too dear")
}

func TestNoColourAndDumbTerminals(t *testing.T) {
	t.Parallel()
	for variable, unwanted := range map[string]string{"NO_COLOR=1": "\x1b[m", "TERM=dumb": "\x1b"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			s := newShell(t, modeltest.Pause("**Half**", nil), changePrice, modeltest.Say("Done."))
			s.env = append(s.env, variable)
			y := s.chat()
			y.press("why?\r", "**Half**")
			y.press(ctrlC, "Stopped")
			y.see("\n>\n@2")
			y.press("change it\r", "y/n?\n@5")
			y.ask("1", "Done.")
			y.press(ctrlD, "")
			y.ends(0)
			Lacks(t, y.raw(), unwanted)
			Contains(t, s.Read("sub/price.go"), "43")
		})
	}
}

func TestNamedLinesAreGivenUpOnceTheFileChanges(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("One."), modeltest.Say("Two."))
	y := s.chat("cart.go:3-5", "why?")
	y.see("One.")
	y.see("\n>\n@2")
	Contains(t, s.model.Last().Question(), "selected lines 3-5")
	s.Replace("sub/cart.go", "\n\n", "\n\n\n\n")
	y.ask("and now?", "Two.")
	Contains(t, y.screen(), "The file has changed")
	Lacks(t, s.model.Last().Question(), "lines 3-5")
}

func TestAskWithAPipeStillAsksAtTheTerminal(t *testing.T) {
	t.Parallel()
	s := newShell(t, changePrice, modeltest.Say("**Done.**"))
	var stdout strings.Builder
	command := s.command("ask", "change it")
	command.Stdin, command.Stdout = strings.NewReader("y\ny\n"), &stdout
	y := s.inTerminal(command, 60, 40)
	y.see("y/n?")
	Contains(t, s.Read("sub/price.go"), "42")
	y.press("y\r", "Changed")
	y.ends(0)
	Equal(t, stdout.String(), "**Done.**\n")
}

func TestCtrlCAtAnApprovalStopsAsk(t *testing.T) {
	t.Parallel()
	s := newShell(t, changePrice)
	y := s.inTerminal(s.command("ask", "change it"), 40, 24)
	y.see("y/n?")
	y.press(ctrlC, "Stopped")
	y.ends(130)
	Contains(t, s.Read("sub/price.go"), "42")
}

func TestAskDrawsForAPerson(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("- **One**"))
	y := s.inTerminal(s.command("ask", "why?"), 60, 40)
	y.see("• One")
	y.ends(0)
}
