package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// supervise runs the shell from a helper inside the sandbox, and returns its exit status. It lets the
// command replace, move and remove the unsaved files. If the system does not allow that, such a call
// fails, and the result gives the cure.
func supervise(args []string, dir string, unsaved []string) (status int, err error) {
	process := exec.Command(args[0], args[1:]...)
	process.Dir, process.Stdout, process.Stderr = dir, os.Stdout, os.Stderr
	files := statUnsaved(unsaved)
	var calls *interceptor
	if len(files) > 0 {
		calls = intercept()
	}
	if err := process.Start(); err != nil {
		return notRun, err
	}
	if calls == nil {
		return reap(process.Process.Pid), nil
	}
	go func() { os.Exit(reap(process.Process.Pid)) }()
	return notRun, calls.serve(files.handle)
}

// superviseInBubblewrap is the helper that bubblewrap starts. Its arguments are the unsaved files, "--" and the shell's.
func superviseInBubblewrap(args []string) (status int, err error) {
	// Many systems let a process read only its descendants' memory, so orphans must stay below this one.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return notRun, err
	}
	end := slices.Index(args, "--")
	return supervise(args[end+1:], "", args[:end])
}

// reap waits for the shell, and returns its exit status. It reaps orphans too.
func reap(shell int) int {
	for {
		var ending syscall.WaitStatus
		if pid, err := syscall.Wait4(-1, &ending, 0, nil); pid == shell {
			return statusOf(ending)
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return notRun
		}
	}
}

// mountedFiles holds the copies of buffers, by the paths at which they were mounted.
type mountedFiles map[string]os.FileInfo

func statUnsaved(paths []string) mountedFiles {
	files := mountedFiles{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files[path] = info
		}
	}
	return files
}

// find returns where the copy at path was mounted, or "" if path is any other file.
func (f mountedFiles) find(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	for mountPoint, each := range f {
		if os.SameFile(each, info) {
			return mountPoint
		}
	}
	return ""
}

// handle carries out a formatter's rename of its draft over an unsaved file, so that the file on
// disk is not touched. Any other call goes on, once the unsaved files that it takes away are detached.
func (f mountedFiles) handle(call fileCall) (done bool, errno unix.Errno) {
	source, target := f.find(call.from), f.find(call.to)
	if source != "" {
		requestDetach(source)
	}
	if target == "" || target == source || call.flags&unix.RENAME_NOREPLACE != 0 {
		return false, 0
	}
	if draft, err := os.Lstat(call.from); err != nil {
		return false, 0
	} else if call.flags != 0 || !draft.Mode().IsRegular() {
		requestDetach(target)
		return false, 0
	}
	if err := moveByCopying(call.from, call.to); err != nil {
		errno = unix.EIO
		errors.As(err, &errno)
	}
	return true, errno
}

func moveByCopying(draft, file string) error {
	content, err := os.ReadFile(draft)
	if err == nil {
		err = unlinkUnintercepted(draft)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(file, content, 0)
}

// requestDetach asks aiserve to detach an unsaved file, and waits. If that fails, so does the command's call.
func requestDetach(mountPoint string) {
	connection, err := net.Dial("unix", detachSocket)
	if err != nil {
		return
	}
	defer func() { _ = connection.Close() }()
	if _, err := io.WriteString(connection, mountPoint+"\x00"); err == nil {
		_, _ = io.Copy(io.Discard, connection) // aiserve closes it when it is done.
	}
}
