package lsp

import (
	"context"
	"sync"
)

// claim lets one turn at a time write in a document, and one more wait for it.
type claim struct {
	mu     sync.Mutex
	cancel context.CancelFunc // of the turn that is writing
	next   func()
}

// take reports whether the document was free. If it was not, later runs once it is.
func (c *claim) take(cancel context.CancelFunc, later func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancel != nil {
		c.next = later
		return false
	}
	c.cancel = cancel
	return true
}

func (c *claim) release() {
	c.mu.Lock()
	next := c.next
	c.cancel, c.next = nil, nil
	c.mu.Unlock()
	if next != nil {
		next()
	}
}

func (c *claim) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cancel != nil
}

// interrupt stops the turn that is writing and the one that waits, and reports whether there was any.
func (c *claim) interrupt() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next = nil; c.cancel != nil {
		c.cancel()
	}
	return c.cancel != nil
}
