package index

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aiserve/assistant/workspace"
)

// The limits of one sweep. Folders are visited level by level, so what is left out is deepest.
const (
	maxFiles      = 250_000
	maxHomeFiles  = 20_000 // when the root is the home folder or above it
	maxSweepBytes = 2 << 30
	maxSweepTime  = 30 * time.Second
)

// sweep lists the root, and scans the files that are new or have changed since an old listing.
// What it has not reached stays as it was there, so it can be stopped or used at any moment.
type sweep struct {
	view *workspace.View
	// trusts, if set, says of a folder whether its own timestamp can speak for its files'.
	trusts func(dir string) bool

	started time.Time
	room    atomic.Int64 // for more entries
	scanned atomic.Int64 // bytes, counting fileCost for each file
	partial atomic.Bool

	mu      sync.Mutex
	old     *listing
	folders map[string]*folder
}

// fileCost is as many bytes as take as long to scan as a file does to open.
const fileCost = 2 << 10

// unscanned is a file whose place in a folder is held by what was known of it.
type unscanned struct {
	place **File
	size  int64
	stamp stamp
}

// subfolder is one that is still to be visited. Its info is nil if nobody has taken that yet.
type subfolder struct {
	path string
	info fs.FileInfo
}

// earlyScans is how many files are scanned on the way. The others wait until all have been listed,
// since the names alone serve most questions.
const earlyScans = 2000

func (s *sweep) run(ctx context.Context, old *listing) *listing {
	s.view.Tracked(".", true) // git is asked once for each change of its index, which must not count as the cost of a sweep
	s.started = time.Now()
	if s.room.Store(maxFiles); s.view.HoldsHome() {
		s.room.Store(maxHomeFiles)
	}
	fresh := &listing{gitStamp: s.view.GitStamp(), folders: make(map[string]*folder, len(old.folders))}
	s.mu.Lock()
	s.old, s.folders = old, fresh.folders
	s.mu.Unlock()

	var later []unscanned
	var scanning time.Duration
	early := earlyScans
	for work := range workspace.Descend(subfolder{path: "."}, func(next subfolder) ([]unscanned, []subfolder) {
		if s.exhausted(ctx, s.room.Load() <= 0) {
			return nil, nil
		}
		return s.visit(next)
	}) {
		n, paused := min(early, len(work)), time.Now()
		s.scan(ctx, work[:n])
		early, later, scanning = early-n, append(later, work[n:]...), scanning+time.Since(paused)
	}
	fresh.took = time.Since(s.started) - scanning
	s.scan(ctx, later)
	fresh.files, fresh.partial, fresh.ended = s.soFar(), s.partial.Load(), time.Now()
	return fresh
}

func (s *sweep) scan(ctx context.Context, work []unscanned) {
	workspace.InParallel(len(work), func(i int, buffer *bytes.Buffer) {
		if !s.exhausted(ctx, s.scanned.Load() > maxSweepBytes) {
			file := scanFile(s.view, (*work[i].place).Path, work[i].size, work[i].stamp, buffer)
			s.scanned.Add(int64(fileCost + buffer.Len()))
			s.mu.Lock()
			defer s.mu.Unlock()
			*work[i].place = file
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

// soFar may be called while the sweep runs.
func (s *sweep) soFar() []*File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.old == nil {
		return nil
	}
	return flatten(make([]*File, 0, len(s.old.files)), s.folders, s.old.files, ".")
}

func (s *sweep) visit(at subfolder) (work []unscanned, below []subfolder) {
	if at.info == nil {
		var err error
		if at.info, err = os.Lstat(s.view.Abs(at.path)); err != nil || !at.info.IsDir() {
			return nil, nil
		}
	}
	now := stampOf(at.info, s.started)
	found := s.old.folders[at.path]
	if found != nil && found.stamp.is(now) && s.trusts != nil && s.trusts(at.path) {
		for _, dir := range found.folders {
			below = append(below, subfolder{path: dir})
		}
	} else {
		found = &folder{stamp: now}
		work, below = s.list(at.path, found)
	}
	s.room.Add(-int64(1 + len(found.files)))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.folders[at.path] = found
	return work, below
}

func (s *sweep) list(dir string, into *folder) (work []unscanned, below []subfolder) {
	entries, _ := s.view.EntriesWithInfo(dir) // an unreadable folder is an empty one
	entries = usersOwn(s.view, ".", dir, entries, func(string, error) {})
	if room := int(max(s.room.Load(), 0)); len(entries) > room {
		entries = entries[:room]
		s.partial.Store(true)
	}
	old := Under(s.old.files, dir)
	into.files = make([]*File, 0, len(entries)) // it must not move, since work points into it
	for _, entry := range entries {
		info, _ := entry.Info() // it has been taken already
		if entry.IsDir() {
			below, into.folders = append(below, subfolder{entry.Path, info}), append(into.folders, entry.Path)
			continue
		}
		file, now := lookUp(old, entry.Path), stampOf(info, s.started)
		if into.files = append(into.files, file); !file.stamp.is(now) {
			work = append(work, unscanned{&into.files[len(into.files)-1], info.Size(), now})
		}
	}
	slices.SortFunc(into.folders, func(a, b string) int { return strings.Compare(a+"/", b+"/") })
	return work, below
}
