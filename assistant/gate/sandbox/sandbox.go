// Package sandbox runs a shell command under the operating system's confinement, with limits
// on its time, memory and output.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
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
	Stdout  io.Writer // takes standard output, which is then not part of the result
	Live    io.Writer // gets a copy of the output as it comes

	// Typed words the result's notes for a user who has given the command with /run.
	Typed bool

	// StillUnsaved reports whether the user has not saved one of the policy's unsaved files since the
	// command began. Without it, the command cannot move or remove such a file.
	StillUnsaved func(path string) bool

	// Loopback is the network of a command that has no other. With nil, it has one of its own.
	Loopback *Loopback

	// Background lifts the limits on time and output, and has the command see saved files only.
	// OnPorts is then called when the ports on which it listens have changed.
	Background bool
	OnPorts    func([]Port)

	// Scratch is a private folder that keeps the temporary folders from one command to the
	// next. It is made if it is missing. Without it, they are deleted when the command ends.
	Scratch string

	// Files are put in $TMPDIR, and may be run. Such a command does not use Scratch, where an
	// earlier command could have left a link under one of their names.
	Files map[string][]byte

	memoryLimit int64 // overrides memoryBytes
}

// Result is how a command ended.
type Result struct {
	Output string // both streams, with the middle cut out if it is long
	Ending string // such as "exit status 1"
	Failed bool
	Notes  []string // sentences for the user and the model about what the sandbox did to the command

	Rewritten []Rewrite // the files on disk are as they were
	Displaced []string  // the unsaved files that it has moved, removed or replaced on disk
}

// Rewrite is a command's change to the text of an unsaved file.
type Rewrite struct{ Path, Before, After string }

// The limits of a command.
const (
	memoryBytes    = 8 << 30  // for each process
	keptBytes      = 32 << 10 // from each end of the output
	maxOutputBytes = 64 << 20
)

var (
	errEndless = errors.New("stopped after 64 MB of output")
	errMemory  = errors.New("stopped because a process used more than 8 GB of memory")
)

// backend is one way to confine a command.
type backend struct {
	name     string
	overlays bool // it can show unsaved text
	partial  bool // it guards only what lies outside the workspace, so it does not count as a sandbox
	command  func(ctx context.Context, j *invocation) (*exec.Cmd, error)
	// holder returns a process with a loopback of its own, which prints its ID and waits. It is nil if the backend has no such thing.
	holder func(ctx context.Context) (*exec.Cmd, error)
}

var unconfined = backend{command: func(ctx context.Context, j *invocation) (*exec.Cmd, error) {
	j.setenv("TMPDIR", j.scratchFor("/tmp"))
	return tethered(shell(ctx, j.Line))
}}

// chosen is the first backend that works on this computer.
var chosen = sync.OnceValue(func() backend {
	for _, candidate := range append(backends(), partialBackends()...) {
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

// Name names the sandbox in use, or is "" if this computer has none.
func Name() string {
	if Partial() {
		return ""
	}
	return chosen().name
}

// Partial reports whether commands, for want of a sandbox, are at least kept from writing outside
// the workspace and from reading the home folder.
func Partial() bool { return chosen().partial }

// ShowsUnsaved reports whether commands see unsaved buffers in the place of their files.
func ShowsUnsaved() bool { return chosen().overlays }

// Run runs a command to its end. Cancelling ctx ends it and all that it started.
func Run(ctx context.Context, c Command) (Result, error) { return chosen().run(ctx, c) }

func (b backend) run(ctx context.Context, c Command) (Result, error) {
	j, err := newInvocation(c)
	if err != nil {
		return Result{}, err
	}
	defer j.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &ends{live: c.Live, overflow: func() {}}
	if !c.Background {
		defer time.AfterFunc(c.Timeout, func() { stop(fmt.Errorf("stopped after %v", c.Timeout)) }).Stop()
		output.overflow = func() { stop(errEndless) }
	}

	j.reserve()
	process, err := b.command(ctx, j)
	if err != nil {
		return Result{}, err
	}
	process.Dir, process.Env = j.Policy.Root, j.Env
	process.Stdout, process.Stderr, process.WaitDelay = cmp.Or[io.Writer](c.Stdout, output), output, 200*time.Millisecond
	endGroup := inGroup(process)

	// Bubblewrap ends with the thread that started it, so that thread must outlast it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := process.Start(); err != nil && ctx.Err() != nil {
		return Result{Ending: whyStopped(ctx), Failed: true}, nil
	} else if err != nil {
		return Result{}, err
	}
	release, err := adopt(process)
	if err != nil && c.Background {
		stop(fmt.Errorf("stopped because it could have outlived aiserve: %w", err))
	}
	endWatching := j.watch(ctx, process.Process.Pid, func() { stop(errMemory) })
	_ = process.Wait() // its state says how it ended
	endGroup()
	release()
	endWatching()
	result := Result{Output: output.String(), Ending: process.ProcessState.String(), Failed: !process.ProcessState.Success()}
	if ctx.Err() != nil {
		result.Ending, result.Failed = whyStopped(ctx), true
	}
	if result.Failed && b.partial {
		result.Notes = partialHints(result.Output)
	} else if result.Failed && b.name != "" {
		result.Notes = hints(j.Command, result.Output)
	} else if b.overlays && len(j.Policy.Unsaved) > 0 { // a later part of the line, or the tool itself, may have hidden the failure
		result.Notes = j.Policy.unsavedHints(j.Line, refusedWrites(result.Output))
	}
	for _, report := range j.reporters {
		report(&result)
	}
	if ctx.Err() != nil {
		result.Rewritten = nil // The command may have been in the middle of a write.
	}
	return result, nil
}

// watch follows the memory and the ports of a command's processes, until end is called.
func (j *invocation) watch(ctx context.Context, pid int, memoryExceeded func()) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	go watchMemory(ctx, pid, cmp.Or(j.memoryLimit, memoryBytes), memoryExceeded)
	var watching sync.WaitGroup
	if j.OnPorts != nil {
		watching.Go(func() { watchPorts(ctx, pid, j.Loopback, j.OnPorts) })
	}
	return func() {
		cancel()
		watching.Wait()
	}
}

// whyStopped words the end of a command's context for the user.
func whyStopped(ctx context.Context) string {
	cause := context.Cause(ctx)
	if errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) {
		return "stopped before it had finished"
	}
	return cause.Error()
}
