package gate

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"time"

	"aiserve/assistant/event"
	"aiserve/assistant/gate/job"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/session"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/support/textutil"
)

// maxStartWait is the longest that a call waits for its job to get going.
const maxStartWait = 15 * time.Second

// startJob runs a command in the background, and reports how it stands once it has got going.
// What it changes until then is recorded like any command's change.
func (c Command) startJob(ctx context.Context, g *Gate, call *session.ToolCall, command sandbox.Command) (Result, error) {
	s := g.session
	started := &backgroundJob{root: command.Policy.Root, mask: s.Masker().Mask}
	if sandbox.Name() != "" {
		started.guarded = command.Policy.Guarded()
	}
	err := g.jobs.start(started, s.Masker().Mask(textutil.Printable(c.Line)), func(ctx context.Context) (job.Outcome, error) {
		command.Background, command.Live = true, &started.Log
		command.OnPorts = func(found []sandbox.Port) {
			var ports []event.Port
			for _, port := range found {
				ports = append(ports, event.Port(port))
			}
			started.SetPorts(ports)
		}
		ended, err := sandbox.Run(ctx, command)
		return job.Outcome{Ending: ended.Ending, Failed: ended.Failed, Notes: ended.Notes}, err
	})
	if err != nil {
		return Result{}, err
	}
	stopShowing := g.showLive(call, &started.Log)
	started.AwaitStart(ctx, min(cmp.Or(c.Timeout, maxStartWait), maxStartWait))
	stopShowing()
	if ctx.Err() != nil {
		started.Stop("with its turn")
	}
	result := g.reportJob(started, c.OutputLimit)
	if !started.Running() {
		return result, nil
	}
	g.watchJobsIn(ctx, started.root)
	if c.Network && runtime.GOOS == "linux" && sandbox.Name() != "" {
		result.Text += "\nIt has the network, so only commands that ask for the network can reach it."
	}
	if len(command.Policy.Unsaved) > 0 {
		result.Text += "\nA job sees saved files only, and the editor has unsaved changes."
	}
	return result, nil
}

// reportJob gives the model, and through the call the user, a job's new output and its state.
func (g *Gate) reportJob(found *backgroundJob, limit int) Result {
	s := g.session
	describe := func() (event.Job, string) {
		state := found.State()
		description, _ := g.jobs.tell(found, true)
		g.jobs.tell(found, false)
		return state, description
	}
	state, description := describe() // This comes first, so that a job which has ended has all its output.
	output := found.TakeUnread(s.MaskOutput)
	g.checkGuard(found) // A withheld file may have appeared while the call waited.
	if found.exposed.Load() {
		state, description = describe()
		output = marker.NotShown("its output may hold a withheld file, so only the user can see it, with /jobs")
	}
	lines := []string{strings.TrimRight(s.CapOutput(cmp.Or(output, "(No new output.)"), limit), "\n"), description}
	for _, note := range found.Notes() {
		lines = append(lines, s.Masker().Mask(textutil.Printable(note)))
	}
	return Result{Text: strings.Join(lines, "\n"), Output: output, Ending: cmp.Or(state.Ending, string(state.Status)), Failed: state.Status == event.JobFailed}
}

// showLive shows the user a command's output as it comes, until stop is called.
func (g *Gate) showLive(call *session.ToolCall, log *job.Log) (stop func()) {
	return log.Follow(g.session.MaskOutput, func(lines job.Excerpt) { call.ShowOutput(lines.Text, lines.Skipped) })
}

// JobRequest is the model's wish to read a background job's new output, or to stop the job.
type JobRequest struct {
	ID          int
	Stop        bool
	Wait        time.Duration // for new output, if there is none yet
	OutputLimit int           // the most tokens of output in the result's text
}

// harmless lets the request through in any mode.
func (JobRequest) harmless() bool { return true }

func (r JobRequest) authorize(_ context.Context, g *Gate, _ *approver) (action, error) {
	found, err := g.jobs.find(r.ID)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, call *session.ToolCall) (Result, error) {
		if r.Stop {
			found.Stop("by the model")
		} else {
			found.AwaitOutput(ctx, r.Wait)
		}
		result := g.reportJob(found, r.OutputLimit)
		call.End(event.Done, result.Text)
		return result, nil
	}, nil
}
