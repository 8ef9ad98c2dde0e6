package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const settingsFolder = ".aiserve"

// IsMountPoint reports whether a folder of the workspace may exist only while a command runs.
func IsMountPoint(name string) bool { return name == settingsFolder }

// reservation is a settings folder that reserve made. It holds the workspace's folder open, and
// is found by that folder's identity, because the folder may be renamed while a command runs.
type reservation struct {
	root  *os.Root
	info  fs.FileInfo
	users int // the running commands that rely on it
}

var reservations struct {
	sync.Mutex
	all []*reservation
}

// reserve makes the workspace's settings folder if there is none, since only what exists can
// be frozen. The folder is taken away when the last command that relies on it is closed.
func (j *invocation) reserve() {
	info, err := os.Stat(j.Policy.Root)
	if err != nil {
		return
	}
	reservations.Lock()
	defer reservations.Unlock()
	at := slices.IndexFunc(reservations.all, func(r *reservation) bool { return os.SameFile(r.info, info) })
	if at < 0 {
		if !slices.Contains(j.Policy.Writable, j.Policy.Root) {
			return
		}
		root, err := os.OpenRoot(j.Policy.Root)
		if err != nil {
			return
		}
		if root.Mkdir(settingsFolder, 0o755) != nil {
			_ = root.Close() // nothing was written
			return
		}
		at = len(reservations.all)
		reservations.all = append(reservations.all, &reservation{root: root, info: info})
	}
	held := reservations.all[at]
	held.users++
	j.reserved = true
	j.Policy.Frozen = append(slices.Clip(j.Policy.Frozen), filepath.Join(j.Policy.Root, settingsFolder))
	j.cleanups = append(j.cleanups, held.release)
}

func (r *reservation) release() {
	reservations.Lock()
	defer reservations.Unlock()
	if r.users--; r.users > 0 {
		return
	}
	reservations.all = slices.DeleteFunc(reservations.all, func(other *reservation) bool { return other == r })
	_ = r.root.Remove(settingsFolder) // stays if the user has put something in it meanwhile
	_ = r.root.Close()
}
