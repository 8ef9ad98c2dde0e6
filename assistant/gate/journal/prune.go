package journal

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aiserve/assistant/support/fsutil"
)

// pruneInterval is how often the journals are checked while only small records are added.
const pruneInterval = time.Hour

// PruneIfDue keeps the journals of all workspaces within their limits. It does that at most once
// in pruneInterval, so calling it costs next to nothing.
func (j Journal) PruneIfDue() {
	if info, err := os.Stat(j.pruneStamp()); err == nil && time.Since(info.ModTime()) > pruneInterval {
		j.prune(MaxBytes)
	}
}

func (j Journal) stateDir() string { return filepath.Dir(filepath.Dir(j.Dir)) }

// pruneStamp is a file whose time says when the journals were last pruned. It exists once there is any journal.
func (j Journal) pruneStamp() string { return filepath.Join(j.stateDir(), "journal.pruned") }

// prune removes what is older than MaxAge, and then the oldest records that pass limit. It
// ignores errors, because another process may be removing the same files.
func (j Journal) prune(limit int64) {
	_ = os.WriteFile(j.pruneStamp(), []byte(time.Now().Format(time.RFC3339)), 0o600)
	journals := "*/" + filepath.Base(j.Dir)
	records := listFiles(j.stateDir(), journals+"/conversation-*/records/*", journals+"/conversation-*/jobs/*")
	var total int64
	for _, record := range slices.Backward(records) {
		total += record.size
		if total > limit || time.Since(record.modified) > MaxAge {
			_ = os.Remove(record.path)
		}
	}
	// Each of these folders has a file whose time gives the folder's age.
	for _, pattern := range []string{"/conversation-*/" + usedStamp, "/pending/*/" + lockName, "/baseline/" + createdStamp} {
		for _, stamp := range listFiles(j.stateDir(), journals+pattern) {
			if time.Since(stamp.modified) > MaxAge {
				_ = fsutil.RemoveAll(filepath.Dir(stamp.path))
			}
		}
	}
}

type listedFile struct {
	path     string
	size     int64
	modified time.Time
}

// listFiles returns the files under dir that match any of the patterns, oldest first.
func listFiles(dir string, patterns ...string) (files []listedFile) {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are constant and valid.
		names = append(names, matches...)
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil {
			files = append(files, listedFile{path, info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b listedFile) int { return a.modified.Compare(b.modified) })
	return files
}
