package edit

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"aiserve/assistant/workspace"
)

// Conflict says that the user has changed lines that an edit changes too.
type Conflict struct {
	Path string
	Line int // from 1, in the text that the edit was made from
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("%s has changed at line %d meanwhile", c.Path, c.Line)
}

// Onto moves the change to the file's present text. Every line that differs from Before is kept.
func (c Change) Onto(now string) (Change, error) {
	if now == c.Before {
		return c, nil
	}
	if now == c.After && !c.Deletes {
		c.Before = now
		return c, nil
	}
	if c.Deletes {
		return c, &Conflict{c.Path, strings.Count(now[:SharedStart(now, c.Before)], "\n") + 1}
	}
	if plain := workspace.Decode(c.Before); workspace.Decode(now) == plain {
		// Only the line endings differ, as when an editor has opened the file since.
		if restyled, err := Restyle(now, plain); err == nil {
			c.Before = restyled
			c.After, err = Restyle(now, workspace.Decode(c.After))
			return c, err
		}
	}
	base, current := linesOf(c.Before), linesOf(now)
	ours := hunksOf(base, linesOf(c.After))
	all := settled(base, hunksOf(base, current))
	theirs := all
	for _, mine := range ours {
		for len(theirs) > 0 && theirs[0].end < mine.start {
			theirs = theirs[1:]
		}
		near := theirs[:sort.Search(len(theirs), func(i int) bool { return theirs[i].start > mine.end })]
		i := slices.IndexFunc(near, mine.collides)
		if i < 0 {
			all = append(all, mine)
		} else if other := near[i]; other.start != mine.start || other.end != mine.end || !slices.Equal(other.lines, mine.lines) || len(mine.lines) == 0 {
			// A deletion that both made may be one half of a line that the user changed.
			return c, &Conflict{c.Path, max(other.start, mine.start) + 1}
		}
	}
	slices.SortStableFunc(all, func(a, b hunk) int { return a.start + a.end - b.start - b.end })
	merged := patched(base, all)
	if i := slices.IndexFunc(merged, func(line string) bool { return !strings.HasSuffix(line, "\n") }); i >= 0 && i < len(merged)-1 {
		return c, &Conflict{c.Path, len(base)} // both have changed the end, and two lines would run together
	}
	c.Before, c.After = now, strings.Join(merged, "")
	return c, nil
}

// settled joins hunks where it is uncertain which lines the user changed: one of them shifts the
// lines between the two, and those could as well be the ones that were replaced.
func settled(base []string, hunks []hunk) (sure []hunk) {
	shifts := func(h hunk) bool { return len(h.lines) != h.end-h.start }
	for _, h := range hunks {
		h.lines = slices.Clip(h.lines) // so that joining copies them once, and then appends in place
		for i := len(sure) - 1; i >= 0 && h.start-sure[i].end <= 2*partGap; i-- {
			first := sure[i]
			replaced := func(line string) bool {
				return slices.Contains(base[h.start:h.end], line) || slices.Contains(base[first.start:first.end], line)
			}
			if (shifts(first) || shifts(h)) && slices.ContainsFunc(base[first.end:h.start], replaced) {
				for _, next := range append(sure[i+1:], h) {
					first.lines = append(append(first.lines, base[first.end:next.start]...), next.lines...)
					first.end = next.end
				}
				h, sure = first, sure[:i]
			}
		}
		sure = append(sure, h)
	}
	return sure
}

func (h hunk) collides(other hunk) bool {
	if h.start == h.end && other.start == other.end {
		return h.start == other.start
	}
	return h.start < other.end && other.start < h.end
}

// Splice replaces the bytes from Start up to End.
type Splice struct {
	Start, End int
	Text       string
}

// Apply makes splices that are in order and do not overlap.
func Apply(text string, splices []Splice) string {
	var out strings.Builder
	done := 0
	for _, splice := range splices {
		out.WriteString(text[done:splice.Start])
		out.WriteString(splice.Text)
		done = splice.End
	}
	return out.String() + text[done:]
}

// Splices returns the smallest replacements that turn before into after, in order. None of
// them divides a character or a CRLF.
func Splices(before, after string) (splices []Splice) {
	lines, offset, done := linesOf(before), 0, 0
	for _, h := range hunksOf(lines, linesOf(after)) {
		offset += len(strings.Join(lines[done:h.start], ""))
		old := lines[h.start:h.end]
		if len(old) != len(h.lines) {
			old, h.lines = []string{strings.Join(old, "")}, []string{strings.Join(h.lines, "")}
		}
		for i, line := range old {
			if line != h.lines[i] {
				splices = append(splices, narrowed(offset, line, h.lines[i]))
			}
			offset += len(line)
		}
		done = h.end
	}
	return splices
}

func narrowed(offset int, old, text string) Splice {
	start := SharedStart(old, text)
	for !boundary(old, start) || !boundary(text, start) {
		start--
	}
	kept := SharedEnd(old[start:], text[start:])
	for !boundary(old, len(old)-kept) || !boundary(text, len(text)-kept) {
		kept--
	}
	return Splice{offset + start, offset + len(old) - kept, text[start : len(text)-kept]}
}

// SharedStart is how many bytes two texts have in common at their starts.
func SharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// SharedEnd is how many bytes two texts have in common at their ends.
func SharedEnd(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}

func boundary(text string, at int) bool {
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && text[at-1:at+1] != "\r\n"
}

// Follow returns where an offset in before has moved to in after.
func Follow(before, after string, offset int) int {
	if before == after {
		return offset
	}
	moved := offset
	for _, splice := range Splices(before, after) {
		if splice.End <= offset {
			moved += len(splice.Text) - (splice.End - splice.Start)
		} else if splice.Start < offset {
			moved -= offset - splice.Start
		}
	}
	return moved
}
