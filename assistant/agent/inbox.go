package agent

import "sync"

// Inboxes holds an inbox for each conversation in which a model is at work. Its zero value is ready.
type Inboxes struct {
	mu   sync.Mutex
	open map[string]*inbox // by conversation
}

// inbox holds the messages that the user has sent during a turn, until the loop's next step.
type inbox struct {
	all          *Inboxes
	conversation string
	messages     []string
}

// Send hands text to the loop that is running in a conversation, and reports whether there is one.
func (i *Inboxes) Send(conversation, text string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	box := i.open[conversation]
	if box != nil {
		box.messages = append(box.messages, text)
	}
	return box != nil
}

// openFor starts to take messages for a conversation. If i is nil, or another loop takes them, the inbox stays empty.
func (i *Inboxes) openFor(conversation string) *inbox {
	if i == nil {
		i = &Inboxes{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	box := &inbox{all: i, conversation: conversation}
	if i.open == nil {
		i.open = map[string]*inbox{}
	}
	if i.open[conversation] == nil {
		i.open[conversation] = box
	}
	return box
}

// take returns the messages that have arrived.
func (b *inbox) take() (messages []string) {
	b.all.mu.Lock()
	defer b.all.mu.Unlock()
	messages, b.messages = b.messages, nil
	return messages
}

// closeIfEmpty stops taking messages, unless one is waiting. So no message is taken and then left unread.
func (b *inbox) closeIfEmpty() bool {
	b.all.mu.Lock()
	defer b.all.mu.Unlock()
	if len(b.messages) == 0 && b.all.open[b.conversation] == b {
		delete(b.all.open, b.conversation)
	}
	return len(b.messages) == 0
}
