package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Tracked reports whether git tracks a file, or anything in a folder.
func (v *View) Tracked(name string, isFolder bool) bool {
	return v.rulesIn(path.Dir(name)).repository.tracks(name, isFolder)
}

// tracks is false for a nil repository.
func (r *repository) tracks(name string, isFolder bool) bool {
	return r != nil && (r.tracked().has(strings.TrimPrefix(name, r.prefix), isFolder) || r.outer.tracks(name, isFolder))
}

// trackedFiles is the paths in git's index, in order.
type trackedFiles []string

func (t trackedFiles) has(name string, isFolder bool) bool {
	if _, found := slices.BinarySearch(t, name); found || !isFolder {
		return found
	}
	next, _ := slices.BinarySearch(t, name+"/")
	return next < len(t) && strings.HasPrefix(t[next], name+"/")
}

// trackedCaches holds a *trackedCache for each folder that git was asked about. Views share
// them, so git is asked once for each change of its index.
var trackedCaches sync.Map

type trackedCache struct {
	mu     sync.Mutex
	stamp  string // of git's index
	files  trackedFiles
	failed time.Time // when git last failed, or zero
}

// loadTracked returns no files if git fails, which leaves all that matches a pattern withheld.
func (r *repository) loadTracked() trackedFiles {
	const retryAfter = 30 * time.Second
	stamp := stampOf(filepath.Join(r.gitDir, "index"))
	if stamp == "" {
		return nil
	}
	entry, _ := trackedCaches.LoadOrStore(r.dir, new(trackedCache))
	cache := entry.(*trackedCache)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.stamp != stamp || !cache.failed.IsZero() && time.Since(cache.failed) > retryAfter {
		call := r.call()
		call.limit = maxIndexListing
		listing, err := call.run(context.Background(), "ls-files", "-z")
		cache.stamp, cache.files, cache.failed = stamp, records(listing), time.Time{}
		if err != nil {
			cache.failed = time.Now()
		}
	}
	return cache.files
}
