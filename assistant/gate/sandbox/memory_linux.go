package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"time"
)

// watchMemory calls exceeded if a process below pid uses more than limit bytes. It measures,
// because a resource limit also counts reserved addresses, of which sanitizers take terabytes.
func watchMemory(ctx context.Context, pid int, limit int64, exceeded func()) {
	for range polls(ctx, 250*time.Millisecond, 50) {
		if slices.ContainsFunc(descendants(pid), func(each int) bool { return privateMemory(each) > limit }) {
			exceeded()
			return
		}
	}
}

// polls yields at an interval until ctx ends. The interval grows to the command's age divided by
// agePerInterval, so that a server which runs for hours costs little.
func polls(ctx context.Context, interval time.Duration, agePerInterval int) iter.Seq[struct{}] {
	const longest = 2 * time.Second
	return func(yield func(struct{}) bool) {
		for start := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(max(interval, time.Since(start)/time.Duration(agePerInterval)), longest)):
			}
			if !yield(struct{}{}) {
				return
			}
		}
	}
}

// descendants lists pid and all the processes below it.
func descendants(pid int) []int {
	children, all := childrenByParent(), []int{pid}
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i]]...)
		delete(children, all[i]) // An ID that was reused meanwhile could make a cycle.
	}
	return all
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
