package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	gitTimeout   = 3 * time.Second
	maxGitOutput = 1 << 20
)

var errNoRepository = errors.New("the workspace is not a git repository")

// gitDir returns the folder of the repository that holds the root, or "".
func (v *View) gitDir() string {
	top := nearest(v.Root, v.home, []string{".git"})
	if top == "" {
		return ""
	}
	dir := filepath.Join(top, ".git")
	link, err := ReadText(dir) // a file in a work tree or a submodule
	if err != nil {
		return dir
	}
	return under(top, strings.TrimSpace(strings.TrimPrefix(link, "gitdir:")))
}

// Branch returns the checked-out branch, or "".
func (v *View) Branch() string {
	dir := v.gitDir()
	if dir == "" {
		return ""
	}
	head, _ := ReadText(filepath.Join(dir, "HEAD"))
	_, branch, _ := strings.Cut(strings.TrimSpace(head), "ref: refs/heads/")
	return branch
}

// GitStamp changes on every checkout, commit and staging. It is "" outside a repository.
func (v *View) GitStamp() string {
	dir := v.gitDir()
	if dir == "" {
		return ""
	}
	return stampOf(filepath.Join(dir, "HEAD"), filepath.Join(dir, "index"))
}

func stampOf(paths ...string) (stamp string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprint(info.ModTime().UnixNano(), info.Size(), " ")
		}
	}
	return stamp
}

// Changes lists the readable files that differ from the last commit: first those that git
// tracks, then new ones.
func (v *View) Changes(ctx context.Context) (names []string, err error) {
	if v.gitDir() == "" {
		return nil, errNoRepository
	}
	status, err := v.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules", "--", ".")
	for _, line := range records(status) {
		names = append(names, strings.TrimPrefix(line[len("XY "):], v.rulesIn(".").above))
	}
	return v.Readable(names), err
}

// untracked lists the readable files that are new to git.
func (v *View) untracked(ctx context.Context) ([]string, error) {
	names, err := v.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return v.Readable(records(names)), err
}

// records splits the output of -z, without a last record that was cut short.
func records(output string) []string {
	all := strings.Split(output, "\x00")
	return all[:len(all)-1]
}

// Readable deletes from names the files that are withheld.
func (v *View) Readable(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return v.Withheld(name, false) != nil })
}

// git runs a command that only reads. A downloaded repository's own config can name programs
// to run, as filters or as a file monitor, so those are switched off.
func (v *View) git(ctx context.Context, args ...string) (string, error) {
	overrides := []string{"core.fsmonitor", "core.hooksPath"}
	keys, _ := v.runGit(ctx, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\.`) // fails when there are none
	overrides = append(overrides, strings.FieldsFunc(keys, func(r rune) bool { return r == 0 })...)
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(overrides))}
	for i, key := range overrides {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	return v.runGit(ctx, env, args...)
}

func (v *View) runGit(ctx context.Context, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = v.Root
	command.Env = slices.Concat(os.Environ(), env, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1"})
	var complaint bytes.Buffer
	command.Stderr = &complaint
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return "", err
	}
	output, _ := io.ReadAll(io.LimitReader(pipe, maxGitOutput))
	_ = pipe.Close() // ends a git that has more to say
	if err := command.Wait(); err != nil && len(output) < maxGitOutput {
		return "", fmt.Errorf("git %s failed (%w): %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return string(output), nil
}
