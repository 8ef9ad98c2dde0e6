package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// helperName is the name under which this program starts again, inside new namespaces, to
// confine itself and become the shell.
const helperName = "aiserve-sandbox"

type orders struct {
	Mounts  []mount
	Root    string
	Network bool
	Args    []string
}

// landlocked needs nothing installed. Landlock alone can only allow, so it cannot keep a
// command from a file inside the workspace: mounts in a namespace do that.
var landlocked = backend{name: "Landlock", overlays: true, command: func(ctx context.Context, j *job) (*exec.Cmd, error) {
	mounts, err := mountsFor(ctx, j)
	if err != nil || !initialized {
		return nil, errors.Join(err, errors.ErrUnsupported)
	}
	encoded, _ := json.Marshal(orders{mounts, j.Policy.Root, j.Network, shellArgs(j.Line)}) // plain data cannot fail
	file := filepath.Join(j.temp, "orders")
	process := exec.CommandContext(ctx, "/proc/self/exe", file)
	process.Args[0] = helperName
	process.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP},
	}
	if !j.Network {
		process.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	// The helper reads this pipe, and so ends when aiserve does, even if that is killed.
	if _, err := process.StdinPipe(); err != nil {
		return nil, err
	}
	return process, os.WriteFile(file, encoded, 0o600)
}}

var initialized bool

// Init must be the first call of a program that runs commands. In the helper it does not return.
func Init() {
	if initialized = true; os.Args[0] != helperName {
		return
	}
	runtime.LockOSThread() // capabilities belong to a thread
	status, err := confineAndRun(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "the sandbox could not be set up:", err)
	}
	os.Exit(status)
}

// confineAndRun stays as the first process of the namespace, whose end kills all the others.
func confineAndRun(file string) (status int, err error) {
	const notRun = 125
	var o orders
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	for _, step := range []func(orders) error{arrange, raiseLoopback, restrict, dropPrivileges} {
		if err == nil {
			err = step(o)
		}
	}
	if err != nil {
		return notRun, err
	}
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1))
		os.Exit(notRun)
	}()
	process := exec.Command(o.Args[0], o.Args[1:]...)
	process.Dir, process.Stdout, process.Stderr = o.Root, os.Stdout, os.Stderr
	if err := process.Start(); err != nil {
		return notRun, err
	}
	for { // reaps orphans too
		var ending syscall.WaitStatus
		if pid, err := syscall.Wait4(-1, &ending, 0, nil); pid == process.Process.Pid && ending.Signaled() {
			return 128 + int(ending.Signal()), nil
		} else if pid == process.Process.Pid {
			return ending.ExitStatus(), nil
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return notRun, err
		}
	}
}

// arrange makes everything read-only, and lays the mounts over it.
func arrange(o orders) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	readOnly := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	// Sources are taken first, since a mount may cover the next one's.
	trees := make([]int, len(o.Mounts))
	for i, m := range o.Mounts {
		if m.From == "" {
			continue
		}
		var err error
		trees[i], err = unix.OpenTree(unix.AT_FDCWD, m.From, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if m.Optional && errors.Is(err, unix.ENOENT) {
			continue
		}
		if err == nil && !m.Writable {
			err = unix.MountSetattr(trees[i], "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, readOnly)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", m.To, err)
		}
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, readOnly); err != nil {
		return err
	}
	for i, m := range o.Mounts {
		err := attach(m, trees[i])
		if err != nil && !m.Optional {
			return fmt.Errorf("%s: %w", m.To, err)
		}
	}
	// Covers become read-only last, since the mount points inside them had to be made.
	for _, m := range o.Mounts {
		if !m.isCover() {
			continue
		}
		if err := unix.MountSetattr(unix.AT_FDCWD, m.To, 0, readOnly); err != nil {
			return fmt.Errorf("%s: %w", m.To, err)
		}
	}
	// With terminals of its own, a command can use openpty and cannot reach the user's.
	if isFolder("/dev/pts") {
		if err := unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620"); err != nil {
			return err
		}
	}
	return unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC|unix.MS_RDONLY, "")
}

func attach(m mount, tree int) (err error) {
	if m.Link != "" {
		return os.Symlink(m.Link, m.To)
	}
	if tree < 0 { // its source has gone
		return nil
	}
	var source unix.Stat_t
	if _, missing := os.Lstat(m.To); missing != nil { // it lies in a folder that was covered
		if m.From == "" || unix.Fstat(tree, &source) == nil && source.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = os.MkdirAll(m.To, 0o755)
		} else if err = os.MkdirAll(filepath.Dir(m.To), 0o755); err == nil {
			err = os.WriteFile(m.To, nil, 0o600)
		}
	}
	if err != nil {
		return err
	} else if m.From == "" {
		return unix.Mount("tmpfs", m.To, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	}
	return errors.Join(unix.MoveMount(tree, "", unix.AT_FDCWD, m.To, unix.MOVE_MOUNT_F_EMPTY_PATH), unix.Close(tree))
}

// raiseLoopback lets tests serve themselves, on a loopback that is theirs alone.
func raiseLoopback(o orders) error {
	if o.Network {
		return nil
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, _ := unix.NewIfreq("lo") // fails only for a long name
	request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
}

// restrict closes what mounts leave open: devices, and changing the mounts themselves.
func restrict(o orders) error {
	tops, err := filepath.Glob("/*")
	if err != nil {
		return err
	}
	rules := []landlock.Rule{
		landlock.RWFiles("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/tty", "/dev/pts").IgnoreIfMissing(),
	}
	for _, top := range tops {
		if isFolder(top) && top != "/dev" {
			rules = append(rules, landlock.RODirs(top))
		}
	}
	for _, m := range o.Mounts {
		if !m.Writable {
			continue
		}
		if isFolder(m.To) {
			rules = append(rules, landlock.RWDirs(m.To).WithRefer())
		} else {
			rules = append(rules, landlock.RWFiles(m.To))
		}
	}
	return landlock.V2.RestrictPaths(rules...)
}

// dropPrivileges leaves the command no capability, even if its user is root.
func dropPrivileges(orders) error {
	for capability := uintptr(0); unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) == nil; capability++ {
		continue
	}
	return errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // the helper's other threads keep theirs, so it must not be traced
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]),
	)
}
