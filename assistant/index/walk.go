package index

import (
	"bytes"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"aiserve/assistant/workspace"
)

// Walk yields the user's own files under a folder, a level at a time. exhausted is asked before each folder.
func Walk(view *workspace.View, top string, exhausted func() bool) iter.Seq[[]workspace.Entry] {
	return func(yield func([]workspace.Entry) bool) {
		for level := []string{top}; len(level) > 0; {
			listed := make([][]workspace.Entry, len(level))
			InParallel(len(level), func(i int, _ *bytes.Buffer) {
				if !exhausted() {
					listed[i] = entriesOf(view, level[i])
				}
			})
			level = nil
			var files []workspace.Entry
			for _, entry := range slices.Concat(listed...) {
				if entry.IsDir() {
					level = append(level, entry.Path)
				} else {
					files = append(files, entry)
				}
			}
			if !yield(files) {
				return
			}
		}
	}
}

// entriesOf lists a folder without what tools have put there.
func entriesOf(view *workspace.View, dir string) []workspace.Entry {
	entries, _ := view.List(dir) // an unreadable folder is an empty one
	if dir != "." && slices.ContainsFunc(entries, func(e workspace.Entry) bool { return e.Name() == "pyvenv.cfg" || e.Name() == "CACHEDIR.TAG" }) {
		return nil
	}
	return slices.DeleteFunc(entries, func(entry workspace.Entry) bool {
		name := entry.Name()
		return entry.IsDir() && (name == "node_modules" || name == "__pycache__" || name[0] == '.' && name != ".github" && name != ".ci")
	})
}

// InParallel calls work for each number below n, with a buffer that is the worker's own.
func InParallel(n int, work func(i int, buffer *bytes.Buffer)) {
	const maxWorkers, itemsPerWorker = 8, 16
	var next atomic.Int64
	worker := func() {
		var buffer bytes.Buffer
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i), &buffer)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, n/itemsPerWorker) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}
