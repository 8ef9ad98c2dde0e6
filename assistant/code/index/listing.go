package index

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/extractors"
)

// listing is the result of a sweep. It is immutable.
type listing struct {
	files    []*File // sorted by path
	folders  map[string]*folder
	partial  bool // some files were not checked, or not scanned
	gitStamp string

	// These describe the last sweep that checked every file.
	duration time.Duration // not counting the time spent on scans
	ended    time.Time

	hashOnce   sync.Once
	baseHashes []uint64 // a hash of each file's base name
}

// slow reports whether checking every file causes a noticeable delay. A slow sweep of a small
// workspace does not count, since that happens only by chance.
func (l *listing) slow() bool { return l.duration > 100*time.Millisecond && len(l.files) > 500 }

// folder holds the direct children of a folder.
type folder struct {
	stamp   stamp
	files   []*File
	folders []string // in the order of their files' paths
}

// flatten appends the files under dir, sorted by path. For a folder that was not visited, it takes the files in old.
func flatten(files []*File, folders map[string]*folder, old []*File, dir string) []*File {
	top := folders[dir]
	if top == nil {
		return append(files, Under(old, dir)...)
	}
	rest := top.files
	for _, below := range top.folders {
		before, _ := find(rest, below+"/")
		files, rest = flatten(append(files, rest[:before]...), folders, old, below), rest[before:]
	}
	return append(files, rest...)
}

func find(files []*File, name string) (at int, found bool) {
	return slices.BinarySearchFunc(files, name, func(f *File, name string) int { return strings.Compare(f.Path, name) })
}

// Under returns the files that lie under dir. The files must be sorted by path.
func Under(files []*File, dir string) []*File {
	if dir == "." {
		return files
	}
	start, _ := find(files, dir+"/")
	end, _ := find(files, dir+string('/'+1))
	return files[start:end]
}

// findOrNew returns a listed file, or else a new File that has not been scanned.
func findOrNew(files []*File, name string) *File {
	if i, found := find(files, name); found {
		return files[i]
	}
	return &File{Path: name, Language: extractors.ForPath(name)}
}

var nameSeed = maphash.MakeSeed()

// withBase lists the paths whose base name may be base.
func (l *listing) withBase(base string) (paths []string) {
	l.hashOnce.Do(func() {
		l.baseHashes = make([]uint64, len(l.files))
		for i, file := range l.files {
			l.baseHashes[i] = maphash.String(nameSeed, path.Base(file.Path))
		}
	})
	wanted := maphash.String(nameSeed, base)
	for i, name := range l.baseHashes {
		if name == wanted {
			paths = append(paths, l.files[i].Path)
		}
	}
	return paths
}
