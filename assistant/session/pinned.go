package session

import (
	"maps"
	"sync"
	"time"
)

// pinLifetime is the longest pause that a provider's prompt cache outlasts.
const pinLifetime = time.Hour

// pins holds the pinned texts of every conversation. Its zero value is ready.
type pins struct {
	mu    sync.Mutex
	byKey map[string]pin
}

type pin struct {
	text string
	used time.Time
}

// Pinned returns the text that compute first gave under this name, for as long as the conversation
// goes on without a long pause. It keeps facts that may change from changing the system prompt.
func (s *Session) Pinned(name string, compute func() string) string {
	p, key := &s.Projects.pins, s.ID+" "+name
	now := time.Now().Round(0) // The monotonic clock stops while the computer sleeps.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKey == nil {
		p.byKey = map[string]pin{}
	}
	maps.DeleteFunc(p.byKey, func(_ string, each pin) bool { return now.Sub(each.used) > pinLifetime })
	kept, found := p.byKey[key]
	if !found {
		kept.text = compute()
	}
	p.byKey[key] = pin{kept.text, now}
	return kept.text
}
