package editors_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	. "aiserve/assistant/workspace/workspacetest"
)

// terminal is a program under tmux: tests press keys and read the screen.
type terminal struct {
	flow
	socket string
}

func (f flow) inTerminal(columns, rows int, command ...string) terminal {
	y := terminal{f, filepath.Join(binaries, rand.Text()[:8])} // a socket's path must be short
	y.tmux(append([]string{"new-session", "-d", "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows)}, command...)...)
	f.t.Cleanup(func() {
		if f.t.Failed() && y.running() {
			f.t.Log(y.screen())
		}
		_ = f.command("tmux", "-S", y.socket, "kill-server").Run() // it may have ended
	})
	return y
}

func (y terminal) tmux(args ...string) string {
	y.t.Helper()
	return y.run("tmux", append([]string{"-u", "-S", y.socket}, args...)...)
}

func (y terminal) running() bool {
	return y.command("tmux", "-S", y.socket, "has-session").Run() == nil
}

func (y terminal) screen() string { return y.tmux("capture-pane", "-p") }

func (y terminal) press(keys ...string) terminal {
	y.t.Helper()
	y.tmux(append([]string{"send-keys"}, keys...)...)
	return y
}

// sees waits until the screen shows each text, and none of those that start with "!".
func (y terminal) sees(texts ...string) {
	y.t.Helper()
	Eventually(y.t, fmt.Sprintf("%q on the screen", texts), func() bool {
		screen := y.screen()
		Lacks(y.t, screen, "stack traceback")
		for _, text := range texts {
			if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == unwanted {
				return false
			}
		}
		return true
	})
}
