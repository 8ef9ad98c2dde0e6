package redact

import "strings"

const (
	digits = "0123456789"
	blanks = " \t"
	quotes = "\"'`"
)

const (
	// maxKeyBytes bounds the length of a key that has marks in it.
	maxKeyBytes = 8 << 10
	// reach bounds how far a rule looks along a line.
	reach = 256
)

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isAlnum(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
func isWord(c byte) bool  { return wordBytes[c] }

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isAlnum(byte(c)) || c == '_' || c == '-'
	}
	return table
}()

func consistsOf(text, set string) bool { return strings.Trim(text, set) == "" }
func allCapitals(text string) bool     { return text == strings.ToUpper(text) }
func hasDigit(text string) bool        { return strings.ContainsAny(text, digits) }

// startsWithAny reports whether the first byte of text is in set.
func startsWithAny(text, set string) bool {
	return text != "" && strings.IndexByte(set, text[0]) >= 0
}

// endsWithAny reports whether the last byte of text is in set.
func endsWithAny(text, set string) bool {
	return text != "" && strings.IndexByte(set, text[len(text)-1]) >= 0
}

// oneOf reports whether word is in a list whose items are separated by spaces.
func oneOf(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = start + 1
	}
	return false
}

// containsOneOf reports whether text contains an item of a list whose items are separated by spaces.
func containsOneOf(text, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if strings.Contains(text, item) {
			return true
		}
	}
	return false
}

// skip returns the end of the run of word characters, and of any in extra, at start.
func skip(text string, start int, extra string) int {
	end := start
	for end < len(text) && (isWord(text[end]) || extra != "" && end-start < maxKeyBytes && strings.IndexByte(extra, text[end]) >= 0) {
		end++
	}
	return end
}

// skipAny returns the end of the run of bytes from set at start.
func skipAny(text string, start int, set string) int {
	end := start
	for end < min(len(text), start+reach) && strings.IndexByte(set, text[end]) >= 0 {
		end++
	}
	return end
}

// until returns the span from start to the first byte from set, or to the end of the line.
func until(text string, start int, set string) span {
	line := lineAfter(text, start)
	if i := strings.IndexAny(line, set); i >= 0 {
		return span{start, start + i}
	}
	return span{start, start + len(line)}
}

// keyAt returns the key-like run at start, without the full stop of a sentence.
func keyAt(text string, start int) span {
	return span{start, start + len(strings.TrimRight(text[start:skip(text, start, ".+/=~")], "."))}
}

// ahead returns at most limit bytes from at.
func ahead(text string, at, limit int) string { return text[at:min(len(text), at+limit)] }

// lineAfter returns the rest of the line from at, as far as a rule may look.
func lineAfter(text string, at int) string {
	line, _, _ := strings.Cut(ahead(text, at, reach), "\n")
	return strings.TrimSuffix(line, "\r")
}

// lineBefore returns the start of the line up to at, as far as a rule may look.
func lineBefore(text string, at int) string {
	before := text[max(0, at-reach):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

// quotedAt returns what the quotes at start enclose, if they close on that line.
func quotedAt(text string, start int) (inside span, ok bool) {
	line := lineAfter(text, start)
	if !startsWithAny(line, `"'`) {
		return span{}, false
	}
	for i := 1; i < len(line); i++ {
		switch doubled := i+1 < len(line) && line[i+1] == line[i]; {
		case line[i] == '\\', line[i] == line[0] && doubled:
			i++
		case line[i] == line[0]:
			return span{start + 1, start + i}, true
		}
	}
	return span{}, false
}

// argumentAt returns the shell word at start, without its quotes.
func argumentAt(text string, start int) span {
	if inside, ok := quotedAt(text, start); ok {
		return inside
	}
	word := until(text, start, blanks+quotes+`;&|<>\`)
	return span{start, start + len(strings.TrimRight(word.in(text), ",.)]"))}
}
