package sandbox

import (
	"context"
	"os/exec"
	"strconv"
)

func shell(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "cmd", "/C", line)
}

func inGroup(process *exec.Cmd) (end func()) {
	process.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Process.Pid)).Run()
	}
	return func() {}
}
