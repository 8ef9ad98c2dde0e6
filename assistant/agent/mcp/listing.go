package mcp

import (
	"context"
	"iter"
	"sync/atomic"

	"aiserve/assistant/support/recovery"
)

// maxListed stops a server whose pages never end.
const maxListed = 2000

// listing keeps one of a server's lists until the server says that it has changed.
type listing[T any] struct {
	load    func(context.Context) ([]T, error)
	loading chan struct{} // a lock that a cancelled caller need not wait for
	fresh   atomic.Bool
	items   atomic.Pointer[[]T]
}

func newListing[T any](load func(context.Context) ([]T, error)) *listing[T] {
	return &listing[T]{load: load, loading: make(chan struct{}, 1)}
}

func (l *listing[T]) invalidate() { l.fresh.Store(false) }

// known returns the list as it was last loaded.
func (l *listing[T]) known() []T {
	if items := l.items.Load(); items != nil {
		return *items
	}
	return nil
}

// get loads the list if it is stale. After an error, it still returns the last list.
func (l *listing[T]) get(ctx context.Context) (_ []T, err error) {
	defer recovery.Recover(&err)
	select {
	case l.loading <- struct{}{}:
		defer func() { <-l.loading }()
	case <-ctx.Done():
		return l.known(), ctx.Err()
	}
	if l.fresh.Swap(true) {
		return l.known(), nil
	}
	limited, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	items, err := l.load(limited)
	if err == nil {
		l.items.Store(&items)
	} else if limited.Err() == nil || ctx.Err() != nil { // A server that does not answer is not waited for again.
		l.invalidate()
	}
	return l.known(), err
}

// refresh loads a stale list in the background.
func (l *listing[T]) refresh(ctx context.Context) {
	if !l.fresh.Load() {
		go func() { _, _ = l.get(ctx) }() // Whoever needs the list gets the error.
	}
}

// collect converts the items of all pages.
func collect[From, To any](pages iter.Seq2[*From, error], convert func(*From) To) (items []To, err error) {
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		if item != nil {
			items = append(items, convert(item))
		}
		if len(items) == maxListed {
			break
		}
	}
	return items, nil
}
