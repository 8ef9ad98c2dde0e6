package index

import (
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// folderWatch tells whether any of a set of folders has gained or lost an entry. It reads inotify's
// queue when it is asked. A library such as fsnotify reads it in the background, and so could
// answer before it has seen a change that came before the question.
type folderWatch struct {
	fd int

	mu     sync.Mutex
	count  int
	broken bool // some folder could not be watched
}

const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR

// localFileSystems report every change. A network share or a virtual machine's mount misses those made on its other side.
var localFileSystems = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
}

// maxWatches is one root's share of a limit that all the user's programs have in common.
var maxWatches = sync.OnceValue(func() int {
	const share = 10
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit / share
})

// newFolderWatch returns nil if that many folders cannot be watched.
func newFolderWatch(folders int) *folderWatch {
	if folders > maxWatches() {
		return nil
	}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &folderWatch{fd: fd}
}

// add watches one more folder. It is safe for concurrent use.
func (w *folderWatch) add(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count++
	if w.broken || w.count > maxWatches() {
		w.broken = true
		return
	}
	var info unix.Statfs_t
	_, err := unix.InotifyAddWatch(w.fd, path, watchedEvents)
	if err == nil {
		err = unix.Statfs(path, &info)
	}
	if err == unix.ENOENT {
		return // Its parent reports that it has gone.
	}
	w.broken = err != nil || !slices.Contains(localFileSystems, uint32(info.Type))
}

// watchedEntry is a name in a watched folder.
type watchedEntry struct {
	watch uint32
	name  string
}

// changes says what has happened since the last call. A folder that has come and gone is no change.
// The sandbox makes one for every command, and watching the whole tree anew would delay each.
func (w *folderWatch) changes() folderChange {
	if w.broken {
		return unwatchable
	}
	change, newFolders := unchanged, map[watchedEntry]bool{}
	buffer := make([]byte, 4096)
	for {
		n, err := unix.Read(w.fd, buffer)
		if err == unix.EAGAIN && len(newFolders) == 0 {
			return change
		} else if err != nil {
			return foldersChanged
		}
		for events := buffer[:n]; len(events) > 0; {
			mask, nameBytes := binary.NativeEndian.Uint32(events[4:]), binary.NativeEndian.Uint32(events[12:])
			entry := watchedEntry{binary.NativeEndian.Uint32(events), string(events[unix.SizeofInotifyEvent:][:nameBytes])}
			switch {
			case mask == unix.IN_ISDIR|unix.IN_CREATE:
				newFolders[entry] = true
			case mask == unix.IN_ISDIR|unix.IN_DELETE && newFolders[entry]:
				delete(newFolders, entry)
			case mask&unix.IN_ISDIR != 0 || nameBytes == 0: // An event with no name is about a watched folder, or says that the queue is full.
				return foldersChanged
			default:
				change = filesChanged
			}
			events = events[unix.SizeofInotifyEvent+nameBytes:]
		}
	}
}

// close ends the watch in the background, because the kernel takes some milliseconds over it.
func (w *folderWatch) close() { go unix.Close(w.fd) } //nolint:errcheck // Nothing was written.
