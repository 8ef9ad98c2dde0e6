package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell names the program that runs a command.
func Shell() string { return "cmd.exe" }

func shell(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	if line = strings.TrimSpace(line); strings.Contains(line, "\n") {
		process.Err = errors.New("cmd.exe would run only the first line: join the lines with &&")
	}
	// cmd.exe does not understand the escapes that Go would add. With /S it takes off the outer quotes and no more.
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /D /S /C "` + line + `"`}
	return process
}

// tethered does nothing here, where adopt has that task.
func tethered(process *exec.Cmd) (*exec.Cmd, error) { return process, nil }

// adopt puts a process that has started into a job object. Windows ends all the processes in
// that at release, or when aiserve ends in any way.
func adopt(process *exec.Cmd) (release func(), err error) {
	object, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return func() {}, err
	}
	release = func() { _ = windows.CloseHandle(object) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(object, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return release, err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(process.Process.Pid))
	if err != nil {
		return release, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	return release, windows.AssignProcessToJobObject(object, handle)
}

func inGroup(process *exec.Cmd) (end func()) {
	process.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Process.Pid)).Run()
	}
	return func() {}
}

// ownedByRoot is never called here, where no user is root.
func ownedByRoot(string) bool { return true }
