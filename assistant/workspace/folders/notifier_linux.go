package folders

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// notifier reads inotify's queue when it is asked. A library such as fsnotify reads it in the
// background, and so could answer before it has seen a change that came before the question.
type notifier struct {
	fd     int
	buffer [16 << 10]byte
}

const (
	writeEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB
	entryEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
)

// maxWatches is one root's share of a limit that all the user's programs have in common.
var maxWatches = sync.OnceValue(func() int {
	const share = 10
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return limit / share
})

// newNotifier returns nil if the user has too many already.
func newNotifier() *notifier {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &notifier{fd: fd}
}

func (n *notifier) add(path string) (handle int, err error) {
	return unix.InotifyAddWatch(n.fd, path, writeEvents|entryEvents|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW|unix.IN_EXCL_UNLINK)
}

func (n *notifier) remove(handle int) {
	_, _ = unix.InotifyRmWatch(n.fd, uint32(handle)) // The watch of a deleted folder has ended already.
}

// drain reports the changes since the last call.
func (n *notifier) drain(report func(change)) {
	for {
		size, err := unix.Read(n.fd, n.buffer[:])
		if err == unix.EAGAIN {
			return
		} else if err != nil {
			report(change{kind: overflowed})
			return
		}
		for events := n.buffer[:size]; len(events) > 0; {
			handle, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
			report(change{handle: int(handle), name: name, kind: kindOf(mask, name)})
			events = events[end:]
		}
		// A read that has left room took all there was. Waiting for an empty queue could take as long as a build.
		if size < len(n.buffer)-unix.SizeofInotifyEvent-unix.NAME_MAX-1 {
			return
		}
	}
}

func kindOf(mask uint32, name string) changeKind {
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		return overflowed
	case mask&writeEvents == 0:
		return replaced
	case name == "" || mask&unix.IN_ISDIR != 0: // New permissions may have opened or closed a folder.
		return listed
	}
	return written
}

// close ends the watch in the background, because the kernel takes some milliseconds over it.
func (n *notifier) close() { go unix.Close(n.fd) } //nolint:errcheck // Nothing was written.
