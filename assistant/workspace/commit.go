package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Subjects returns the first lines of the latest commits' messages, newest first.
func (v *View) Subjects(ctx context.Context) string {
	subjects, _ := v.git(ctx, "log", "-8", "--no-merges", "--no-show-signature", "--format=%s") // fails before the first commit
	return strings.TrimSpace(Decode(subjects))
}

// Commit is the user's own git commit, with their hooks and signing. It returns what git printed.
func (v *View) Commit(ctx context.Context, message string) (string, error) {
	command := exec.CommandContext(ctx, "git", "commit", "--cleanup=whitespace", "--file=-")
	command.Dir, command.Stdin, command.WaitDelay = v.Root, strings.NewReader(message), time.Second
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // so that git removes its lock
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || !command.ProcessState.Success() {
		return "", fmt.Errorf("git commit failed (%w): %s", err, strings.TrimSpace(string(output)))
	}
	return string(output), nil
}
