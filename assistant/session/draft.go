package session

import (
	"strings"
	"sync"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
)

// saveInterval is how often a growing answer is stored.
const saveInterval = 500 * time.Millisecond

// Draft is an answer that is being written. Its text is stored within saveInterval, even if the
// model then goes quiet.
type Draft struct {
	session *Session
	header  history.Header

	mu              sync.Mutex
	text, reasoning strings.Builder
	timer           *time.Timer // set while there is unsaved text
	finished        bool
}

// StartAnswer stores an answer with no finish. If it stays so, it shows that the process died.
func (s *Session) StartAnswer() *Draft {
	d := &Draft{session: s, header: s.Header("")}
	d.save()
	return d
}

// Add appends a piece of the reply.
func (d *Draft) Add(delta model.Delta) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delta.WasReasoning {
		d.reasoning.WriteString(d.text.String())
		d.text.Reset()
	}
	d.text.WriteString(delta.Text)
	d.reasoning.WriteString(delta.Reasoning)
	if d.timer == nil {
		d.timer = time.AfterFunc(saveInterval, d.save)
	}
}

// Text returns the answer so far, as the model wrote it.
func (d *Draft) Text() string { return d.text.String() }

// Size is the bytes of the text and the reasoning.
func (d *Draft) Size() int { return d.text.Len() + d.reasoning.Len() }

// DropReasoning forgets the reasoning of an attempt that has failed.
func (d *Draft) DropReasoning() { d.reasoning.Reset() }

func (d *Draft) save() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.finished {
		return
	}
	d.timer = nil
	partial := &history.Answer{Header: d.header}
	partial.Text = d.text.String()
	d.session.save(partial)
}

// Finish gives answer the draft's text and reasoning, and appends it to the log.
func (d *Draft) Finish(answer *history.Answer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finished = true
	if d.timer != nil {
		d.timer.Stop()
	}
	answer.Header = d.header
	answer.Text, answer.Reasoning = d.text.String(), d.reasoning.String()
	d.session.Append(answer)
}
