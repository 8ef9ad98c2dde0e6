package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// This program starts itself again under these names, for what must be done inside namespaces.
const (
	confineHelper  = "aiserve-sandbox"         // confines itself, and runs the shell
	partialHelper  = "aiserve-partial-sandbox" // does the same with no namespace
	loopbackHelper = "aiserve-loopback"        // makes a Loopback
	runHelper      = "aiserve-joined-run"      // starts a sandbox inside a Loopback
	forwardHelper  = "aiserve-joined-forward"  // passes connections into a Loopback

	// bubblewrap can only name a program by its path, so this program is mounted there.
	superviseHelper = "/run/aiserve/supervise" // runs the shell inside bubblewrap, if a file is unsaved
)

// notRun is a helper's exit status if it has failed, or if aiserve has gone.
const notRun = 125

var initialized bool

// Init must be the first call of a program that runs commands. In a helper it does not return.
func Init() {
	initialized = true
	var help func(args []string) (status int, err error)
	switch os.Args[0] {
	case confineHelper:
		help = confineAndRun
	case partialHelper:
		help = restrictAndRun
	case loopbackHelper:
		help = holdLoopback
	case runHelper:
		help = runJoined
	case forwardHelper:
		help = forwardJoined
	case superviseHelper:
		help = superviseInBubblewrap
	default:
		return
	}
	runtime.LockOSThread() // capabilities belong to a thread
	status, err := help(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "the sandbox could not be set up:", err)
	}
	os.Exit(status)
}

// helper returns the process of a helper. Its standard input is a pipe that closes when aiserve
// ends, even if that is killed.
func helper(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	if !initialized {
		return nil, fmt.Errorf("this program cannot start %s", name)
	}
	process := exec.CommandContext(ctx, "/proc/self/exe", args...)
	process.Args[0] = name
	_, err := process.StdinPipe()
	return process, err
}

// readOrders reads what aiserve has written for a helper.
func readOrders(file string, orders any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, orders)
}

// exitWithAiserve ends a helper when its standard input closes.
func exitWithAiserve() {
	_, _ = os.Stdin.Read(make([]byte, 1))
	os.Exit(notRun)
}

// inUserNamespace has a process start as the same user in new namespaces, with capabilities there.
func inUserNamespace(others uintptr, capabilities ...uintptr) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | others,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: capabilities,
	}
}

// statusOf returns the exit status that a shell would report.
func statusOf(ending syscall.WaitStatus) int {
	if ending.Signaled() {
		return 128 + int(ending.Signal())
	}
	return ending.ExitStatus()
}
