// Package sandbox runs a shell command under the operating system's confinement, with limits
// on its time, memory and output.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// Command is one shell line and what it may do.
type Command struct {
	Line    string
	Network bool
	Timeout time.Duration
	Env     []string
	Policy  Policy
	Files   map[string][]byte // that it finds in $TMPDIR, and may run
	Stdout  io.Writer         // if it is not to be part of the result's output
}

// Policy says what a command sees of the disk. Paths are real and absolute. Whatever lies
// outside the covered folders can be read, and not written.
type Policy struct {
	Root     string
	Covered  []string          // folders that appear empty, but for what is listed below
	Readable []string          // inside covered folders
	Writable []string          // the root among them
	Frozen   []string          // inside writable folders, and read-only all the same
	Hidden   []string          // files and folders that appear empty
	Unsaved  map[string]string // files that appear with other text, and read-only
}

// Result is how a command ended.
type Result struct {
	Output string // both streams, with the middle cut out if it is long
	Ending string // such as "exit status 1"
	Failed bool
}

// The limits of a command.
const (
	memoryBytes    = 8 << 30  // for each process
	keptBytes      = 32 << 10 // from each end of the output
	maxOutputBytes = 64 << 20
)

var errEndless = errors.New("stopped after 64 MB of output")

// backend is one way to confine a command.
type backend struct {
	name     string
	overlays bool // it can show unsaved text
	command  func(ctx context.Context, c Command, temp string) (*exec.Cmd, error)
}

var unconfined = backend{command: func(ctx context.Context, c Command, temp string) (*exec.Cmd, error) {
	process := shell(ctx, c.Line)
	process.Env = []string{"TMPDIR=" + scratchIn(temp)}
	return process, nil
}}

// chosen is the first backend that works on this computer.
var chosen = sync.OnceValue(func() backend {
	for _, candidate := range backends() {
		if candidate.works() {
			return candidate
		}
	}
	return unconfined
})

func (b backend) works() bool {
	result, err := b.run(context.Background(), Command{Line: "exit 0", Timeout: 5 * time.Second, Policy: Policy{Root: "/"}})
	return err == nil && !result.Failed
}

// Name names the confinement in use, or is "" if this computer has none.
func Name() string { return chosen().name }

// ShowsUnsaved reports whether commands see unsaved buffers in the place of their files.
func ShowsUnsaved() bool { return chosen().overlays }

// Run runs a command to its end. Cancelling ctx ends it and all that it started.
func Run(ctx context.Context, c Command) (Result, error) { return chosen().run(ctx, c) }

func (b backend) run(ctx context.Context, c Command) (Result, error) {
	temp, err := os.MkdirTemp("", "aiserve-run-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("stopped after %v", c.Timeout))
	defer cancel()

	if err := furnish(scratchIn(temp), c.Files); err != nil {
		return Result{}, err
	}
	defer c.Policy.reserve()()
	process, err := b.command(ctx, c, temp)
	if err != nil {
		return Result{}, err
	}
	output := &ends{overflow: func() { stop(errEndless) }}
	process.Dir, process.Env = c.Policy.Root, append(append([]string{}, c.Env...), process.Env...)
	process.Stdout, process.Stderr, process.WaitDelay = cmp.Or[io.Writer](c.Stdout, output), output, 200*time.Millisecond
	endGroup := inGroup(process)

	// Bubblewrap ends with the thread that started it, so that thread must outlast it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := process.Start(); err != nil {
		return Result{}, err
	}
	_ = process.Wait() // its state says how it ended
	endGroup()
	result := Result{Output: output.String(), Ending: process.ProcessState.String(), Failed: !process.ProcessState.Success()}
	if ctx.Err() != nil {
		result.Ending, result.Failed = context.Cause(ctx).Error(), true
	}
	return result, nil
}

// scratchIn is the part of a command's temporary folder that it has for its own.
func scratchIn(temp string) string { return filepath.Join(temp, "tmp") }

func furnish(scratch string, files map[string][]byte) error {
	err := os.Mkdir(scratch, 0o700)
	for name, content := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(scratch, name), content, 0o700))
	}
	return err
}
