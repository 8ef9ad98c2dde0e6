package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Shell names the program that runs a command.
func Shell() string { return "cmd.exe" }

func shell(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	if line = strings.TrimSpace(line); strings.Contains(line, "\n") {
		process.Err = errors.New("cmd.exe would run only the first line: join the lines with &&")
	}
	// cmd.exe does not understand the escapes that Go would add. With /S it takes off the outer quotes and no more.
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /D /S /C "` + line + `"`}
	return process
}

func inGroup(process *exec.Cmd) (end func()) {
	process.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Process.Pid)).Run()
	}
	return func() {}
}
