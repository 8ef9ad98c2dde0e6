package session

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
)

// runTool names the calls and the steps that run a shell command.
const runTool = "run"

// ToolCall shows the user how far one tool call has come. The methods of a nil ToolCall do nothing.
type ToolCall struct {
	ui       *UI
	id, name string
	subject  string
	status   event.ToolStatus
	since    time.Time     // when it got its status
	ran      time.Duration // before that
}

// StartCall announces a call that the model has made.
func (u *UI) StartCall(call model.Call) *ToolCall {
	call.Arguments = u.secrets.Mask(call.Arguments)
	return u.start(startEvent(call))
}

// StartStep announces work that is shown like a tool call but that no model asked for, such as /run.
func (u *UI) StartStep(name, subject string) *ToolCall {
	start := event.ToolStart{ID: rand.Text(), Name: name, Subject: textutil.Brief(u.secrets.Mask(subject), 2*textutil.TitleLength), Status: event.Running}
	if name == runTool {
		start.Command = strings.TrimSpace(subject)
	}
	return u.start(start)
}

func (u *UI) start(start event.ToolStart) *ToolCall {
	u.Emit(start)
	return &ToolCall{ui: u, id: start.ID, name: start.Name, subject: start.Subject, status: start.Status, since: time.Now()}
}

// startEvent says in a few words what a call is about.
func startEvent(call model.Call) event.ToolStart {
	start := event.ToolStart{ID: call.ID, Name: call.Name, Status: event.Running}
	arguments := gjson.Parse(call.Arguments)
	start.Path, start.Line = cmp.Or(arguments.Get("path").Str, arguments.Get("from").Str), int(arguments.Get("line").Int())
	for _, field := range []string{"command", "query", "symbol", "question", "pattern", "path", "from", "message", "edits.0.path", "uri", "name"} {
		if subject := arguments.Get(field).Str; subject != "" {
			start.Subject = textutil.Brief(subject, textutil.TitleLength)
			break
		}
	}
	if call.Name == runTool {
		start.Command = strings.TrimSpace(arguments.Get("command").Str)
	}
	if to := arguments.Get("to").Str; to != "" && start.Subject != "" {
		start.Subject += " to " + textutil.Brief(to, textutil.TitleLength)
	}
	edited := map[string]bool{}
	for _, path := range arguments.Get("edits.#.path").Array() {
		edited[path.Str] = true
	}
	if len(edited) > 1 {
		start.Subject += " and " + textutil.Count(len(edited)-1, "more file")
	}
	return start
}

// Title names the call in a few words.
func (c *ToolCall) Title() string { return strings.TrimSpace(c.name + " " + c.subject) }

// Status returns the call's latest status.
func (c *ToolCall) Status() event.ToolStatus { return c.status }

// Seconds returns how long a call that has ended has run, without its waits for approval.
func (c *ToolCall) Seconds() int { return int(c.ran.Seconds()) }

// SetStatus reports a new status. A final status is never changed.
func (c *ToolCall) SetStatus(status event.ToolStatus) { c.End(status, "") }

// ShowOutput shows the next lines of a running command. It may be called on another goroutine, while the turn's own waits.
func (c *ToolCall) ShowOutput(masked string, skipped int) {
	if c != nil {
		c.ui.Emit(event.Output{ID: c.id, Text: masked, Skipped: skipped})
	}
}

// End is SetStatus with a command's output.
func (c *ToolCall) End(status event.ToolStatus, output string) {
	if c == nil || c.status == status || isFinal(c.status) {
		return
	}
	if c.status == event.Running {
		c.ran += time.Since(c.since)
	}
	c.status, c.since = status, time.Now()
	update := event.ToolUpdate{ID: c.id, Name: c.name, Status: status, Output: output}
	if isFinal(status) {
		update.Seconds = c.Seconds()
	}
	c.ui.Emit(update)
}

func isFinal(status event.ToolStatus) bool { return status != event.Running && status != event.Waiting }
