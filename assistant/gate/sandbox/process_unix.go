//go:build unix

package sandbox

import (
	"context"
	"os/exec"
	"syscall"
)

// Shell names the program that runs a command.
func Shell() string { return shellArgs("")[0] }

func shellArgs(line string) []string {
	program := "/bin/sh"
	if bash, err := exec.LookPath("/bin/bash"); err == nil {
		program = bash // models write for it
	}
	return []string{program, "-c", line}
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
