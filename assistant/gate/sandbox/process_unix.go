//go:build unix

package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// shellArgs runs line under the limit on memory, where the system has such a limit.
func shellArgs(line string) []string {
	program := "/bin/sh"
	if bash, err := exec.LookPath("/bin/bash"); err == nil {
		program = bash // models write for it
	}
	return []string{"/bin/sh", "-c", fmt.Sprintf(`ulimit -d %d 2>/dev/null; exec "$0" -c "$1"`, memoryBytes>>10), program, line}
}

func shell(ctx context.Context, line string) *exec.Cmd {
	args := shellArgs(line)
	return exec.CommandContext(ctx, args[0], args[1:]...)
}

// inGroup gives the process a session of its own, away from the user's terminal, and returns
// the function that ends all of it.
func inGroup(process *exec.Cmd) (end func()) {
	if process.SysProcAttr == nil {
		process.SysProcAttr = &syscall.SysProcAttr{}
	}
	process.SysProcAttr.Setsid = true
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	return func() { _ = process.Cancel() } // fails when nothing is left
}
