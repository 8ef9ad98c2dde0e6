package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// withNearest adds to cause the run of lines that shares the most words with old, line for line.
// It adds nothing if no run shares half of them. The lines are quoted as they are, so the error must be masked.
func withNearest(cause error, text, old string) error {
	const maxCompared, maxShownBytes = 12, 1500
	wordsOf := func(line string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	}
	lines, wanted := linesOf(text), linesOf(strings.Trim(old, "\n"))
	wanted = wanted[:min(len(wanted), maxCompared)]
	offsets, total := map[string][]int{}, 0 // the lines of old in which each word stands
	for i, line := range wanted {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(wordsOf(line)))) {
			offsets[word], total = append(offsets[word], i), total+1
		}
	}
	scores := make([]int, len(lines)) // by the line on which a run starts
	for i, line := range lines {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(wordsOf(line)))) {
			for _, offset := range offsets[word] {
				if i >= offset {
					scores[i-offset]++
				}
			}
		}
	}
	if total == 0 || len(lines) == 0 || slices.Max(scores)*2 < total {
		return cause
	}
	first := slices.Index(scores, slices.Max(scores))
	last := min(first+len(wanted), len(lines))
	shown := strings.Join(lines[first:last], "")
	if len(shown) > maxShownBytes {
		shown = ""
	}
	return fmt.Errorf("%w. The nearest match is at lines %d-%d:\n%s", cause, first+1, last, shown)
}
