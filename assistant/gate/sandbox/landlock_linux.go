package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

type orders struct {
	Mounts     []mount
	Root       string
	OwnNetwork bool
	Args       []string
}

// landlocked needs nothing installed. Landlock alone can only allow, so it cannot keep a
// command from a file inside the workspace: mounts in a namespace do that.
var landlocked = backend{name: "Landlock", overlays: true, holder: landlockHolder, command: func(ctx context.Context, j *invocation) (*exec.Cmd, error) {
	mounts, err := mountsFor(ctx, j)
	if err != nil {
		return nil, err
	}
	ownNetwork := !j.Network && j.Loopback == nil
	encoded, _ := json.Marshal(orders{Mounts: mounts, Root: j.Policy.Root, OwnNetwork: ownNetwork, Args: shellArgs(j.Line)}) // plain data cannot fail
	file := filepath.Join(j.temp, "orders")
	if err := os.WriteFile(file, encoded, 0o600); err != nil {
		return nil, err
	}
	if j.Loopback != nil {
		return j.Loopback.helper(ctx, runHelper, confineHelper, file)
	}
	return confiner(ctx, file, ownNetwork)
}}

// confiner returns the helper that carries out a file of orders, inside new namespaces.
func confiner(ctx context.Context, file string, ownNetwork bool) (*exec.Cmd, error) {
	process, err := helper(ctx, confineHelper, file)
	if err != nil {
		return nil, err
	}
	process.SysProcAttr = inUserNamespace(unix.CLONE_NEWNS|unix.CLONE_NEWPID|unix.CLONE_NEWIPC, unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP)
	if ownNetwork {
		process.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	return process, nil
}

// confineAndRun stays as the first process of the namespace, whose end kills all the others.
func confineAndRun(args []string) (status int, err error) {
	var o orders
	err = readOrders(args[0], &o)
	if err == nil && o.OwnNetwork {
		err = raiseLoopback()
	}
	for _, step := range []func(orders) error{arrange, restrict, dropPrivileges} {
		if err == nil {
			err = step(o)
		}
	}
	if err != nil {
		return notRun, err
	}
	go exitWithAiserve()
	return supervise(o.Args, o.Root, unsavedPaths(o.Mounts))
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

// raiseLoopback lets tests serve themselves, on a loopback that is not the computer's.
func raiseLoopback() error {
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
	rules := []landlock.Rule{deviceRule()}
	for _, top := range tops {
		if isFolder(top) && top != "/dev" {
			rules = append(rules, landlock.RODirs(top))
		}
	}
	for _, m := range o.Mounts {
		if m.Writable {
			rules = append(rules, writeRule(m.To))
		}
	}
	return landlock.V2.RestrictPaths(rules...)
}

func deviceRule() landlock.Rule {
	return landlock.RWFiles("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/tty", "/dev/pts").IgnoreIfMissing()
}

func writeRule(path string) landlock.Rule {
	if isFolder(path) {
		return landlock.RWDirs(path).WithRefer()
	}
	return landlock.RWFiles(path)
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
