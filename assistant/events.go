package assistant

import (
	"strings"
	"time"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
)

// Event is one thing that happens during a turn.
type Event struct {
	Type         EventType     `json:"type"`
	Conversation string        `json:"conversation,omitempty"`
	Text         string        `json:"text,omitempty"`
	Slices       []slice.Slice `json:"slices,omitzero"`
	Name         string        `json:"name,omitempty"`
	Output       string        `json:"output,omitempty"`
	Diff         string        `json:"diff,omitempty"`
	Paths        []string      `json:"paths,omitempty"`
	Tokens       int           `json:"tokens,omitzero"`
	Root         string        `json:"root,omitempty"`
	Turn         string        `json:"turn,omitempty"`
	Usage        *model.Usage  `json:"usage,omitempty"`
	Model        string        `json:"model,omitempty"`
	Cost         *float64      `json:"cost,omitempty"`

	Approval int            `json:"approval,omitzero"`
	Choices  []string       `json:"choices,omitempty"`
	Files    []ProposedFile `json:"files,omitempty"`

	flushed chan struct{} // marks a place in the outbox, and is not delivered
}

// EventType says which fields an event has.
type EventType string

// The types of event.
const (
	StartEvent     EventType = "start"   // Conversation and Root
	RewindEvent    EventType = "rewind"  // the first Turn that is replaced, and as Text the question now asked
	ContextEvent   EventType = "context" // Turn, Slices, their Tokens, and as Text the turn's title
	TextEvent      EventType = "text"
	ReasoningEvent EventType = "reasoning"
	ToolEvent      EventType = "tool" // Name, with its subject as Text when it starts, and Output when a command has ended
	EditEvent      EventType = "edit" // Diff and Paths
	NoticeEvent    EventType = "notice"
	UsageEvent     EventType = "usage"    // Usage, Model and Cost, and as Text all of them in a line
	ApprovalEvent  EventType = "approval" // Approval, Choices, Files, and the question as Text. Front ends make it
)

func (e Event) streamed() bool { return e.Type == TextEvent || e.Type == ReasoningEvent }

// Outbox hands events to a front end in order, on a goroutine of its own. The first text goes
// at once, and later text is merged so that at most one piece goes in each interval. It drops
// nothing: when it is full, Emit waits.
type Outbox struct {
	queue chan Event
	done  chan struct{}
}

const outboxSize = 32

// NewOutbox starts an outbox. Close must be called.
func NewOutbox(interval time.Duration, deliver func(Event)) *Outbox {
	o := &Outbox{make(chan Event, outboxSize), make(chan struct{})}
	go o.run(interval, deliver)
	return o
}

// Emit queues an event.
func (o *Outbox) Emit(event Event) { o.queue <- event }

// Flush returns when all that was queued has been delivered.
func (o *Outbox) Flush() {
	mark := Event{flushed: make(chan struct{})}
	o.queue <- mark
	<-mark.flushed
}

// Close delivers what is left, and returns when that is done.
func (o *Outbox) Close() {
	close(o.queue)
	<-o.done
}

func (o *Outbox) run(interval time.Duration, deliver func(Event)) {
	defer close(o.done)
	var held strings.Builder
	var kind EventType
	var resting <-chan time.Time // nil when text may go at once
	flush := func() {
		if resting = nil; held.Len() > 0 {
			resting = time.After(interval)
			deliver(Event{Type: kind, Text: held.String()})
			held.Reset()
		}
	}
	for {
		select {
		case <-resting:
			flush()
		case event, open := <-o.queue:
			if event.Type != kind {
				flush()
				kind, resting = event.Type, nil
			}
			if !open {
				return
			} else if event.flushed != nil {
				close(event.flushed)
			} else if !event.streamed() {
				deliver(event)
			} else if held.WriteString(event.Text); resting == nil {
				flush()
			}
		}
	}
}
