package acp

import (
	"context"
	"sync"
)

// turnQueue runs a session's turns one at a time, in the order of their prompts. Its zero value is ready.
type turnQueue struct {
	mu        sync.Mutex
	cancelled context.Context // ends at the next cancelAll
	cancel    context.CancelFunc
	last      <-chan struct{} // is closed when all turns so far have ended; nil before the first
}

// place is one turn's place in the queue.
type place struct {
	cancelled context.Context
	previous  <-chan struct{}
	ended     chan struct{}
}

// join must be called in wire order, so that a cancel reaches the prompts before it and no others.
func (q *turnQueue) join() place {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancel == nil {
		q.cancelled, q.cancel = context.WithCancel(context.Background())
	}
	own := place{q.cancelled, q.idle(), make(chan struct{})}
	q.last = own.ended
	return own
}

// cancelAll cancels every turn so far. The channel is closed when they have ended.
func (q *turnQueue) cancelAll() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancel != nil {
		q.cancel()
		q.cancel = nil
	}
	return q.idle()
}

func (q *turnQueue) idle() <-chan struct{} {
	if q.last == nil {
		none := make(chan struct{})
		close(none)
		return none
	}
	return q.last
}

// run calls turn once the turns before it have ended. It does not call it if the turn is cancelled first.
func (p place) run(ctx context.Context, turn func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.cancelled, cancel)()
	defer func() {
		go func() {
			<-p.previous
			close(p.ended)
		}()
	}()
	select {
	case <-p.previous:
	case <-ctx.Done():
	}
	if ctx.Err() == nil && p.cancelled.Err() == nil {
		turn(ctx)
	}
}
