// Package index finds the files that are worth parsing, and keeps their outlines. It never
// serves stale text: every file is read again before its outline is used.
package index

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/extractors"
)

const (
	// maxWait is the longest that a question waits for a sweep.
	maxWait = time.Second
	// quickSweep is the cost under which every question begins with a sweep.
	quickSweep = 8 * time.Millisecond
	// maxGitWait is the longest that a question waits for the list of changed files.
	maxGitWait = 100 * time.Millisecond
	// Sweeps in the background take at most one part in restFactor of the time.
	restFactor = 30
)

// Index belongs to one root. Its zero value is ready, and does nothing until it is used.
type Index struct {
	listing  atomic.Pointer[listing]
	soFar    atomic.Pointer[[]*File] // of the sweep in progress, in no order
	changes  atomic.Pointer[[]string]
	buffers  atomic.Pointer[map[*workspace.Document]filter]
	outlines outlines
	closed   atomic.Bool

	mu       sync.Mutex
	running  *run
	gitStamp string
}

// run is a sweep in progress.
type run struct {
	started       time.Time
	listed, ended chan struct{}
}

// Status is how far the index has got.
type Status struct {
	Ready   bool `json:"ready"`
	Files   int  `json:"files"`
	Partial bool `json:"partial,omitzero"` // the root is past a limit, and its deepest files are left out
}

// Status returns the state after the last sweep.
func (x *Index) Status() Status {
	last := x.listing.Load()
	if last == nil {
		return Status{}
	}
	return Status{Ready: true, Files: len(last.files), Partial: last.partial}
}

// Refresh looks for changes in the background, unless it did so a moment ago.
func (x *Index) Refresh(view *workspace.View) {
	if last := x.listing.Load(); last == nil || time.Since(last.ended) > restFactor*last.took {
		x.start(view)
	}
}

// Close ends any sweep.
func (x *Index) Close() { x.closed.Store(true) }

// start begins a sweep, or returns the one in progress.
func (x *Index) start(view *workspace.View) *run {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.running == nil {
		x.running = &run{started: time.Now(), listed: make(chan struct{}), ended: make(chan struct{})}
		go x.run(view, x.running)
	}
	return x.running
}

func (x *Index) run(view *workspace.View, current *run) {
	old, stamp := x.listing.Load(), view.GitStamp()
	first := old == nil
	if first {
		old = &listing{}
	}
	fresh := sweep(view, old, x.closed.Load, func(files []*File) { x.soFar.Store(&files) })
	defer x.soFar.Store(nil)
	if first {
		fresh.took /= 8 // later sweeps only compare timestamps
	}
	x.listing.Store(fresh)

	x.mu.Lock()
	changed := stamp != x.gitStamp || !slices.Equal(old.files, fresh.files)
	x.gitStamp, x.running = stamp, nil
	x.mu.Unlock()
	close(current.listed)

	if changed && stamp != "" {
		tracked, untracked, _ := view.Changes(context.Background()) // git may be missing, and the list is a courtesy
		x.changes.Store(new(slices.Concat(tracked, untracked)))
	}
	close(current.ended)
}

// catchUp waits, within the limit, for a sweep that began no earlier than since.
func (x *Index) catchUp(ctx context.Context, view *workspace.View, since time.Time) {
	if last := x.listing.Load(); last != nil && last.took > maxWait/2 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	first := x.listing.Load() == nil
	current := x.start(view)
	if !first && current.started.Before(since) && wait(ctx, current.listed, maxWait) {
		current = x.start(view)
	}
	if wait(ctx, current.listed, time.Until(current.started.Add(maxWait))) {
		wait(ctx, current.ended, maxGitWait)
	}
}

func wait(ctx context.Context, event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return false
}

// behind reports whether a sweep is cheap or is known to be needed.
func (x *Index) behind(view *workspace.View) bool {
	last, stamp := x.listing.Load(), view.GitStamp()
	x.mu.Lock()
	defer x.mu.Unlock()
	return last == nil || last.took < quickSweep || stamp != x.gitStamp
}

// scanBuffers scans the open documents that have changed since it was last called.
func (x *Index) scanBuffers(documents []*workspace.Document) map[*workspace.Document]filter {
	var old map[*workspace.Document]filter
	if last := x.buffers.Load(); last != nil {
		old = *last
	}
	scans := map[*workspace.Document]filter{}
	for _, document := range documents {
		words, known := old[document]
		if !known && document.Unsaved() && len(document.Text) <= extractors.MaxParseBytes {
			words = scan([]byte(strings.TrimPrefix(document.Text, "\uFEFF")))
		}
		scans[document] = words
	}
	x.buffers.Store(&scans)
	return scans
}
