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
	files    []*File // by path
	folders  map[string]*folder
	partial  bool // some files were not checked, or not scanned
	gitStamp string

	// Of the last sweep that checked every file.
	took  time.Duration // without its scans
	ended time.Time

	naming sync.Once
	names  []uint64 // a hash of each file's last name
}

// slow reports whether a person would feel a check of every file. A few files are slow only by chance.
func (l *listing) slow() bool { return l.took > 100*time.Millisecond && len(l.files) > 500 }

// folder is what lies directly in one.
type folder struct {
	stamp   stamp
	files   []*File
	folders []string // in the order of their files' paths
}

// flatten appends the files under dir, by path. For a folder that was not visited it takes those of old.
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

// Under keeps those of a list of files, by path, that lie under a folder.
func Under(files []*File, dir string) []*File {
	if dir == "." {
		return files
	}
	start, _ := find(files, dir+"/")
	end, _ := find(files, dir+string('/'+1))
	return files[start:end]
}

// lookUp returns a listed file, or one that knows nothing.
func lookUp(files []*File, name string) *File {
	if i, found := find(files, name); found {
		return files[i]
	}
	return &File{Path: name, Language: extractors.ForPath(name)}
}

var nameSeed = maphash.MakeSeed()

// named lists the paths whose last name may be base.
func (l *listing) named(base string) (paths []string) {
	l.naming.Do(func() {
		l.names = make([]uint64, len(l.files))
		for i, file := range l.files {
			l.names[i] = maphash.String(nameSeed, path.Base(file.Path))
		}
	})
	wanted := maphash.String(nameSeed, base)
	for i, name := range l.names {
		if name == wanted {
			paths = append(paths, l.files[i].Path)
		}
	}
	return paths
}
