package edit

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// hunk replaces the lines from start up to end.
type hunk struct {
	start, end int
	lines      []string
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// patched applies hunks that are in order and do not overlap.
func patched(lines []string, hunks []hunk) (result []string) {
	done := 0
	for _, h := range hunks {
		result, done = append(append(result, lines[done:h.start]...), h.lines...), h.end
	}
	return append(result, lines[done:]...)
}

// exactDiffSize is about how many differing lines lcs follows. Past that, it gives all that is left as one difference.
const exactDiffSize = 100

// hunksOf compares lines. A large change is first divided at its anchors, as in a patience diff.
func hunksOf(before, after []string) (hunks []hunk) {
	diffs, total := lcs.DiffLines(before, after), 0
	for _, d := range diffs {
		total += diffSize(d)
	}
	if total < exactDiffSize {
		return joinNeighbours(before, after, diffs)
	}
	var from anchor
	for _, to := range append(anchors(before, after), anchor{len(before), len(after)}) {
		if old, lines := before[from.before:to.before], after[from.after:to.after]; !slices.Equal(old, lines) {
			for _, h := range joinNeighbours(old, lines, lcs.DiffLines(old, lines)) {
				hunks = append(hunks, hunk{from.before + h.start, from.before + h.end, h.lines})
			}
		}
		from = anchor{to.before + 1, to.after + 1}
	}
	return hunks
}

func diffSize(d lcs.Diff) int { return d.End - d.Start + d.ReplEnd - d.ReplStart }

// anchor is the two places of a line that occurs once in each text.
type anchor struct{ before, after int }

// anchors returns the longest series of anchors that is in order in both texts.
func anchors(before, after []string) []anchor {
	inBefore, inAfter := uniqueLines(before), uniqueLines(after)
	var all []anchor
	var previous, ends []int // ends[n] is the anchor that best ends a series of n+1
	for i, line := range before {
		j, found := inAfter[line]
		if !found || j < 0 || inBefore[line] < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return all[ends[n]].after > j })
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = len(all)
		all, previous = append(all, anchor{i, j}), append(previous, ends[max(n-1, 0)])
	}
	series := make([]anchor, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		series[n], ends[max(n-1, 0)] = all[ends[n]], previous[ends[n]]
	}
	return series
}

// uniqueLines gives the index of each line, or -1 for one that repeats.
func uniqueLines(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, seen := places[line]; seen {
			i = -1
		}
		places[line] = i
	}
	return places
}

// joinNeighbours makes hunks of diffs. Among lines that repeat, a diff may give one changed line
// as a deletion here and an insertion there, which a merge would then tear apart. So neighbours
// are joined wherever one hunk says the same in no more lines.
func joinNeighbours(before, after []string, apart []lcs.Diff) (hunks []hunk) {
	var diffs []lcs.Diff
	for _, d := range apart {
		for len(diffs) > 0 {
			last := diffs[len(diffs)-1]
			joined := lcs.Diff{Start: last.Start, End: d.End, ReplStart: last.ReplStart, ReplEnd: d.ReplEnd}
			for joined.Start < joined.End && joined.ReplStart < joined.ReplEnd && before[joined.Start] == after[joined.ReplStart] {
				joined.Start, joined.ReplStart = joined.Start+1, joined.ReplStart+1
			}
			for joined.Start < joined.End && joined.ReplStart < joined.ReplEnd && before[joined.End-1] == after[joined.ReplEnd-1] {
				joined.End, joined.ReplEnd = joined.End-1, joined.ReplEnd-1
			}
			if diffSize(joined) > diffSize(last)+diffSize(d) {
				break
			}
			d, diffs = joined, diffs[:len(diffs)-1]
		}
		diffs = append(diffs, d)
	}
	for _, d := range diffs {
		hunks = append(hunks, hunk{d.Start, d.End, after[d.ReplStart:d.ReplEnd]})
	}
	return hunks
}
