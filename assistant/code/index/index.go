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
	// If a sweep is within both of these limits, every question begins with one.
	quickSweep, maxQuickFiles = 8 * time.Millisecond, 3000
	// maxGitWait is the longest that a question waits for the list of changed files.
	maxGitWait = 100 * time.Millisecond
	// Up to maxFilesBesideGit, git is asked while the first sweep runs. In a larger root it would keep the sweep from ending in time.
	maxFilesBesideGit = 20_000
	// The pause between background sweeps is at least pauseFactor times the length of a sweep.
	pauseFactor = 30
)

// Index lists the files under one root. A sweep brings it up to date: it walks the folders, and
// scans the words of each file that has changed. The zero value is ready, and does nothing until it is used.
type Index struct {
	Path string // the file in which the index is stored between processes, if any

	listing atomic.Pointer[listing]
	unsaved atomic.Int64 // bytes scanned since the index was last stored

	buffers      bufferScans
	outlines     outlineCache
	libraryScans libraryScans
	changes      gitChanges
	envFinder    envFinder
	settings     readSettings
	substrings   substringIndex

	mu      sync.Mutex
	running *backgroundSweep
	storeMu sync.Mutex

	initOnce sync.Once
	ctx      context.Context // is cancelled by Close
	cancel   context.CancelFunc
}

// backgroundSweep is a sweep of every file that runs in the background.
type backgroundSweep struct {
	sweep
	requested time.Time
	ended     chan struct{}
}

func (x *Index) context() context.Context {
	x.initOnce.Do(func() { x.ctx, x.cancel = context.WithCancel(context.Background()) })
	return x.ctx
}

// Status describes the state of the index.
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
	go x.RecentEnvFiles(x.context(), view)
	if last := x.listing.Load(); last != nil && time.Since(last.ended) < pauseFactor*last.duration {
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
	x.cancel()
	x.mu.Lock()
	current := x.running
	x.mu.Unlock()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		// A sweep that has scanned nothing has nothing to store, and may still be loading the old index.
		if current != nil && current.scanned.Load() > 0 {
			<-current.ended
		}
		x.store()
		x.changes.wait()
	}()
	wait(context.Background(), closed, maxWait)
}

// start begins a sweep, or returns the one in progress.
func (x *Index) start(view *workspace.View) *backgroundSweep {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.running == nil {
		x.running = &backgroundSweep{sweep: sweep{view: view}, requested: time.Now(), ended: make(chan struct{})}
		go x.run(x.running)
	}
	return x.running
}

func (x *Index) run(current *backgroundSweep) {
	last := x.listing.Load()
	old := last
	if old == nil {
		old = &listing{files: load(x.Path)}
		if len(old.files) > 0 && len(old.files) <= maxFilesBesideGit {
			x.changes.askEarly(x.context(), current.view)
		}
	}
	x.finish(current, last, current.run(x.context(), old))
	x.store()
}

func (x *Index) finish(current *backgroundSweep, old, fresh *listing) {
	x.publish(&current.sweep, old, fresh)
	x.mu.Lock()
	x.running = nil
	x.mu.Unlock()
	close(current.ended)
}

func (x *Index) publish(s *sweep, old, fresh *listing) {
	var current bool // git's list still holds
	if old == nil {
		current = x.changes.covers(fresh)
	} else {
		current = old.gitStamp == fresh.gitStamp && slices.Equal(old.files, fresh.files)
	}
	if !current {
		x.changes.invalidate()
	}
	x.listing.Store(fresh)
	x.unsaved.Add(s.scanned.Load())
}

func (x *Index) store() {
	x.storeMu.Lock()
	defer x.storeMu.Unlock()
	if x.Path != "" && x.unsaved.Load() >= storeThreshold {
		x.unsaved.Store(0)
		store(x.Path, x.listing.Load().files)
	}
}

// catchUp returns a listing that is no older than since. After maxWait, it returns what it has so far.
func (x *Index) catchUp(ctx context.Context, view *workspace.View, since time.Time) *listing {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	for {
		if last := x.listing.Load(); last != nil && (last.slow() || len(last.files) > maxQuickFiles && view.Folders.Version() != 0) {
			defer x.changes.update(x.context(), view)
			return x.partialSweep(ctx, view, last)
		}
		current := x.start(view)
		if !wait(ctx, current.ended, time.Until(current.requested.Add(maxWait))) {
			return &listing{files: current.currentFiles(), partial: true}
		}
		// A sweep that began earlier may have passed a folder before a file was written there.
		if !current.requested.Before(since) {
			x.changes.update(x.context(), view)
			return x.listing.Load()
		}
	}
}

// partialSweep lists only the folders that have changed, and those that hold an open or uncommitted file.
// It finds every file that was made, removed or replaced. It misses a file that was written in place
// in any other folder, unless that folder is watched.
func (x *Index) partialSweep(ctx context.Context, view *workspace.View, last *listing) *listing {
	active := map[string]bool{}
	for _, name := range slices.Concat(view.OpenFiles(), x.changes.list()) {
		active[path.Dir(name)] = true
	}
	s := &sweep{view: view, canSkipFiles: func(dir string) bool { return !active[dir] && !view.Folders.IsWatched(dir) }}
	fresh := s.run(ctx, last)
	fresh.duration, fresh.ended = last.duration, last.ended
	x.publish(s, last, fresh)
	if ctx.Err() != nil {
		x.start(view) // a background sweep scans the files that there was no time for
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

// needsSweep reports whether a sweep is cheap or is known to be needed.
func (x *Index) needsSweep(view *workspace.View) bool {
	last := x.listing.Load()
	return last == nil || last.duration < quickSweep && len(last.files) <= maxQuickFiles || last.gitStamp != view.GitStamp()
}
