package index

import (
	"context"
	"slices"
	"sync"
	"time"

	"aiserve/assistant/workspace"
)

// gitChanges is git's list of what differs from the last commit. Git is asked only when a sweep has seen a change.
type gitChanges struct {
	mu      sync.Mutex
	names   []string
	stale   bool          // a sweep has seen a change since git was last asked
	pending chan struct{} // closed when git has answered; nil if git is not running

	early earlyQuestion
}

// earlyQuestion is when git was asked ahead of the first sweep. Only that sweep's goroutine uses it.
type earlyQuestion struct {
	asked    time.Time
	gitStamp string
}

// askEarly asks git without waiting for the first sweep, so that a new process does both at once.
func (c *gitChanges) askEarly(ctx context.Context, view *workspace.View) {
	c.early = earlyQuestion{time.Now(), view.GitStamp()}
	c.invalidate()
	c.update(ctx, view)
}

// covers reports whether git was asked early, and the first listing shows no change since then.
func (c *gitChanges) covers(first *listing) bool {
	if c.early.asked.IsZero() || c.early.gitStamp != first.gitStamp {
		return false
	}
	recent := func(s stamp) bool { return s == stamp{} || max(s.modified, s.changed) >= c.early.asked.UnixNano() }
	for _, folder := range first.folders {
		if recent(folder.stamp) {
			return false
		}
	}
	return !slices.ContainsFunc(first.files, func(file *File) bool { return recent(file.stamp) })
}

func (c *gitChanges) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stale = true
}

func (c *gitChanges) list() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.names)
}

// current reports whether git has answered since the last change that a sweep has seen.
func (c *gitChanges) current() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.stale && c.pending == nil
}

// wait returns once any update in progress has ended.
func (c *gitChanges) wait() {
	c.mu.Lock()
	pending := c.pending
	c.mu.Unlock()
	if pending != nil {
		<-pending
	}
}

// update returns a channel that is closed once the list is up to date.
func (c *gitChanges) update(ctx context.Context, view *workspace.View) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending != nil {
		return c.pending
	}
	done := make(chan struct{})
	if !c.stale {
		close(done)
		return done
	}
	c.pending = done
	go func() {
		defer close(done)
		c.mu.Lock()
		defer c.mu.Unlock()
		for c.stale && ctx.Err() == nil {
			c.stale = false
			c.mu.Unlock()
			names, _ := view.Changes(ctx) // git may be missing, and the list is optional
			c.mu.Lock()
			c.names = names
		}
		c.pending = nil
	}()
	return done
}
