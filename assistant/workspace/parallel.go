package workspace

import (
	"bytes"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Descend visits a tree of folders on every core, and yields what was found a level at a time.
func Descend[F, T any](top F, visit func(folder F) (found []T, below []F)) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for level := []F{top}; len(level) > 0; {
			found, below := make([][]T, len(level)), make([][]F, len(level))
			InParallel(len(level), func(i int, _ *bytes.Buffer) { found[i], below[i] = visit(level[i]) })
			if level = slices.Concat(below...); !yield(slices.Concat(found...)) {
				return
			}
		}
	}
}

// InParallel calls work for each number below n, with a buffer that is the worker's own.
func InParallel(n int, work func(i int, buffer *bytes.Buffer)) {
	const itemsPerWorker = 16
	onWorkers(n/itemsPerWorker, n, work)
}

// SlowInParallel is InParallel for work so slow that even two items are worth two cores.
func SlowInParallel(n int, work func(i int)) {
	onWorkers(n, n, func(i int, _ *bytes.Buffer) { work(i) })
}

func onWorkers(wanted, n int, work func(i int, buffer *bytes.Buffer)) {
	const maxWorkers = 8
	var next atomic.Int64
	worker := func() {
		var buffer bytes.Buffer
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i), &buffer)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, wanted) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}
