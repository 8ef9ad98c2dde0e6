package event

import (
	"strings"
	"time"
)

// Outbox hands events to a front end in order, on a goroutine of its own. The first text goes
// at once, and later text is merged so that at most one piece goes in each interval. It drops
// nothing: when it is full, Emit waits.
type Outbox struct {
	queue chan Event
	done  chan struct{}
}

const outboxSize = 32

// flushMarker marks a place in the queue. It is closed when it is reached, and is not delivered.
type flushMarker chan struct{}

func (flushMarker) Type() string { return "flush" }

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
	marker := make(flushMarker)
	o.queue <- marker
	<-marker
}

// Close delivers what is left, and returns when that is done.
func (o *Outbox) Close() {
	close(o.queue)
	<-o.done
}

func (o *Outbox) run(interval time.Duration, deliver func(Event)) {
	defer close(o.done)
	var pending strings.Builder
	var pendingType string
	var pause <-chan time.Time // nil when text may go at once
	flush := func() {
		pause = nil
		if pending.Len() == 0 {
			return
		}
		pause = time.After(interval)
		if pendingType == (Reasoning{}).Type() {
			deliver(Reasoning{pending.String()})
		} else {
			deliver(Text{pending.String()})
		}
		pending.Reset()
	}
	defer flush()
	for {
		select {
		case <-pause:
			flush()
		case event, open := <-o.queue:
			if !open {
				return
			}
			if event.Type() != pendingType {
				flush()
				pendingType, pause = event.Type(), nil
			}
			switch event := event.(type) {
			case flushMarker:
				close(event)
			case Text:
				pending.WriteString(event.Text)
			case Reasoning:
				pending.WriteString(event.Text)
			default:
				deliver(event)
			}
			if pause == nil {
				flush()
			}
		}
	}
}
