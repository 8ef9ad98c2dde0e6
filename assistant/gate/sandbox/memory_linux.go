package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"time"
)

// watchMemory calls exceeded if a process below pid uses more than limit bytes. It measures,
// because a resource limit also counts reserved addresses, of which sanitizers take terabytes.
func watchMemory(ctx context.Context, pid int, limit int64, exceeded func()) {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		children := childrenByParent()
		for queue := []int{pid}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
			if privateMemory(queue[0]) > limit {
				exceeded()
				return
			}
		}
	}
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // without it there is nothing to measure
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the program's name, which is in parentheses.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		var state string
		var parent int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// privateMemory is a process's resident bytes without its mapped files, or 0 if it has ended.
func privateMemory(pid int) int64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident, shared int64
	_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}
