package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// memoryWatch finds the most that a process and its descendants hold together, on Linux.
type memoryWatch struct {
	mu   sync.Mutex
	pid  int
	peak float64 // in megabytes
}

// follow samples a process until stop is called.
func (w *memoryWatch) follow(pid int) (stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pid = pid
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(2 * time.Millisecond):
				w.sample()
			}
		}
	}()
	return func() { close(stopped) }
}

// sample returns the peak so far.
func (w *memoryWatch) sample() float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peak = max(w.peak, treeMegabytes(w.pid))
	return w.peak
}

// treeMegabytes adds up the peak resident sizes of a process and its living descendants.
func treeMegabytes(pid int) (size float64) {
	if !isUnstartedFork(pid) {
		size = processMegabytes(pid, "VmHWM")
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			size += treeMegabytes(id)
		}
	}
	return size
}

// isUnstartedFork tells whether a process has yet to start a program. Until then it reports its
// parent's memory, which must not count twice.
func isUnstartedFork(pid int) bool {
	const flagsField, forkNoExec = 6, 0x40 // see proc_pid_stat(5) and PF_FORKNOEXEC
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if len(fields) <= flagsField {
		return false // it has ended
	}
	flags, _ := strconv.Atoi(fields[flagsField])
	return flags&forkNoExec != 0
}
