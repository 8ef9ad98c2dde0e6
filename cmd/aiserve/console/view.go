package console

import (
	"cmp"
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
	"aiserve/assistant/event"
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
type Runner func(context.Context, event.Host) (assistant.Outcome, error)

// Show runs one turn, and draws it on standard output, which must be a terminal.
func Show(ctx context.Context, turn Runner) (assistant.Outcome, error) {
	t := newTerminal(nil, os.Stdout)
	return (&view{terminal: t, page: t.newPage()}).run(ctx, turn)
}

// view is the host of one turn.
type view struct {
	*event.Outbox
	terminal *terminal
	page     *render.Page
	attended bool // the terminal's keyboard is ours, and has a person at it
	stop     context.CancelFunc
	steer    func(conversation, text string) bool // set if attended
	beside   func(conversation, text string) bool // runs a command beside the turn, if it may; set if attended
	pause    func()                               // ends the spinner and the listening

	mu           sync.Mutex // for the page and what follows
	conversation string     // set once the turn has found it
	typed        string     // what the user is typing meanwhile
	inAnswer     bool       // the last thing drawn was the answer's text
	activity     string
	progress     event.Progress
	spoke        time.Time // when the latest text came
}

func (v *view) run(ctx context.Context, turn Runner) (assistant.Outcome, error) {
	ctx, v.stop = context.WithCancel(ctx)
	defer v.stop()
	v.Outbox, v.activity = event.NewOutbox(frame, v.show), "Waiting"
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
		if v.attended && v.terminal.overhear(ctx, 0, v.followTyping) {
			v.stop()
		}
	})
}

// followTyping shows the line that is being typed beside the spinner. At Enter it sends the line
// to the running turn. A line that the turn does not take stays for the next prompt.
func (v *view) followTyping() {
	const shownCharacters = 40
	keys := v.terminal.ahead
	var line buffer
	for _, pressed := range keys[:len(keys)-1] {
		if pressed.name == "enter" {
			return // An earlier line is waiting, and this one must not overtake it.
		}
		line.edit(pressed)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.typed = ""
	if last := keys[len(keys)-1]; last.name != "enter" {
		line.edit(last)
		if end := []rune(strings.ReplaceAll(line.text, "\n", " ")); len(end) > 0 {
			v.typed = "> " + string(end[max(0, len(end)-shownCharacters):])
		}
	} else if !strings.HasSuffix(line.text, `\`) && v.steer(v.conversation, line.text) {
		v.terminal.ahead, v.typed = nil, "(Your message goes with the next step.)"
	} else if v.beside(v.conversation, line.text) {
		v.terminal.ahead = nil
	}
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
			v.page.Wait(fmt.Sprintf("%c %s… %ds %s", frames[n%len(frames)], v.activity, int(time.Since(began).Seconds()), cmp.Or(v.typed, "(Ctrl+C stops)")))
		}
		v.mu.Unlock()
	}
}

func (v *view) Approve(ctx context.Context, approval event.Approval) event.Decision {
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

func (v *view) show(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.activity, v.spoke = "Waiting", time.Time{}
	switch e := e.(type) {
	case event.Start:
		v.conversation = e.Conversation
	case event.Reasoning:
		v.activity = "Thinking"
	case event.Rewind:
		v.aside(render.Dim, "↺ ", textutil.Brief(e.Question, textutil.TitleLength))
	case event.Context:
		if e.Turn != "" { // Otherwise it is only a preview.
			v.aside(render.Dim, "· ", sent(e.Slices))
		}
	case event.Text:
		if !v.inAnswer {
			v.page.Gap()
		}
		v.inAnswer, v.spoke = true, time.Now()
		v.page.Markdown(e.Text)
	case event.ToolStart:
		v.activity = "Working"
		v.aside(render.Dim, "· ", e.Name+" "+e.WholeSubject())
	case event.Output:
		v.activity = "Working"
		v.aside(render.Dim, "  ", v.progress.Next(e))
	case event.ToolUpdate:
		if e.Status == event.Running {
			v.activity = "Working"
		}
		v.aside(render.Dim, "  ", v.progress.Rest(e))
	case event.Edit:
		if e.ShownBy == "" {
			v.page.Diff(e.Diff)
		} else {
			v.page.FoldedDiff(e.Diff, e.ShownBy)
		}
	case event.Notice:
		v.aside(render.Yellow, "! ", e.Text)
	case event.Steer:
		v.typed = ""
		v.aside(render.Bold, "> ", e.Text)
	case event.Usage:
		v.aside(render.Dim, "", e.Summary)
	}
}

// aside draws a note. Notes stand together, apart from the answer.
func (v *view) aside(style render.Style, marker, text string) {
	if text == "" {
		return
	} else if v.inAnswer {
		v.page.Gap()
	}
	v.inAnswer = false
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
