package folders

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// store keeps listings between processes. It only saves reading, so any fault in it means reading again.
type store struct {
	file string // "" stores nothing

	mu      sync.Mutex
	folders map[string]*storedFolder // nil until the file has been read
}

// storedFolder is a listing in a form that is quick to decode.
type storedFolder struct {
	Dir   string
	Stamp Stamp
	Paths string // the items' paths, each followed by a zero byte
	Types []uint32
}

// take returns the listing that a folder had with this stamp, or nil.
func (s *store) take(dir string, stamp Stamp) *Listing {
	s.mu.Lock()
	if s.folders == nil {
		s.load()
	}
	folder := s.folders[dir]
	delete(s.folders, dir)
	s.mu.Unlock()
	if folder == nil || folder.Stamp != stamp {
		return nil
	}
	listing, paths := &Listing{Dir: dir, Items: make([]Item, len(folder.Types))}, folder.Paths
	for i, mode := range folder.Types {
		listing.Items[i].Path, paths, _ = strings.Cut(paths, "\x00")
		listing.Items[i].Type = fs.FileMode(mode)
	}
	return listing
}

func (s *store) load() {
	var folders []storedFolder
	if content, err := os.ReadFile(s.file); err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&folders) != nil {
		folders = nil
	}
	s.folders = make(map[string]*storedFolder, len(folders))
	for i := range folders {
		s.folders[folders[i].Dir] = &folders[i]
	}
}

// save replaces the file in one step, and only once it is whole on the disk. A listing with an item
// missing could hide an env file.
func (s *store) save(known map[string]knownFolder) {
	var folders []storedFolder
	for dir, folder := range known {
		if folder.local && folder.stamp != (Stamp{}) {
			folders = append(folders, encode(dir, folder))
		}
	}
	if s.file == "" || len(folders) == 0 {
		return
	}
	draft, err := os.CreateTemp(filepath.Dir(s.file), filepath.Base(s.file)+"-*")
	if err != nil {
		return
	}
	if cmp.Or(gob.NewEncoder(draft).Encode(folders), draft.Sync(), draft.Close()) != nil || os.Rename(draft.Name(), s.file) != nil {
		_ = os.Remove(draft.Name()) // On a full disk, the history needs the room.
	}
}

func encode(dir string, folder knownFolder) storedFolder {
	var paths strings.Builder
	types := make([]uint32, len(folder.Items))
	for i, item := range folder.Items {
		paths.WriteString(item.Path)
		paths.WriteByte(0)
		types[i] = uint32(item.Type)
	}
	return storedFolder{Dir: dir, Stamp: folder.stamp, Paths: paths.String(), Types: types}
}
