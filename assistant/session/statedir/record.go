package statedir

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// recordFile is the file in a state folder that says which project the folder belongs to.
const recordFile = "identity.json"

// record identifies a project.
type record struct {
	Root     string       `json:"root"`
	Folder   folderID     `json:"folder"`
	Contents contents     `json:"contents"`
	Former   []formerRoot `json:"former,omitempty"` // oldest first
}

// formerRoot is a path that the project has had. The time tells its files from those of a later project at that path.
type formerRoot struct {
	Root  string    `json:"root"`
	Until time.Time `json:"until"`
}

// readRecord returns an empty record if the state folder has none that can be read.
func readRecord(dir string) (r record) {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil || json.Unmarshal(data, &r) != nil {
		return record{}
	}
	return r
}

func (r *record) moveTo(root string, folder folderID) {
	if r.Root != "" && r.Root != root {
		r.Former = append(r.Former, formerRoot{Root: r.Root, Until: time.Now()})
	}
	r.Root, r.Folder = root, folder
}

// write replaces the file atomically, because other processes read it without a lock.
func (r *record) write(dir string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, recordFile+"-"+rand.Text())
	defer func() { _ = os.Remove(draft) }() // It is gone already if all went well.
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(dir, recordFile))
}

// fileStamp changes when a state folder comes or goes, or its record is written.
type fileStamp struct {
	exists   bool // the state folder does, with or without a record
	modified int64
	size     int64
}

func stampOf(dir string) fileStamp {
	if info, err := os.Stat(filepath.Join(dir, recordFile)); err == nil {
		return fileStamp{exists: true, modified: info.ModTime().UnixNano(), size: info.Size()}
	}
	_, err := os.Stat(dir)
	return fileStamp{exists: err == nil}
}
