package tool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"aiserve/assistant/code/index"
	"aiserve/assistant/support/textutil"
)

// searchResult is what a search found, and what it did not look at.
type searchResult struct {
	mu       sync.Mutex
	hits     map[string][]string // by file
	counts   map[string]int      // of each file's hits, shown or not
	lines    int                 // in hits
	deadline time.Time
	skipped  index.Skipped
	stopped  bool
}

// add keeps a file's hits while there is room, and counts them in any case.
func (r *searchResult) add(name string, hits []string, count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[name] = count
	if r.lines >= maxHits {
		return
	}
	r.hits[name], r.lines = hits, r.lines+len(hits)
	if soon := time.Now().Add(maxCountTime); r.lines >= maxHits && soon.Before(r.deadline) {
		r.deadline = soon
	}
}

func (r *searchResult) isOutOfTime() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Now().After(r.deadline)
}

// total says how many hits there are and where, if some may not be shown. Otherwise it is "".
func (r *searchResult) total() string {
	const maxBusiest = 5
	sum := 0
	for _, count := range r.counts {
		sum += count
	}
	if sum <= maxHitsPerFile && !r.stopped {
		return ""
	}
	total := textutil.Count(sum, "hit") + " in " + textutil.Count(len(r.counts), "file")
	if r.stopped {
		total = "The search ran out of time, with " + total + " so far"
	}
	if len(r.counts) < 2 && !r.stopped {
		return total + ". To get any that are not shown, narrow the query or read the file."
	}
	names := slices.SortedFunc(maps.Keys(r.counts), func(a, b string) int { return cmp.Or(r.counts[b]-r.counts[a], strings.Compare(a, b)) })
	for i, name := range names[:min(len(names), maxBusiest)] {
		separator := ", "
		if i == 0 {
			separator = ", the most in "
		}
		total += fmt.Sprintf("%s%s (%d)", separator, name, r.counts[name])
	}
	return total + `. To get any that are not shown, give "path" or "pattern".`
}

func (r *searchResult) files() []string { return slices.Sorted(maps.Keys(r.hits)) }

func (r *searchResult) notes() (notes []string) {
	if total := r.total(); total != "" {
		notes = append(notes, total)
	}
	if note := r.skipped.Note("Not searched"); note != "" {
		notes = append(notes, note)
	}
	return notes
}
