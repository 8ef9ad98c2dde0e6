package edit

import (
	"index/suffixarray"
	"strings"
)

// scansPerIndex is about how many scans of a text cost as much as indexing it.
const scansPerIndex = 64

// searcher finds strings in one text. It builds an index once that is cheaper than more scans.
type searcher struct {
	text  string
	scans int
	index *suffixarray.Index
}

// find returns the offset of every occurrence, overlapping or not, in no particular order.
func (s *searcher) find(wanted string) (offsets []int) {
	s.scans++
	if s.scans > scansPerIndex {
		if s.index == nil {
			s.index = suffixarray.New([]byte(s.text))
		}
		return s.index.Lookup([]byte(wanted), -1)
	}
	for from := 0; ; {
		i := strings.Index(s.text[from:], wanted)
		if i < 0 {
			return offsets
		}
		offsets, from = append(offsets, from+i), from+i+1
	}
}

// lineSearcher finds whole lines that differ only in white space.
type lineSearcher struct {
	searcher             // of the squeezed lines, each between newlines
	starts   map[int]int // from the newline before a squeezed line to the line's offset in the text
}

func newLineSearcher(text string) *lineSearcher {
	var squeezed strings.Builder
	starts, offset := map[int]int{}, 0
	for line := range strings.Lines(text) {
		starts[squeezed.Len()] = offset
		squeezed.WriteString("\n" + Squeeze(line))
		offset += len(line)
	}
	starts[squeezed.Len()] = offset
	return &lineSearcher{searcher{text: squeezed.String() + "\n"}, starts}
}

// findLines returns the start and end of each run of lines that matches.
func (s *lineSearcher) findLines(lines string) (places [][2]int) {
	wanted := "\n" + strings.Join(SqueezeLines(lines), "\n")
	for _, at := range s.find(wanted + "\n") {
		places = append(places, [2]int{s.starts[at], s.starts[at+len(wanted)]})
	}
	return places
}

// Squeeze makes texts equal that differ only in white space.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// SqueezeLines squeezes each line of text.
func SqueezeLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, Squeeze(line))
	}
	return lines
}
