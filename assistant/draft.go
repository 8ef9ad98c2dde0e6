package assistant

import (
	"strings"
	"sync"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
)

// saveInterval is how often a growing answer is stored.
const saveInterval = 500 * time.Millisecond

// draft is an answer being written. Whatever it holds is stored within saveInterval, even if
// the model then goes quiet.
type draft struct {
	assistant *Assistant
	store     *history.Store

	mu              sync.Mutex
	entry           history.Entry
	text, reasoning strings.Builder
	timer           *time.Timer // set while there is unsaved text
}

func (d *draft) add(delta model.Delta) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.WriteString(delta.Text)
	d.reasoning.WriteString(delta.Reasoning)
	if d.timer == nil {
		d.timer = time.AfterFunc(saveInterval, d.save)
	}
}

func (d *draft) save() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer, d.entry.Text = nil, d.assistant.Mask(d.text.String())
	d.store.Save(d.entry)
}

// finish stores the answer for the last time, with what made says of its origin.
func (d *draft) finish(made history.Entry, reply model.Reply) history.Entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
	}
	e, mask := &d.entry, d.assistant.Mask
	e.Model, e.Endpoint, e.Spent, e.Estimate, e.Request, e.Reused = made.Model, made.Endpoint, made.Spent, made.Estimate, made.Request, made.Reused
	e.Finish, e.Text, e.Reasoning, e.Opaque = reply.Finish, mask(d.text.String()), mask(d.reasoning.String()), reply.Opaque
	for _, call := range reply.Calls {
		call.Arguments = mask(call.Arguments)
		e.Calls = append(e.Calls, call)
	}
	d.store.Save(*e)
	return *e
}
