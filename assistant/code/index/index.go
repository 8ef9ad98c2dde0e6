// Package index finds the files that are worth parsing, and keeps their outlines. It never
// serves stale text: every file is read again before its outline is used.
package index

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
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
	Path string // of the file that keeps it between processes, if any

	listing atomic.Pointer[listing]
	unsaved atomic.Int64 // bytes scanned since it was stored

	buffers  buffers
	outlines outlines
	changes  changes

	mu      sync.Mutex
	running *run
	storing sync.Mutex

	born sync.Once
	life context.Context // ends with Close
	end  context.CancelFunc
}

// run is a sweep of every file, in the background.
type run struct {
	sweep
	asked time.Time
	ended chan struct{}
}

func (x *Index) context() context.Context {
	x.born.Do(func() { x.life, x.end = context.WithCancel(context.Background()) })
	return x.life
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
	if last := x.listing.Load(); last != nil && time.Since(last.ended) < restFactor*last.took {
		x.changes.update(x.context(), view)
		return
	}
	ended := x.start(view).ended
	go func() {
		<-ended
		x.changes.update(x.context(), view)
	}()
}

// Close ends any sweep, and waits a moment for what it has scanned to be stored.
func (x *Index) Close() {
	x.context()
	x.end()
	x.mu.Lock()
	current := x.running
	x.mu.Unlock()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if current != nil && current.scanned.Load() > 0 { // else it has nothing to store, and may be busy loading
			<-current.ended
		}
		x.store()
		x.changes.wait()
	}()
	wait(context.Background(), closed, maxWait)
}

// start begins a sweep, or returns the one in progress.
func (x *Index) start(view *workspace.View) *run {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.running == nil {
		x.running = &run{sweep: sweep{view: view}, asked: time.Now(), ended: make(chan struct{})}
		go x.run(x.running)
	}
	return x.running
}

func (x *Index) run(current *run) {
	last := x.listing.Load()
	old := last
	if old == nil {
		old = &listing{files: load(x.Path)}
	}
	x.publish(&current.sweep, last, current.run(x.context(), old))
	x.mu.Lock()
	x.running = nil
	x.mu.Unlock()
	close(current.ended)
	x.store()
}

func (x *Index) publish(s *sweep, old, fresh *listing) {
	if old == nil || old.gitStamp != fresh.gitStamp || !slices.Equal(old.files, fresh.files) {
		x.changes.expire()
	}
	x.listing.Store(fresh)
	x.unsaved.Add(s.scanned.Load())
}

func (x *Index) store() {
	x.storing.Lock()
	defer x.storing.Unlock()
	if x.Path != "" && x.unsaved.Load() >= worthStoring {
		x.unsaved.Store(0)
		store(x.Path, x.listing.Load().files)
	}
}

// catchUp returns the workspace as it was no earlier than since, or as near to that as the limit allows.
func (x *Index) catchUp(ctx context.Context, view *workspace.View, since time.Time) *listing {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	last := x.listing.Load()
	if last != nil && last.slow() {
		return x.glance(ctx, view, last)
	}
	current := x.start(view)
	if last != nil && current.asked.Before(since) && wait(ctx, current.ended, maxWait) {
		current = x.start(view)
	}
	if !wait(ctx, current.ended, time.Until(current.asked.Add(maxWait))) {
		return &listing{files: current.soFar(), partial: true}
	}
	if last = x.listing.Load(); !last.slow() {
		wait(ctx, x.changes.update(x.context(), view), maxGitWait)
	}
	return last
}

// glance lists again only the folders that have changed, and those where the user is at work.
// It finds every file that was made, removed or replaced, but not one that was written in place elsewhere.
func (x *Index) glance(ctx context.Context, view *workspace.View, last *listing) *listing {
	busy := map[string]bool{}
	for _, name := range slices.Concat(view.OpenFiles(), x.changes.list()) {
		busy[path.Dir(name)] = true
	}
	s := &sweep{view: view, trusts: func(dir string) bool { return !busy[dir] }}
	fresh := s.run(ctx, last)
	fresh.took, fresh.ended = last.took, last.ended
	if x.publish(s, last, fresh); ctx.Err() != nil {
		x.start(view) // for the files that there was no time to scan
	}
	return fresh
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
	last := x.listing.Load()
	return last == nil || last.took < quickSweep || last.gitStamp != view.GitStamp()
}
