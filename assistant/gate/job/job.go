// Package job holds the state of commands while they run: their output so far, and for a
// background job its status and its ports. It starts no process itself.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/event"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/support/textutil"
)

// shownBytes is the most output that one reading of a job gives.
const shownBytes = 64 << 10

// Job is a command that runs in the background.
type Job struct {
	Log Log

	changed func()
	cancel  context.CancelCauseFunc
	done    chan struct{}

	mu     sync.Mutex
	state  event.Job
	notes  []string
	unread int // the first line that the model has not had
}

// Outcome is how a job's command has ended.
type Outcome struct {
	Ending string
	Failed bool
	Notes  []string
}

// New returns a job that counts as running. The caller must call Run. changed is called after each change of its state.
func New(id int, command string, changed func()) (*Job, context.Context) {
	ctx, cancel := context.WithCancelCause(context.Background())
	state := event.Job{ID: id, Command: command, Status: event.JobRunning, Started: time.Now().Truncate(time.Second)}
	return &Job{changed: changed, cancel: cancel, done: make(chan struct{}), state: state}, ctx
}

// Run calls run, which must end when the context that New has returned does, and notes its outcome.
func (j *Job) Run(ctx context.Context, run func() (Outcome, error)) {
	j.changed()
	outcome, err := func() (_ Outcome, err error) {
		defer recovery.Recover(&err)
		return run()
	}()
	j.Log.end()
	j.mu.Lock()
	j.state.Ending, j.state.Ports, j.notes = outcome.Ending, nil, outcome.Notes
	switch {
	case ctx.Err() != nil:
		j.state.Status, j.state.Ending, j.notes = event.JobStopped, context.Cause(ctx).Error(), nil
	case err != nil:
		j.state.Status, j.state.Ending = event.JobFailed, "could not be started: "+err.Error()
	case outcome.Failed:
		j.state.Status = event.JobFailed
	default:
		j.state.Status = event.JobDone
	}
	j.mu.Unlock()
	j.cancel(nil)
	j.changed()
	close(j.done)
}

// Stop ends the job and all that it has started, and waits for that. why completes "stopped …".
func (j *Job) Stop(why string) {
	j.cancel(errors.New("stopped " + why))
	<-j.done
}

// State returns the job as a front end shows it.
func (j *Job) State() event.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state
}

// Running reports whether the job has not ended yet.
func (j *Job) Running() bool { return j.State().Status == event.JobRunning }

// Notes returns what the sandbox has to say about a job that has ended.
func (j *Job) Notes() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.notes
}

// SetPorts replaces the list of ports on which the job listens.
func (j *Job) SetPorts(ports []event.Port) {
	j.mu.Lock()
	j.state.Ports = ports
	j.mu.Unlock()
	j.changed()
}

// Output returns the end of all that the job has printed.
func (j *Job) Output(mask func(string) string) string {
	return j.Log.read(0, j.Log.Lines(), shownBytes, mask).String()
}

// TakeUnread returns what the job has printed since the last call.
func (j *Job) TakeUnread(mask func(string) string) string {
	excerpt := j.Log.read(j.firstUnread(), j.Log.Lines(), shownBytes, mask)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.unread = excerpt.next
	return excerpt.String()
}

func (j *Job) firstUnread() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.unread
}

// AwaitStart waits until the job listens on a port, has gone quiet or has ended, and for limit at most.
func (j *Job) AwaitStart(ctx context.Context, limit time.Duration) {
	const quietPeriod = 2 * time.Second
	lines, spoke := 0, time.Now()
	j.await(ctx, limit, func() bool {
		if now := j.Log.Lines(); now != lines {
			lines, spoke = now, time.Now()
		}
		return len(j.State().Ports) > 0 || time.Since(spoke) > quietPeriod
	})
}

// AwaitOutput waits until the job has unread output or has ended, and for limit at most.
func (j *Job) AwaitOutput(ctx context.Context, limit time.Duration) {
	j.await(ctx, limit, func() bool { return j.Log.Lines() > j.firstUnread() })
}

// await waits for one more interval once ready is true, since output comes in bursts.
func (j *Job) await(ctx context.Context, limit time.Duration, ready func() bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for last := false; !last; {
		pause := liveInterval / 10
		if last = ready(); last {
			pause = liveInterval
		}
		select {
		case <-j.done:
			return
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// Describe says in one line what a job is, how it stands and where the user reaches it.
// quote makes the command and its ending safe for where the line is shown.
func Describe(state event.Job, quote func(string) string) string {
	text := fmt.Sprintf("Job %d (%s): %s.", state.ID, quote(textutil.Brief(state.Command, textutil.TitleLength)), quote(cmp.Or(state.Ending, string(state.Status))))
	for _, port := range state.Ports {
		if port.URL == "" {
			text += fmt.Sprintf(" Its port %d could not be forwarded, so only sandboxed commands reach it.", port.Port)
		} else if strings.HasSuffix(port.URL, fmt.Sprint(":", port.Port)) {
			text += fmt.Sprintf(" It listens at %s on this computer.", port.URL)
		} else {
			text += fmt.Sprintf(" Its port %d is at %s outside the sandbox.", port.Port, port.URL)
		}
	}
	return text
}
