package workspace

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Encoding is the unit in which an editor counts columns. All position arithmetic is here.
type Encoding string

// The encodings of the Language Server Protocol.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

// Position is a line and a column, both from 0. Any value is accepted, and clamped on use.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is the text between two positions.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is a range in a document.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}

// Offset returns the byte offset of p in text. A position past the end of its line or of
// the text means that end, and one inside a character means the character's start.
func (e Encoding) Offset(text string, p Position) int {
	if p.Line < 0 {
		return 0
	}
	start := 0
	for range p.Line {
		end, next := lineEnd(text, start)
		if end == next {
			return len(text)
		}
		start = next
	}
	end, _ := lineEnd(text, start)
	for column := 0; start < end; {
		r, size := utf8.DecodeRuneInString(text[start:end])
		if column += e.width(r, size); column > p.Character {
			break
		}
		start += size
	}
	return start
}

// Offsets returns the byte offsets of r in text, in order.
func (e Encoding) Offsets(text string, r Range) (start, end int) {
	start, end = e.Offset(text, r.Start), e.Offset(text, r.End)
	return min(start, end), max(start, end)
}

// Position returns the position of a byte offset in text.
func (e Encoding) Position(text string, offset int) (p Position) {
	start := 0
	for {
		end, next := lineEnd(text, start)
		if offset < next || end == next {
			offset = min(offset, end)
			break
		}
		start = next
		p.Line++
	}
	for start < offset {
		r, size := utf8.DecodeRuneInString(text[start:])
		p.Character += e.width(r, size)
		start += size
	}
	return p
}

// Range returns the range between two byte offsets in text.
func (e Encoding) Range(text string, start, end int) Range {
	return Range{e.Position(text, start), e.Position(text, end)}
}

func (e Encoding) width(r rune, size int) int {
	switch {
	case e == UTF8:
		return size
	case e != UTF32 && r > 0xFFFF:
		return 2
	}
	return 1
}

// lineEnd finds where the line at start ends and the next begins. They are equal on the last line.
func lineEnd(text string, start int) (end, next int) {
	end, next = len(text), len(text)
	if i := strings.IndexByte(text[start:], '\n'); i >= 0 {
		end, next = start+i, start+i+1
	}
	if i := strings.IndexByte(text[start:end], '\r'); i >= 0 {
		if start+i+1 < end {
			next = start + i + 1
		}
		end = start + i
	}
	return end, next
}

// WholeFile selects all of a file, however long it grows.
func WholeFile(uri string) *Location {
	return &Location{URI: uri, Range: Range{End: Position{Line: math.MaxInt32}}}
}
