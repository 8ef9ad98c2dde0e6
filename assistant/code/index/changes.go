package index

import (
	"context"
	"slices"
	"sync"

	"aiserve/assistant/workspace"
)

// changes is git's list of what differs from the last commit. Git is asked only when a sweep has seen a change.
type changes struct {
	mu     sync.Mutex
	names  []string
	due    bool
	asking chan struct{} // closed when git has answered
}

func (c *changes) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.due = true
}

func (c *changes) list() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.names)
}

// wait returns once any update in progress has ended.
func (c *changes) wait() {
	c.mu.Lock()
	asking := c.asking
	c.mu.Unlock()
	if asking != nil {
		<-asking
	}
}

// update returns a channel that is closed once the list is up to date.
func (c *changes) update(ctx context.Context, view *workspace.View) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asking != nil {
		return c.asking
	}
	done := make(chan struct{})
	c.asking = done
	go func() {
		defer close(done)
		c.mu.Lock()
		defer c.mu.Unlock()
		for c.due && ctx.Err() == nil {
			c.due = false
			c.mu.Unlock()
			names, _ := view.Changes(ctx) // git may be missing, and the list is a courtesy
			c.mu.Lock()
			c.names = names
		}
		c.asking = nil
	}()
	return done
}
