package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// newLoopback starts the backend's holder, and keeps that process's namespaces open when it has gone.
func (b backend) newLoopback(ctx context.Context) (*Loopback, error) {
	if b.holder == nil {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	holder, err := b.holder(ctx)
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	holder.Stderr = &complaint
	endGroup := inGroup(holder)
	stdout, err := holder.StdoutPipe()
	if err == nil {
		err = holder.Start()
	}
	if err != nil {
		return nil, err
	}
	l := new(Loopback)
	var pid int
	_, err = fmt.Fscan(stdout, &pid)
	for _, kind := range []string{"user", "net"} {
		if err == nil {
			var file *os.File
			file, err = os.Open(fmt.Sprintf("/proc/%d/ns/%s", pid, kind))
			l.namespaces = append(l.namespaces, file)
		}
	}
	endGroup()
	_ = holder.Wait() // It has been killed.
	if err != nil {
		l.Close()
		return nil, fmt.Errorf("no loopback could be made for the conversation: %w %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return l, nil
}

func landlockHolder(ctx context.Context) (*exec.Cmd, error) {
	process, err := helper(ctx, loopbackHelper)
	if err == nil {
		process.SysProcAttr = inUserNamespace(unix.CLONE_NEWNET, unix.CAP_NET_ADMIN)
	}
	return process, err
}

func bubblewrapHolder(ctx context.Context) (*exec.Cmd, error) {
	process := exec.CommandContext(ctx, "bwrap", "--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "/bin/sh", "-c", "echo $$; read -r line")
	_, err := process.StdinPipe()
	return process, err
}

// holdLoopback is the helper that prints its process ID once the interface is up, and then waits.
func holdLoopback([]string) (status int, err error) {
	if err := raiseLoopback(); err != nil {
		return notRun, err
	}
	fmt.Println(os.Getpid())
	exitWithAiserve()
	return 0, nil
}

// helper returns the process of a helper that starts inside l. See join_linux.go.
func (l *Loopback) helper(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	process, err := helper(ctx, name, args...)
	if err == nil {
		process.ExtraFiles = append(process.ExtraFiles, l.namespaces...)
	}
	return process, err
}

// runJoined is the helper that starts a sandbox. Its arguments are bwrap's or confineHelper's, with that name.
func runJoined(args []string) (status int, err error) {
	process := exec.Command(args[0], args[1:]...)
	if args[0] == confineHelper {
		if process, err = confiner(context.Background(), args[1], false); err != nil {
			return notRun, err
		}
	}
	process.Stdout, process.Stderr = os.Stdout, os.Stderr
	if err := process.Start(); err != nil {
		return notRun, err
	}
	go exitWithAiserve() // Either sandbox ends with this process.
	_ = process.Wait()   // Its state says how it ended.
	return statusOf(process.ProcessState.Sys().(syscall.WaitStatus)), nil
}
