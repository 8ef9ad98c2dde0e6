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

// tethered has a process's group killed when aiserve ends, even if that is killed itself.
func tethered(process *exec.Cmd) (*exec.Cmd, error) {
	process.Args = tether(process.Args)
	process.Path = process.Args[0]
	_, err := process.StdinPipe()
	return process, err
}

// tether adds a watcher to a command line. That reads standard input, which must be a pipe that
// only aiserve can write to, and kills its group when the pipe closes.
func tether(args []string) []string {
	const script = `exec 3<&0 </dev/null; ( (read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-`
	return append([]string{"/bin/sh", "-c", script, "aiserve-tether"}, args...)
}

// adopt does nothing here. See the Windows version.
func adopt(*exec.Cmd) (release func(), err error) { return func() {}, nil }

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

// ownedByRoot is also true if the path cannot be examined.
func ownedByRoot(path string) bool {
	var info syscall.Stat_t
	return syscall.Stat(path, &info) != nil || info.Uid == 0
}
