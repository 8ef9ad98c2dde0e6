package index

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/folders"
)

// The limits of one sweep. Folders are visited level by level, so the deepest files are left out first.
const (
	maxFiles      = 250_000
	maxHomeFiles  = 20_000 // when the root is the home folder or above it
	maxSweepBytes = 2 << 30
	maxSweepTime  = 30 * time.Second
)

// sweep lists the root, and scans the files that are new or have changed since an old listing.
// Whatever it has not reached keeps its entry from the old listing, so a sweep can be stopped or
// read at any moment.
type sweep struct {
	view *workspace.View
	// canSkipFiles, if set, reports whether a folder's files need no check while the folder's own stamp is unchanged.
	canSkipFiles func(dir string) bool

	started   time.Time
	remaining atomic.Int64 // how many more entries may be listed
	scanned   atomic.Int64 // bytes, counting fileCost for each file
	partial   atomic.Bool

	mu      sync.Mutex
	old     *listing
	folders map[string]*folder
}

// fileCost is the cost of opening a file, as the number of bytes that could be scanned in that time.
const fileCost = 2 << 10

// pendingScan is a file that waits to be scanned. Until then, its slot in its folder holds the old entry.
type pendingScan struct {
	slot  **File
	size  int64
	stamp stamp
}

// subfolder is a folder that is still to be visited. Its stamp is nil if it has not been read yet.
type subfolder struct {
	path  string
	stamp *folders.Stamp
}

// earlyScans is how many files are scanned during the walk. The others wait until all have been listed,
// since the names alone serve most questions.
const earlyScans = 2000

func (s *sweep) run(ctx context.Context, old *listing) *listing {
	s.view.Tracked(".", true) // git is asked once for each change of its index, which must not count as the cost of a sweep
	s.started = time.Now()
	s.remaining.Store(maxFiles)
	if s.view.HoldsHome() {
		s.remaining.Store(maxHomeFiles)
	}
	fresh := &listing{gitStamp: s.view.GitStamp(), folders: make(map[string]*folder, len(old.folders))}
	s.mu.Lock()
	s.old, s.folders = old, fresh.folders
	s.mu.Unlock()

	var later []pendingScan
	var scanning time.Duration
	early := earlyScans
	for work := range workspace.Descend(subfolder{path: "."}, func(next subfolder) ([]pendingScan, []subfolder) {
		if s.exhausted(ctx, s.remaining.Load() <= 0) {
			return nil, nil
		}
		return s.visit(next)
	}) {
		n, paused := min(early, len(work)), time.Now()
		s.scan(ctx, work[:n])
		early, later, scanning = early-n, append(later, work[n:]...), scanning+time.Since(paused)
	}
	fresh.duration = time.Since(s.started) - scanning
	s.scan(ctx, later)
	fresh.files, fresh.partial, fresh.ended = s.currentFiles(), s.partial.Load(), time.Now()
	return fresh
}

func (s *sweep) scan(ctx context.Context, work []pendingScan) {
	workspace.InParallel(len(work), func(i int, buffer *bytes.Buffer) {
		if !s.exhausted(ctx, s.scanned.Load() > maxSweepBytes) {
			file := scanFile(s.view, (*work[i].slot).Path, work[i].size, work[i].stamp, buffer)
			s.scanned.Add(int64(fileCost + buffer.Len()))
			s.mu.Lock()
			defer s.mu.Unlock()
			*work[i].slot = file
		}
	})
}

func (s *sweep) exhausted(ctx context.Context, full bool) bool {
	if full || ctx.Err() != nil || time.Since(s.started) > maxSweepTime {
		s.partial.Store(true)
		return true
	}
	return false
}

// currentFiles lists the files that are known so far. It may be called while the sweep runs.
func (s *sweep) currentFiles() []*File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.old == nil {
		return nil
	}
	return flatten(make([]*File, 0, len(s.old.files)), s.folders, s.old.files, ".")
}

func (s *sweep) visit(at subfolder) (work []pendingScan, below []subfolder) {
	if at.stamp == nil {
		at.stamp = new(folders.StampOf(s.view.Abs(at.path)))
	}
	if !at.stamp.Mode.IsDir() {
		return nil, nil
	}
	now := stampOf(*at.stamp, s.started)
	found := s.old.folders[at.path]
	if found != nil && found.stamp.matches(now) && s.canSkipFiles != nil && s.canSkipFiles(at.path) {
		for _, dir := range found.folders {
			below = append(below, subfolder{path: dir})
		}
	} else {
		found = &folder{stamp: now}
		work, below = s.list(at.path, found)
	}
	s.remaining.Add(-int64(1 + len(found.files)))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders[at.path] = found
	return work, below
}

func (s *sweep) list(dir string, into *folder) (work []pendingScan, below []subfolder) {
	entriesOf := s.view.EntriesWithStamps
	if s.canSkipFiles != nil {
		entriesOf = s.view.EntriesWithWatchedStamps
	}
	entries, _ := entriesOf(dir) // an unreadable folder is an empty one
	entries = usersOwn(s.view, ".", dir, entries, func(string, error) {})
	if room := int(max(s.remaining.Load(), 0)); len(entries) > room {
		entries = entries[:room]
		s.partial.Store(true)
	}
	old := Under(s.old.files, dir)
	into.files = make([]*File, 0, len(entries)) // it must not move, since work points into it
	for _, entry := range entries {
		if entry.IsDir() {
			below, into.folders = append(below, subfolder{entry.Path, entry.Stamp}), append(into.folders, entry.Path)
			continue
		}
		file, now := findOrNew(old, entry.Path), stampOf(*entry.Stamp, s.started)
		into.files = append(into.files, file)
		if !file.stamp.matches(now) {
			work = append(work, pendingScan{&into.files[len(into.files)-1], entry.Stamp.Size, now})
		}
	}
	slices.SortFunc(into.folders, func(a, b string) int { return strings.Compare(a+"/", b+"/") })
	return work, below
}
