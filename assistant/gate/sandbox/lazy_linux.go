package sandbox

import (
	"context"
	"os"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"
)

// lazyFiles are files whose contents are costly, and are written only if a command opens one.
// Each is held under a lease (see fcntl(2)): the kernel makes the opener wait, and sends SIGIO.
type lazyFiles struct {
	files map[string]*os.File // by path
	eager bool                // the files are filled at once, as they must be where the file system has no leases
}

// create makes a file with the content that a reader finds if it is never filled.
func (l *lazyFiles) create(path, content string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if l.files == nil {
		l.files = map[string]*os.File{}
	}
	l.files[path] = file
	if !l.eager {
		_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
		l.eager = err != nil
	}
	_, err = file.WriteString(content)
	return err
}

// write replaces a file's content in place, since a mount and a waiting reader hold its inode.
func (l *lazyFiles) write(path string, content []byte) error {
	if _, err := l.files[path].WriteAt(content, 0); err != nil {
		return err
	}
	return l.files[path].Truncate(int64(len(content)))
}

func (l *lazyFiles) wanted() bool {
	for _, file := range l.files {
		if lease, _ := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0); lease != unix.F_WRLCK {
			return true
		}
	}
	return false
}

// release lets the readers in.
func (l *lazyFiles) release() {
	for _, file := range l.files {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // a child that is being forked would keep it past Close
		_ = file.Close()                                               // the writes were checked
	}
	l.files = nil
}

// fillOnDemand calls fill when one of the files is first opened, or at once if they are
// eager. It returns a function that stops waiting, and gives fill's error.
func (l *lazyFiles) fillOnDemand(ctx context.Context, fill func(context.Context) error) (stop func() error) {
	if l.eager {
		err := fill(ctx)
		l.release()
		return func() error { return err }
	}
	ctx, cancel := context.WithCancel(ctx)
	opens := make(chan os.Signal, 1)
	signal.Notify(opens, unix.SIGIO)
	done := make(chan error, 1)
	go func() {
		defer close(done)
		defer signal.Stop(opens)
		defer l.release()
		for !l.wanted() {
			select {
			case <-opens:
			case <-ctx.Done():
				return
			}
		}
		done <- fill(ctx)
	}()
	return sync.OnceValue(func() error {
		cancel()
		return <-done
	})
}
