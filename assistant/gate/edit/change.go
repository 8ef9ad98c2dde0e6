// Package edit is the arithmetic of changing text: reading a model's payload, fitting it to its
// place, showing it, and merging it with what the user has typed meanwhile. It
// touches no file.
package edit

import (
	"slices"
	"strings"

	"aiserve/assistant/workspace/notebook"

	"github.com/aymanbagabas/go-udiff"
)

// Change is one file's edit, with the exact bytes that it was made from.
type Change struct {
	Path          string
	Before, After string
	Creates       bool
	Deletes       bool
	NewSecrets    string // the placeholders, apart by spaces, whose real values After has and Before has not
}

// Set is changes that land together or not at all.
type Set []Change

// Paths lists the files that the set changes.
func (s Set) Paths() (paths []string) {
	for _, c := range s {
		paths = append(paths, c.Path)
	}
	return paths
}

// Diff renders the set as a unified diff, after show has made each text fit to be seen.
func (s Set) Diff(show func(string) string) string {
	var diff strings.Builder
	for _, c := range s {
		from, to := "a/"+c.Path, "b/"+c.Path
		if c.Creates {
			from = "/dev/null"
		} else if c.Deletes {
			to = "/dev/null"
		}
		if notebook.HasExtension(c.Path) {
			diff.WriteString(show(c.unifiedByCell(from, to)))
			continue
		}
		diff.WriteString(show(c.unified(from, to)))
	}
	return diff.String()
}

// unified uses our own comparison, so that the diff shows the hunks that the user can choose from.
func (c Change) unified(from, to string) string {
	lines := linesOf(c.Before)
	offsets := make([]int, len(lines)+1)
	for i, line := range lines {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, h := range hunksOf(lines, linesOf(c.After)) {
		edits = append(edits, udiff.Edit{Start: offsets[h.start], End: offsets[h.end], New: strings.Join(h.lines, "")})
	}
	text, _ := udiff.ToUnified(from, to, c.Before, edits, udiff.DefaultContextLines) // The hunks are in order and in range.
	return text
}

// partGap is how many untouched lines separate two parts, as in a diff with three lines of context.
const partGap = 6

// grouped returns the change's hunks, with those together that are at most gap lines apart.
func (c Change) grouped(gap int) (groups [][]hunk) {
	whole := notebook.HasExtension(c.Path) // some of its hunks alone might not be valid JSON
	for _, h := range hunksOf(linesOf(c.Before), linesOf(c.After)) {
		if last := len(groups) - 1; last >= 0 && (whole || h.start-groups[last][len(groups[last])-1].end <= gap) {
			groups[last] = append(groups[last], h)
		} else {
			groups = append(groups, []hunk{h})
		}
	}
	return groups
}

// Hunks is how many parts of the change a unified diff shows.
func (c Change) Hunks() int { return max(1, len(c.grouped(partGap))) }

// Only returns the change with just these of its hunks, which are in order.
func (c Change) Only(chosen ...int) Change { return c.only(c.grouped(partGap), chosen) }

func (c Change) only(parts [][]hunk, chosen []int) Change {
	if len(chosen) < len(parts) {
		var kept []hunk
		for _, i := range chosen {
			kept = append(kept, parts[i]...)
		}
		c.After = strings.Join(patched(linesOf(c.Before), kept), "")
	}
	return c
}

// Only returns the set with just these hunks of these files. A number that no hunk has is passed over.
func (s Set) Only(hunks map[string][]int) Set { return s.only(hunks, partGap) }

// OnlyBlocks is Only for the blocks that Extents lists.
func (s Set) OnlyBlocks(blocks map[string][]int) Set { return s.only(blocks, 0) }

func (s Set) only(numbers map[string][]int, gap int) (part Set) {
	for _, c := range s {
		parts := c.grouped(gap)
		chosen := slices.Compact(slices.Sorted(slices.Values(numbers[c.Path])))
		chosen = slices.DeleteFunc(chosen, func(i int) bool { return i < 0 || i >= max(1, len(parts)) })
		if len(chosen) > 0 {
			part = append(part, c.only(parts, chosen))
		}
	}
	return part
}

// Extent is where a hunk lies in each text: its first line, from 0, and its count of lines.
type Extent struct {
	Before [2]int `json:"before"`
	After  [2]int `json:"after"`
}

// Extents places each run of changed lines, which an editor's diff view draws as one block.
func (c Change) Extents() []Extent {
	parts := c.grouped(0)
	extents, shift := make([]Extent, max(1, len(parts))), 0
	for i, part := range parts {
		start, count, grown := part[0].start, part[len(part)-1].end-part[0].start, 0
		for _, h := range part {
			grown += len(h.lines) - (h.end - h.start)
		}
		extents[i], shift = Extent{[2]int{start, count}, [2]int{start + shift, count + grown}}, shift+grown
	}
	return extents
}
