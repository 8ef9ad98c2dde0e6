package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Subjects returns the first lines of the latest commits' messages, newest first.
func (v *View) Subjects(ctx context.Context) string {
	subjects, _ := v.git(ctx, "log", "-8", "--no-merges", "--no-show-signature", "--format=%s") // fails before the first commit
	return strings.TrimSpace(Decode(subjects))
}

// Commit is the user's own git commit, with their hooks and signing. With paths, it stages those
// files and commits only them. Otherwise it commits what is staged. It returns what git printed.
func (v *View) Commit(ctx context.Context, message string, paths []string) (string, error) {
	arguments := []string{"commit", "--cleanup=whitespace", "--file=-"}
	if len(paths) > 0 {
		var literal []string
		for _, name := range paths {
			literal = append(literal, ":(literal)"+name)
		}
		// Unlike git add, this takes a file whose deletion is staged already.
		if _, err := v.usersGit(ctx, "", slices.Concat([]string{"update-index", "--add", "--remove", "--"}, paths)); err != nil {
			return "", err
		}
		arguments = slices.Concat(arguments, []string{"--only", "--"}, literal)
	}
	return v.usersGit(ctx, message, arguments)
}

// usersGit runs git as the user would, with nothing switched off.
func (v *View) usersGit(ctx context.Context, input string, arguments []string) (string, error) {
	command := exec.CommandContext(ctx, "git", arguments...)
	command.Dir, command.Stdin, command.WaitDelay = v.Root, strings.NewReader(input), time.Second
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // So git removes its lock.
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || !command.ProcessState.Success() {
		return "", fmt.Errorf("git %s failed (%w): %s", arguments[0], err, strings.TrimSpace(string(output)))
	}
	return string(output), nil
}

// Head returns the hash of the current commit, or "" if there is none.
func (v *View) Head(ctx context.Context) string {
	hash, _ := gitCall{dir: v.Root}.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD") // fails before the first commit
	return strings.TrimSpace(hash)
}

// OnBranch reports whether the commit with this hash is the current one, or leads to it.
func (v *View) OnBranch(ctx context.Context, hash string) bool {
	_, err := gitCall{dir: v.Root}.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", hash, "HEAD")
	return err == nil
}

// Committed returns a file as the current commit has it. It fails if that has no such file.
func (v *View) Committed(ctx context.Context, name string) (string, error) {
	return gitCall{dir: v.Root}.run(ctx, "cat-file", "blob", "HEAD:./"+name)
}
