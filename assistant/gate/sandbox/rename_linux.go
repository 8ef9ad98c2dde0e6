package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Many formatters write a draft and rename it over their file. The kernel refuses that for an
// unsaved file, which is a mount point. So the helper has the kernel hand it the command's
// renames (see seccomp_unotify(2)), and carries out such a one by copying the draft into the file.
// This confines nothing: every other rename goes on as it would have.

// renameCalls numbers an architecture's system calls. A call that it lacks is noCall.
type renameCalls struct{ architecture, rename, renameat, renameat2 uint32 }

const noCall = ^uint32(0)

func nativeRenameCalls() (calls renameCalls, known bool) {
	switch runtime.GOARCH {
	case "amd64":
		return renameCalls{architecture: unix.AUDIT_ARCH_X86_64, rename: 82, renameat: 264, renameat2: 316}, true
	case "arm64":
		return renameCalls{architecture: unix.AUDIT_ARCH_AARCH64, rename: noCall, renameat: 38, renameat2: 276}, true
	}
	return renameCalls{}, false
}

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id        uint64
	pid, _    uint32
	call, _   uint32
	_         uint64
	arguments [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32 // negated
	flags uint32
}

// renamer answers the renames of the calling thread's children.
type renamer struct {
	listener uintptr
	calls    renameCalls
	unsaved  []os.FileInfo
}

// interceptRenames returns nil if no file is unsaved, or if the system does not allow it. Such a
// rename then fails, and the result gives the cure.
func interceptRenames(mounts []mount) *renamer {
	r := new(renamer)
	for _, m := range mounts {
		if !m.Unsaved {
			continue
		}
		if info, err := os.Stat(m.To); err == nil {
			r.unsaved = append(r.unsaved, info)
		}
	}
	var known bool
	if r.calls, known = nativeRenameCalls(); !known || len(r.unsaved) == 0 {
		return nil
	}
	const (
		load, jumpIfEqual, verdict     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		callOffset, architectureOffset = 0, 4
	)
	filter := []unix.SockFilter{ // A jump counts the instructions that it passes over.
		{Code: load, K: architectureOffset},
		{Code: jumpIfEqual, K: r.calls.architecture, Jf: 4},
		{Code: load, K: callOffset},
		{Code: jumpIfEqual, K: r.calls.rename, Jt: 3},
		{Code: jumpIfEqual, K: r.calls.renameat, Jt: 2},
		{Code: jumpIfEqual, K: r.calls.renameat2, Jt: 1},
		{Code: verdict, K: unix.SECCOMP_RET_ALLOW},
		{Code: verdict, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without the second flag, a signal could have a rename repeated that has been carried out.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	var errno syscall.Errno
	if r.listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return nil
	}
	return r
}

// serve must run on the thread that started the command. That thread has no more rights than the
// command, and Landlock lets no other read the command's memory.
func (r *renamer) serve() error {
	for {
		var asked notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, r.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&asked)))
		if errno == unix.EINTR || errno == unix.ENOENT { // The caller may have ended meanwhile.
			continue
		} else if errno != 0 {
			return errno
		}
		answer := response{id: asked.id}
		if draft, file, ours := r.replacesUnsaved(asked); !ours {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		} else if err := moveByCopying(draft, file); err != nil {
			errno = unix.EIO
			errors.As(err, &errno)
			answer.errno = -int32(errno)
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, r.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer))) // It fails if the caller has ended.
	}
}

// replacesUnsaved reports whether a call is a plain rename of an ordinary file over an unsaved one, and returns both paths.
func (r *renamer) replacesUnsaved(asked notification) (draft, file string, ours bool) {
	args := asked.arguments
	switch {
	case asked.call == r.calls.rename:
		draft, file = readPath(asked.pid, unix.AT_FDCWD, args[0]), readPath(asked.pid, unix.AT_FDCWD, args[1])
	case asked.call == r.calls.renameat || uint32(args[4]) == 0:
		draft, file = readPath(asked.pid, int32(args[0]), args[1]), readPath(asked.pid, int32(args[2]), args[3])
	}
	target, err := os.Lstat(file)
	if err != nil || !slices.ContainsFunc(r.unsaved, func(each os.FileInfo) bool { return os.SameFile(each, target) }) {
		return "", "", false
	}
	source, err := os.Lstat(draft)
	return draft, file, err == nil && source.Mode().IsRegular() && !os.SameFile(source, target)
}

// readPath reads a path from a process's memory, and spells it so that it holds in this one. It returns "" if it cannot.
func readPath(pid uint32, folder int32, address uint64) string {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return ""
	}
	defer func() { _ = memory.Close() }()
	buffer := make([]byte, unix.PathMax)
	size, _ := memory.ReadAt(buffer, int64(address)) // It stops short at the end of a mapping.
	name, _, whole := bytes.Cut(buffer[:size], []byte{0})
	switch {
	case !whole:
		return ""
	case filepath.IsAbs(string(name)):
		return string(name)
	case folder == unix.AT_FDCWD:
		return fmt.Sprintf("/proc/%d/cwd/%s", pid, name)
	}
	return fmt.Sprintf("/proc/%d/fd/%d/%s", pid, folder, name)
}

func moveByCopying(draft, file string) error {
	content, err := os.ReadFile(draft)
	if err == nil {
		err = os.Remove(draft)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(file, content, 0)
}
