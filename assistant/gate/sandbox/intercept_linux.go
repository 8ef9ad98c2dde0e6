package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel refuses to remove, move or replace a mount point, and an unsaved file is one. So the
// helper has the kernel hand it the command's renames and unlinks (see seccomp_unotify(2)). This
// confines nothing: a call that concerns no unsaved file goes on as it would have.

// systemCalls numbers an architecture's calls. A call that it lacks is noCall.
type systemCalls struct{ architecture, rename, renameat, renameat2, unlink, unlinkat uint32 }

const noCall = ^uint32(0)

func nativeCalls() (calls systemCalls, known bool) {
	switch runtime.GOARCH {
	case "amd64":
		return systemCalls{architecture: unix.AUDIT_ARCH_X86_64, rename: 82, renameat: 264, renameat2: 316, unlink: 87, unlinkat: 263}, true
	case "arm64":
		return systemCalls{architecture: unix.AUDIT_ARCH_AARCH64, rename: noCall, renameat: 38, renameat2: 276, unlink: noCall, unlinkat: 35}, true
	}
	return systemCalls{}, false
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

// ownCall, as the sixth argument, lets a call through the filter. None of the intercepted calls has six arguments.
const ownCall = 0x61697376

// interceptor gets the renames and unlinks of the calling thread's children.
type interceptor struct {
	listener uintptr
	calls    systemCalls
}

// intercept returns nil if the system does not allow it.
func intercept() *interceptor {
	calls, known := nativeCalls()
	if !known {
		return nil
	}
	const (
		load, jumpIfEqual, verdict                          = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		callOffset, architectureOffset, sixthArgumentOffset = 0, 4, 56
	)
	filter := []unix.SockFilter{ // A jump counts the instructions that it passes over.
		{Code: load, K: architectureOffset},
		{Code: jumpIfEqual, K: calls.architecture, Jf: 9},
		{Code: load, K: callOffset},
		{Code: jumpIfEqual, K: calls.rename, Jt: 4},
		{Code: jumpIfEqual, K: calls.renameat, Jt: 3},
		{Code: jumpIfEqual, K: calls.renameat2, Jt: 2},
		{Code: jumpIfEqual, K: calls.unlink, Jt: 1},
		{Code: jumpIfEqual, K: calls.unlinkat, Jf: 3},
		{Code: load, K: sixthArgumentOffset},
		{Code: jumpIfEqual, K: ownCall, Jt: 1},
		{Code: verdict, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: verdict, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// The first flag, from Linux 5.19, keeps a signal from having a rename repeated that has been carried out.
	// The second does nothing here but fail before Linux 5.7, where a call may be unable to go on.
	for _, flag := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH} {
		listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flag, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return &interceptor{listener: listener, calls: calls}
		}
	}
	return nil
}

// fileCall is a rename or an unlink. A path that could not be read is "".
type fileCall struct {
	from, to string // an unlink has no to
	flags    uint32 // those of renameat2
}

// serve has handle look at each call, which goes on unless handle has carried it out or has failed.
// It must run on the thread that started the command. That thread has no more rights than the
// command, and Landlock lets no other read the command's memory.
func (i *interceptor) serve(handle func(fileCall) (done bool, errno unix.Errno)) error {
	for {
		var asked notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, i.listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&asked)))
		if errno == unix.EINTR || errno == unix.ENOENT { // The caller may have ended meanwhile.
			continue
		} else if errno != 0 {
			return errno
		}
		done, errno := handle(i.decode(asked))
		answer := response{id: asked.id, errno: -int32(errno)}
		if !done && errno == 0 {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, i.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer))) // It fails if the caller has ended.
	}
}

func (i *interceptor) decode(asked notification) fileCall {
	pid, args := asked.pid, asked.arguments
	switch asked.call {
	case i.calls.unlink:
		return fileCall{from: readPath(pid, unix.AT_FDCWD, args[0])}
	case i.calls.unlinkat:
		return fileCall{from: readPath(pid, int32(args[0]), args[1])}
	case i.calls.rename:
		return fileCall{from: readPath(pid, unix.AT_FDCWD, args[0]), to: readPath(pid, unix.AT_FDCWD, args[1])}
	}
	call := fileCall{from: readPath(pid, int32(args[0]), args[1]), to: readPath(pid, int32(args[2]), args[3])}
	if asked.call == i.calls.renameat2 {
		call.flags = uint32(args[4])
	}
	return call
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

// unlinkUnintercepted is for the serving thread, which would otherwise wait for its own answer.
func unlinkUnintercepted(path string) error {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return err
	}
	folder := unix.AT_FDCWD
	if _, _, errno := unix.Syscall6(unix.SYS_UNLINKAT, uintptr(folder), uintptr(unsafe.Pointer(name)), 0, 0, 0, ownCall); errno != 0 {
		return errno
	}
	return nil
}
