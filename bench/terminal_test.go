package bench

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	. "aiserve/assistant/workspace/workspacetest"
)

// terminal runs a program on a pseudo-terminal, and emulates its screen.
type terminal struct {
	b        *testing.B
	command  *exec.Cmd
	line     *os.File
	emulator *vt.Emulator
}

func inTerminal(b *testing.B, command *exec.Cmd) terminal {
	const columns, rows = 120, 40
	command.Env = append(command.Env, "TERM=xterm-256color", "LANG=C.UTF-8")
	line, err := pty.StartWithSize(command, &pty.Winsize{Cols: columns, Rows: rows})
	OK(b, err)
	t := terminal{b, command, line, vt.NewEmulator(columns, rows)}
	go func() { _, _ = io.Copy(line, t.emulator) }() // its replies to the program's queries
	return t
}

func (t terminal) press(keys string) {
	_, err := io.WriteString(t.line, keys)
	OK(t.b, err)
}

// see draws what the program writes until the screen shows text, and returns the screen.
func (t terminal) see(text string) string {
	defer time.AfterFunc(time.Minute, func() { _ = t.command.Process.Kill() }).Stop()
	for output := make([]byte, 64<<10); ; {
		if screen := t.emulator.String(); strings.Contains(screen, text) {
			return screen
		}
		n, err := t.line.Read(output)
		if err != nil {
			t.b.Fatalf("no %q on the screen:\n%s", text, t.emulator)
		}
		_, _ = t.emulator.Write(output[:n])
	}
}

// wait returns once the program has ended.
func (t terminal) wait() {
	_, _ = io.Copy(t.emulator, t.line) // ends with an error on Linux
	OK(t.b, t.command.Wait())
	OK(t.b, t.line.Close())
}
