package acp

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
)

// maxLiveBytes is how much of a running command's output is shown. Each update must repeat all of it.
const maxLiveBytes = 8 << 10

// renderer turns the events of one turn, live or stored, into session updates.
type renderer struct {
	session *session
	send    func(sdk.SessionUpdate)

	mu       sync.Mutex
	open     []*toolCall // oldest first
	proposal *toolCall   // an edit that no tool call has made, and that the next question may be about
	midText  bool        // the last update was a piece of the answer
}

func newRenderer(s *session, send func(sdk.SessionUpdate)) *renderer {
	r := &renderer{session: s}
	r.send = func(update sdk.SessionUpdate) {
		r.midText = update.AgentMessageChunk != nil
		send(update)
	}
	return r
}

func (r *renderer) render(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.proposal = nil
	switch e := e.(type) {
	case event.Text:
		r.send(sdk.UpdateAgentMessageText(e.Text))
	case event.Reasoning:
		r.send(sdk.UpdateAgentThoughtText(e.Text))
	case event.Steer:
		r.send(sdk.UpdateUserMessageText(e.Text))
	case event.Notice:
		r.showNotice(e.Text)
	case event.Context:
		r.showContext(e)
	case event.ToolStart:
		call := newToolCall(e.Name, titleOf(e), statusOf(e.Status))
		call.eventID = e.ID
		call.locate(r.session.folder, e.Path, e.Line)
		r.open = append(r.open, call)
		r.send(call.started())
	case event.Output:
		r.showOutput(e)
	case event.ToolUpdate:
		r.updateCall(e)
	case event.Edit:
		r.showEdit(e)
	case event.Usage:
		if e.Cost != nil {
			r.session.addCost(*e.Cost)
		}
	}
}

// showNotice quotes a notice in the answer, since version 1 has no other place for one.
func (r *renderer) showNotice(text string) {
	quoted := "> " + strings.ReplaceAll(textutil.Literal(strings.TrimSpace(text)), "\n", "\n> ") + "\n\n"
	if r.midText {
		quoted = "\n\n" + quoted
	}
	r.send(sdk.UpdateAgentMessageText(quoted))
}

// showContext lists the code that goes with the question, as a call that can be unfolded.
func (r *renderer) showContext(e event.Context) {
	if !slices.ContainsFunc(e.Slices, func(each slice.Slice) bool { return each.Detail != slice.Note }) {
		return
	}
	title := fmt.Sprintf("context: %s, %s", textutil.Count(len(e.Slices), "slice"), textutil.Count(e.Tokens, "token"))
	call := newToolCall("context", title, sdk.ToolCallStatusCompleted)
	call.content = append(call.content, textContent(textutil.Literal(slice.List(e.Slices))))
	r.send(call.started())
}

func (r *renderer) find(eventID string) int {
	return slices.IndexFunc(r.open, func(call *toolCall) bool { return call.eventID == eventID })
}

func (r *renderer) showOutput(e event.Output) {
	at := r.find(e.ID)
	if at < 0 {
		return
	}
	call := r.open[at]
	if e.Skipped > 0 {
		call.output += fmt.Sprintf("(%s not shown)\n", textutil.Count(e.Skipped, "line"))
	}
	call.output += e.Text
	if excess := len(call.output) - maxLiveBytes; excess > 0 {
		_, call.output, _ = strings.Cut(call.output[excess:], "\n")
	}
	r.send(call.updated())
}

func (r *renderer) updateCall(e event.ToolUpdate) {
	at := r.find(e.ID)
	if at < 0 {
		return
	}
	call := r.open[at]
	call.status, call.output = statusOf(e.Status), e.Output
	if e.Status != event.Running && e.Status != event.Waiting {
		r.open = slices.Delete(r.open, at, at+1)
	}
	if e.Name == "todo" && e.Status == event.Done {
		call.output = ""
		r.send(planOf(e.Output))
	}
	r.send(call.updated())
}

// showEdit adds a change to the call that is making it, or else shows it as a call of its own.
func (r *renderer) showEdit(e event.Edit) {
	verb := "edit "
	if e.Applied {
		verb = "changed "
	}
	call := newToolCall("edit", verb+textutil.SomeOf(e.Paths), sdk.ToolCallStatusCompleted)
	announce := call.started
	if len(r.open) > 0 {
		call = r.open[len(r.open)-1]
		announce = call.updated
	} else {
		r.proposal = call
	}
	for _, path := range e.Paths {
		call.locate(r.session.folder, path, 0)
	}
	for _, change := range e.Changes {
		call.content = append(call.content, r.diffOf(change))
	}
	if len(e.Changes) == 0 { // It has been stored, or made by a command, so only its diff is known.
		call.content = append(call.content, textContent(textutil.Fenced("diff", strings.TrimSuffix(e.Diff, "\n"))))
	}
	r.send(announce())
}

// diffOf masks both texts, because a client may store them.
func (r *renderer) diffOf(change edit.Change) sdk.ToolCallContent {
	path, _ := r.session.clientPath(change.Path)
	shown := func(raw string) string { return r.session.assistant.Mask(edit.Readable(change.Path, raw)) }
	if change.Creates {
		return sdk.ToolDiffContent(path, shown(change.After))
	}
	return sdk.ToolDiffContent(path, shown(change.After), shown(change.Before))
}

// subjectOfQuestion returns the call that an approval is about. If there is none, it announces one with this title.
func (r *renderer) subjectOfQuestion(title string) toolCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.open) > 0 {
		return *r.open[len(r.open)-1]
	}
	if r.proposal == nil {
		r.proposal = newToolCall("", title, sdk.ToolCallStatusPending)
		r.send(r.proposal.started())
	}
	return *r.proposal
}

// answered ends a call that subjectOfQuestion gave, unless the call's own events will.
func (r *renderer) answered(id sdk.ToolCallId, approved bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.proposal
	if call == nil || call.id != id {
		return
	}
	call.status, r.proposal = sdk.ToolCallStatusFailed, nil
	if approved {
		call.status = sdk.ToolCallStatusCompleted
	}
	r.send(call.updated())
}

// endOpenCalls fails the calls that the turn has left without a result, so that none spins for ever.
func (r *renderer) endOpenCalls() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, call := range r.open {
		call.status = sdk.ToolCallStatusFailed
		r.send(call.updated())
	}
	r.open = nil
}

// planOf reads the list that the todo tool shows. The first item that is not done is the one in progress.
func planOf(list string) sdk.SessionUpdate {
	entries, next := []sdk.PlanEntry{}, sdk.PlanEntryStatusInProgress
	for line := range strings.Lines(list) {
		mark, text, _ := strings.Cut(strings.TrimSpace(line), "] ")
		entry := sdk.PlanEntry{Content: text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusCompleted}
		if mark != "[x" {
			entry.Status, next = next, sdk.PlanEntryStatusPending
		}
		entries = append(entries, entry)
	}
	return sdk.UpdatePlan(entries...)
}
