package sandbox

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"aiserve/assistant/workspace"
)

// mountStandIns lays an empty file or folder over each hidden one. Each of the workspace's has a
// stand-in of its own, so that the result can say which of them the command opened.
func mountStandIns(_ context.Context, j *invocation, table mountTable) error {
	// A socket can be reached even on a read-only mount, and behind it may be Docker or an editor.
	sockets := boundSockets()
	watched := map[string]string{} // from a stand-in to the name that it hides
	for i, path := range slices.Concat(j.Policy.Hidden, sockets) {
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&os.ModeSymlink != 0 || !table.visible(path) {
			continue
		}
		standIn := filepath.Join(j.temp, "empty"+strconv.Itoa(i))
		if info.IsDir() {
			err = os.Mkdir(standIn, 0o500)
		} else {
			err = os.WriteFile(standIn, nil, 0o400)
		}
		if err != nil {
			return err
		}
		hide(table, standIn, path)
		if name, inside := workspace.Relative(j.Policy.Root, path); inside && info.Mode()&os.ModeSocket == 0 {
			watched[standIn] = name
		}
	}
	if len(watched) > 0 {
		opened := watchOpens(j, watched)
		j.reporters = append(j.reporters, func(result *Result) { reportStandIns(j, opened(), result) })
	}
	return nil
}

// hide mounts a stand-in, and drops the mounts below it, which would have no mount point.
func hide(table mountTable, standIn, path string) {
	if isFolder(standIn) {
		for target := range table {
			if within(path, target) {
				delete(table, target)
			}
		}
	}
	table.add(mount{From: standIn, To: path})
}

// watchOpens returns a function that lists the names whose stand-ins have been opened. A stand-in
// that cannot be watched counts as opened.
func watchOpens(j *invocation, names map[string]string) func() []string {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err == nil {
		// Closing waits some milliseconds for the kernel, which the result need not do.
		j.cleanups = append(j.cleanups, func() { go func() { _ = unix.Close(fd) }() })
	}
	var opened []string
	watches := map[uint32]string{}
	for standIn, name := range names {
		if watch, err := unix.InotifyAddWatch(fd, standIn, unix.IN_OPEN|unix.IN_ONESHOT); err == nil {
			watches[uint32(watch)] = name
		} else {
			opened = append(opened, name)
		}
	}
	return func() []string {
		// A watch fires once and then reports its own end. Neither event carries a name.
		events := make([]byte, 2*len(watches)*unix.SizeofInotifyEvent+unix.PathMax)
		size, _ := unix.Read(fd, events) // fails when there are none
		for events = events[:max(size, 0)]; len(events) > 0; {
			var event unix.InotifyEvent
			header, _ := binary.Decode(events, binary.NativeEndian, &event) // the kernel gives whole events
			if event.Mask&unix.IN_OPEN != 0 {
				opened = append(opened, watches[uint32(event.Wd)])
			}
			events = events[header+int(event.Len):]
		}
		slices.Sort(opened)
		return opened
	}
}

// reportStandIns keeps what was made from a stand-in from passing for a real copy.
func reportStandIns(j *invocation, opened []string, result *Result) {
	if len(opened) == 0 {
		return
	}
	result.Notes = append(result.Notes, fmt.Sprintf(
		"The command saw %s as empty, because the sandbox withholds the contents. Any copy, archive or output that it made lacks them.", listOf(opened)))
	if j.Background {
		return // In all that time, the user may have made an empty file.
	}
	if removed := removeEmptyCopies(j.Policy, j.start.UnixNano()); len(removed) > 0 {
		result.Failed = true
		result.Ending += ", but a withheld file cannot be copied"
		result.Notes = append(result.Notes, fmt.Sprintf("%s came out empty and was removed. Make such a copy outside the sandbox.", listOf(removed)))
	}
}

// removeEmptyCopies deletes the new, empty files that have withheld names, such as .env.backup.
// They would be hidden from now on, so no later command could tell that they are empty.
func removeEmptyCopies(before Policy, start int64) (removed []string) {
	var after Policy
	if before.view == nil || after.protect(before.view) != nil {
		return nil
	}
	known := map[string]bool{}
	for _, path := range before.Hidden {
		known[path] = true
	}
	for _, path := range after.Hidden {
		name, inside := workspace.Relative(before.Root, path)
		// A new link with a withheld name leads here to its target, which is no copy.
		if known[path] || !inside || !before.view.Confidential(name, false) {
			continue
		}
		info, err := os.Lstat(path)
		// A file that is older than the command was only moved, with its folder.
		if err == nil && info.Mode().IsRegular() && info.Size() == 0 && changeTime(info) >= start && os.Remove(path) == nil {
			removed = append(removed, name)
		}
	}
	return removed
}

func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(line, " /"); named {
			if resolved, err := filepath.EvalSymlinks("/" + strings.TrimSuffix(path, "\n")); err == nil && !slices.Contains(paths, resolved) {
				paths = append(paths, resolved)
			}
		}
	}
	return paths
}
