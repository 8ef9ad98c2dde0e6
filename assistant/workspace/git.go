package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	gitTimeout      = 3 * time.Second
	maxGitOutput    = 1 << 20
	maxIndexListing = 256 << 20
)

var errNoRepository = errors.New("the workspace is not a git repository")

// git runs a command that only reads, in the root.
func (v *View) git(ctx context.Context, args ...string) (string, error) {
	call, _, err := gitCall{dir: v.Root}.withoutFilters(ctx)
	if err != nil {
		return "", err
	}
	return call.run(ctx, args...)
}

// gitCall is a way to run git commands that only read. A downloaded repository's own config can
// name programs to run, so hooks and the file monitor are always switched off. A command that
// reads the work tree's files needs withoutFilters too.
type gitCall struct {
	dir     string
	env     []string
	nested  bool // the environment's GIT_DIR and its like are meant for another repository
	stdin   string
	limit   int           // bytes of output past which the rest is dropped; maxGitOutput if 0
	timeout time.Duration // gitTimeout if 0
}

func (r *repository) call() gitCall { return gitCall{dir: r.dir, nested: r.prefix != ""} }

// withoutFilters switches off every filter driver that is configured, and names them.
func (c gitCall) withoutFilters(ctx context.Context) (call gitCall, drivers []string, err error) {
	const noSuchKey = 1
	listing, err := c.run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.`)
	if err != nil && exitStatus(err) != noSuchKey {
		return c, nil, err
	}
	if len(listing) >= maxGitOutput {
		return c, nil, errors.New("git's configuration names too many filters")
	}
	keys := records(listing)
	c.env = append(slices.Clip(c.env), fmt.Sprint("GIT_CONFIG_COUNT=", len(keys)))
	for i, key := range keys {
		c.env = append(c.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
		drivers = append(drivers, key[len("filter."):strings.LastIndexByte(key, '.')])
	}
	return c, drivers, nil
}

func (c gitCall) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.timeout, gitTimeout))
	defer cancel()
	overrides := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "diff.autoRefreshIndex=true"}
	command := exec.CommandContext(ctx, "git", append(overrides, args...)...)
	command.Dir, command.Env = c.dir, c.environment()
	if c.stdin != "" {
		command.Stdin = strings.NewReader(c.stdin)
	}
	var complaint bytes.Buffer
	command.Stderr = &complaint
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return "", err
	}
	limit := cmp.Or(c.limit, maxGitOutput)
	output, _ := io.ReadAll(io.LimitReader(pipe, int64(limit)))
	_ = pipe.Close() // ends a git that has more to say
	if err := command.Wait(); err != nil && len(output) < limit {
		return "", fmt.Errorf("git %s failed (%w): %s", args[0], cmp.Or(ctx.Err(), err), strings.TrimSpace(complaint.String()))
	}
	return string(output), nil
}

func (c gitCall) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return c.nested && slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	return slices.Concat(inherited, c.env, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1"})
}

// exitStatus returns the status with which git failed, or 0 for any other error.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// records splits the output of -z, without a last record that was cut short.
func records(output string) []string {
	all := strings.Split(output, "\x00")
	return all[:len(all)-1]
}
