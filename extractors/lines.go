package extractors

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Lines is a range of whole lines, counted from 0, with both ends included.
type Lines struct{ First, Last int }

// Count is the number of lines.
func (l Lines) Count() int { return l.Last - l.First + 1 }

// Merge sorts ranges and joins those that touch.
func Merge(ranges []Lines) []Lines {
	var merged []Lines
	for _, next := range slices.SortedFunc(slices.Values(ranges), func(a, b Lines) int { return cmp.Compare(a.First, b.First) }) {
		if last := len(merged) - 1; last >= 0 && next.First <= merged[last].Last+1 {
			merged[last].Last = max(merged[last].Last, next.Last)
		} else if next.Count() > 0 {
			merged = append(merged, next)
		}
	}
	return merged
}

func (f *File) starts() []int {
	return f.lines.get(func() []int {
		starts := make([]int, 1, strings.Count(f.Text, "\n")+1)
		for offset := 0; ; {
			i := strings.IndexByte(f.Text[offset:], '\n')
			offset += i + 1
			if i < 0 || offset == len(f.Text) {
				return starts
			}
			starts = append(starts, offset)
		}
	})
}

// LineCount is the number of lines. A final newline does not start one.
func (f *File) LineCount() int { return len(f.starts()) }

// Line is the line that holds offset.
func (f *File) Line(offset int) int { return max(0, sort.SearchInts(f.starts(), offset+1)-1) }

// LinesOf is the lines that span touches.
func (f *File) LinesOf(span Span) Lines {
	return Lines{f.Line(span.Start), f.Line(max(span.Start, span.End-1))}
}

// SpanOf is the text of lines, which are clamped to the file, without the last newline.
func (f *File) SpanOf(lines Lines) Span {
	starts := f.starts()
	first := min(max(lines.First, 0), len(starts)-1)
	if next := max(lines.Last, first) + 1; next > 0 && next < len(starts) {
		return Span{starts[first], starts[next] - 1}
	}
	return Span{starts[first], max(starts[first], len(strings.TrimSuffix(f.Text, "\n")))}
}

// LineText is one line without its newline.
func (f *File) LineText(line int) string { return f.TextOf(f.SpanOf(Lines{line, line})) }

// TextOf is the text of span.
func (f *File) TextOf(span Span) string { return f.Text[span.Start:span.End] }

// Trim drops the white space at both ends of a selection. One that holds nothing else becomes a cursor.
func (f *File) Trim(span Span) Span {
	text := f.TextOf(span)
	inner := strings.TrimSpace(text)
	if inner == "" {
		return Span{span.Start, span.Start}
	}
	start := span.Start + strings.Index(text, inner)
	return Span{start, start + len(inner)}
}
