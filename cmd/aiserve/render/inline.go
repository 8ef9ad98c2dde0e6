package render

import (
	"iter"
	"strings"
)

// longestSpan is how far a closing mark is waited for.
const longestSpan = 400

// spans reads the marks inside one line. It is stricter than CommonMark, since answers are full
// of code outside backticks: __init__, a*b, *.go and *args stay as they are.
type spans struct {
	emit   func(text string, style Style)
	style  Style
	before byte // the last that was read
}

// read emits as much of text as no later text can change, and returns the rest.
func (s *spans) read(text string, complete bool) (rest string) {
	for text != "" {
		n := strings.IndexAny(text, "`*_~[\\")
		if n < 0 {
			n = len(text)
		}
		if n > 0 {
			s.emit(text[:n], s.style)
		} else if window := text[:min(len(text), longestSpan)]; len(text) > longestSpan {
			n = s.marked(window, true)
		} else if complete {
			n = s.marked(window+"\n", true)
		} else if n = s.marked(window, false); n == 0 {
			break
		}
		s.before, text = text[n-1], text[n:]
	}
	return text
}

// marked emits what the mark at the start of text stands for, and returns its length. It
// returns 0 if that depends on text that is still to come.
func (s *spans) marked(text string, settled bool) int {
	mark := text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
	length, waits := 0, true
	switch {
	case len(mark) == len(text):
	case mark == `\` && strings.Contains("`*_~[]|#", text[1:2]):
		s.emit(text[1:2], s.style)
		return 2
	case mark[0] == '`':
		length = s.code(text, mark)
	case mark == "[":
		length, waits = s.link(text)
	default:
		length, waits = s.emphasis(text, mark)
	}
	if length == 0 && (settled || !waits) {
		s.emit(mark, s.style)
		return len(mark)
	}
	return length
}

func (s *spans) code(text, mark string) int {
	for start, end := range runs(text, len(mark)) {
		if end-start == len(mark) {
			s.emit(text[len(mark):start], s.style.with(Cyan))
			return end
		}
	}
	return 0
}

func (s *spans) emphasis(text, mark string) (length int, waits bool) {
	style := map[string]Style{"*": italic, "_": italic, "**": Bold, "***": Bold.with(italic), "~~": struck}[mark]
	if style == Plain || inWord(s.before) || strings.Contains(" \t\n./", text[len(mark):][:1]) {
		return 0, false
	}
	for start, end := range runs(text, len(mark)) {
		inner := text[len(mark):max(len(mark), end-len(mark))]
		if (end-start == len(mark) || end-start == 3) && !strings.Contains(" \t/", text[start-1:start]) && !inWord(text[end]) && strings.Count(inner, "`")%2 == 0 {
			(&spans{emit: s.emit, style: s.style.with(style)}).read(inner, true)
			return end, true
		}
	}
	return 0, true
}

// link shows the address too, since the words alone could hide where it leads.
func (s *spans) link(text string) (length int, waits bool) {
	words, rest, _ := strings.Cut(text[1:], "]")
	if inWord(s.before) || rest != "" && rest[0] != '(' {
		return 0, false
	}
	address, _, closed := strings.Cut(strings.TrimPrefix(rest, "("), ")")
	if !closed || !strings.ContainsAny(address, "./#") || strings.Contains(address, " ") {
		return 0, !closed
	}
	(&spans{emit: s.emit, style: s.style.with(underline)}).read(words, true)
	if words != address {
		s.emit(" ("+address+")", Dim)
	}
	return len(words) + len(address) + len("[]()"), true
}

// runs yields the later runs of the first byte of text, as far as they are known to have ended.
func runs(text string, from int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := from; ; {
			start := end + strings.IndexByte(text[end:], text[0])
			if start < end {
				return
			}
			if end = len(text) - len(strings.TrimLeft(text[start:], text[:1])); end == len(text) || !yield(start, end) {
				return
			}
		}
	}
}

// inWord leaves out other scripts, some of which put no space around emphasis.
func inWord(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}
