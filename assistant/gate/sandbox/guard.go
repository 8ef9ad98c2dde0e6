package sandbox

import (
	"os"
	"slices"
	"time"

	"github.com/djherbis/times"

	"aiserve/assistant/workspace"
)

// Guarded is the files that a sandbox hid or froze when it was made. A sandbox cannot take in a
// later file, and it loses hold of one that is replaced, as many editors do when they save.
type Guarded map[string]identity

// identity tells a file from a later one at its path, which may have been given the same inode.
type identity struct {
	info os.FileInfo
	born time.Time
}

func identify(path string) (id identity, found bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return identity{}, false
	}
	id.info = info
	if stamps, err := times.Lstat(path); err == nil && stamps.HasBirthTime() {
		id.born = stamps.BirthTime()
	} else if !info.IsDir() {
		id.born = info.ModTime()
	}
	return id, true
}

// Guarded notes which files the policy hides or freezes at this moment.
func (p Policy) Guarded() Guarded {
	guarded := Guarded{}
	for _, path := range slices.Concat(p.Hidden, p.Frozen) {
		if id, found := identify(path); found {
			guarded[path] = id
		}
	}
	return guarded
}

// Misses names the workspace's files that now asks to guard, and that the earlier sandbox does not.
// A new frozen name is passed over, since any command may make one.
func (g Guarded) Misses(now Policy) (names []string) {
	for i, path := range slices.Concat(now.Hidden, now.Frozen) {
		name, inside := workspace.Relative(now.Root, path)
		id, found := identify(path)
		old, known := g[path]
		if !inside || !found || !known && i >= len(now.Hidden) {
			continue
		}
		if !known || !os.SameFile(old.info, id.info) || !old.born.Equal(id.born) {
			names = append(names, name)
		}
	}
	return names
}
