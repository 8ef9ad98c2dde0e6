package console

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/cmd/aiserve/render"
)

const (
	frame       = 16 * time.Millisecond
	spinnerStep = 80 * time.Millisecond
	stall       = 600 * time.Millisecond // in the middle of an answer, before the spinner comes back
)

// Runner runs one turn at a host.
type Runner func(context.Context, assistant.Host) (assistant.Outcome, error)

// Show runs one turn, and draws it on standard output, which must be a terminal.
func Show(ctx context.Context, turn Runner) (assistant.Outcome, error) {
	t := newTerminal(nil, os.Stdout)
	return (&view{terminal: t, page: t.newPage()}).run(ctx, turn)
}

// view is the host of one turn.
type view struct {
	*assistant.Outbox
	terminal *terminal
	page     *render.Page
	attended bool // the terminal's keyboard is ours, and has a person at it
	stop     context.CancelFunc
	pause    func() // ends the spinner and the listening

	mu       sync.Mutex // for the page and what follows
	started  bool       // the turn has found its conversation
	last     assistant.EventType
	activity string
	spoke    time.Time // when the latest text came
}

func (v *view) run(ctx context.Context, turn Runner) (assistant.Outcome, error) {
	ctx, v.stop = context.WithCancel(ctx)
	defer v.stop()
	v.Outbox, v.activity = assistant.NewOutbox(frame, v.show), "Waiting"
	v.page.NewAnswer()
	v.resume(ctx)
	outcome, err := turn(ctx, v)
	v.Close()
	v.pause()
	v.page.Gap()
	return outcome, err
}

func (v *view) resume(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	v.pause = func() {
		cancel()
		background.Wait()
	}
	background.Go(func() { v.spin(ctx) })
	background.Go(func() {
		if v.attended && v.terminal.overhear(ctx, 0) {
			v.stop()
		}
	})
}

func (v *view) spin(ctx context.Context) {
	frames, began := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Now()
	for n := 0; v.terminal.Ability > render.Dumb; n++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(spinnerStep):
		}
		v.mu.Lock()
		if time.Since(v.spoke) > stall {
			v.page.Wait(fmt.Sprintf("%c %s… %ds (Ctrl+C stops)", frames[n%len(frames)], v.activity, int(time.Since(began).Seconds())))
		}
		v.mu.Unlock()
	}
}

func (v *view) Approve(ctx context.Context, approval assistant.Approval) assistant.Decision {
	v.Flush()
	v.pause()
	defer v.resume(ctx)
	if v.attended {
		return v.terminal.approve(ctx, v.page, approval, v.stop)
	}
	v.page.Yield()
	return Approve(ctx, approval, v.stop)
}

// Apply is for open documents, and a console has none: its edits go to the disk.
func (v *view) Apply(context.Context, *workspace.Document, string) error {
	return errors.ErrUnsupported
}

func (v *view) show(event assistant.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.activity, v.spoke = "Waiting", time.Time{}
	switch event.Type {
	case assistant.StartEvent:
		v.started = true
	case assistant.ReasoningEvent:
		v.activity = "Thinking"
	case assistant.RewindEvent:
		v.aside(render.Dim, "↺ ", textutil.Brief(event.Text, textutil.TitleLength))
	case assistant.ContextEvent:
		if event.Turn != "" { // else it is only a preview
			v.aside(render.Dim, "· ", sent(event.Slices))
		}
	case assistant.TextEvent:
		if v.last != event.Type {
			v.page.Gap()
		}
		v.last, v.spoke = event.Type, time.Now()
		v.page.Markdown(event.Text)
	case assistant.ToolEvent:
		if event.Output != "" {
			v.aside(render.Dim, "  ", textutil.LastLines(event.Output))
		} else {
			v.activity = "Working"
			v.aside(render.Dim, "· ", event.Name+" "+event.Text)
		}
	case assistant.EditEvent:
		v.page.Diff(event.Diff)
	case assistant.NoticeEvent:
		v.aside(render.Yellow, "! ", event.Text)
	case assistant.UsageEvent:
		v.aside(render.Dim, "", event.Text)
	}
}

// aside draws a note. Notes stand together, apart from the answer.
func (v *view) aside(style render.Style, marker, text string) {
	if text == "" {
		return
	} else if v.last == assistant.TextEvent {
		v.page.Gap()
	}
	v.last = ""
	v.page.Note(style, marker, text)
}

// sent names the first few files that went to the model. /context gives every slice.
func sent(all []slice.Slice) string {
	const named = 4
	all = slices.DeleteFunc(slices.Clone(all), func(each slice.Slice) bool { return each.Earlier })
	var paths []string
	for _, each := range all {
		if !slices.Contains(paths, each.Path) {
			paths = append(paths, each.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	} else if len(paths) > named {
		paths = append(paths[:named], fmt.Sprintf("%d more", len(paths)-named))
	}
	return fmt.Sprintf("Sent %s (%d tokens)", strings.Join(paths, ", "), slice.Total(all))
}
