package assistant

import (
	"strings"
	"sync"
	"time"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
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

// finish stores the answer for the last time. It returns the entry, and the text unmasked.
func (d *draft) finish(reply model.Reply) (history.Entry, string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
	}
	d.entry.Finish, d.entry.Usage, d.entry.Reasoning, d.entry.Opaque = reply.Finish, reply.Usage, d.assistant.Mask(d.reasoning.String()), reply.Opaque
	for _, call := range reply.Calls {
		call.Arguments = d.assistant.Mask(call.Arguments)
		d.entry.Calls = append(d.entry.Calls, call)
	}
	d.entry.Text = d.assistant.Mask(d.text.String())
	d.store.Save(d.entry)
	return d.entry, d.text.String()
}
