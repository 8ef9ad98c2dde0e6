package predict

import (
	"iter"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// key is the hash of a name in one of its forms. A rare collision only blurs a count.
type key uint32

func hashOf(name string) key {
	const start, prime = 2166136261, 16777619
	h := key(start)
	for i := range len(name) {
		h = (h ^ key(name[i])) * prime
	}
	return h
}

// after is the key of the name k when it follows qualifier and a dot.
func (k key) after(qualifier key) key { return (k*0x9E3779B1 + qualifier) * 0x85EBCA6B }

// asMember is the key of the name k when it follows any dot.
func (k key) asMember() key { return k.after(1) }

// asStem is the key of k as a part of a function's name.
func (k key) asStem() key { return k.after(2) }

// word is one occurrence of a name in code.
type word struct {
	name      string
	offset    int
	member    bool   // it follows a dot, or an operator that does a dot's work
	qualifier string // the name before the dot, if there is one
}

// key tells a bare name from a member of the same name.
func (w word) key() key {
	if w.member {
		return hashOf(w.name).asMember()
	}
	return hashOf(w.name)
}

// wordsIn yields the names in a span, outside its comments and strings.
func wordsIn(file *extractors.File, span extractors.Span) iter.Seq[word] {
	return func(yield func(word) bool) {
		text, comment := file.Text[:span.End], file.Language.CommentPrefix()
		var previous word
		for at := span.Start; at < len(text); {
			start := at
			if !inName(text[at]) {
				at = skip(text, at, comment)
				continue
			}
			for at < len(text) && inName(text[at]) {
				at++
			}
			if text[start] >= '0' && text[start] <= '9' {
				continue
			}
			operator := operatorBefore(text, start)
			current := word{name: text[start:at], offset: start, member: operator > 0}
			if current.member && previous.offset+len(previous.name) == start-operator {
				current.qualifier = previous.name
			}
			if !yield(current) {
				return
			}
			previous = current
		}
	}
}

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// operatorBefore is the length of the member operator that ends at an offset, or 0.
func operatorBefore(text string, at int) int {
	switch text[max(0, at-2):at] {
	case "::", "->", "?.":
		return 2
	case "..":
		return 0
	}
	if at > 0 && text[at-1] == '.' {
		return 1
	}
	return 0
}

// skip returns the offset after the comment or string that starts at an offset, or else after one byte.
func skip(text string, at int, lineComment string) int {
	rest := text[at:]
	through := func(opening int, closing string) int {
		if i := strings.Index(rest[opening:], closing); i >= 0 {
			return at + opening + i + len(closing)
		}
		return len(text)
	}
	switch c := rest[0]; {
	case c == lineComment[0] && strings.HasPrefix(rest, lineComment):
		return through(0, "\n")
	case c == '/' && strings.HasPrefix(rest, "/*"):
		return through(2, "*/")
	case c == '"' && strings.HasPrefix(rest, `"""`):
		return through(3, `"""`)
	case c == '"' || c == '\'':
		return at + quoted(rest)
	}
	return at + 1
}

// quoted is the length of the string that text starts with. A quote that is not closed on its
// line stands alone, as does one that is closed by the start of a word, like Rust's lifetimes.
func quoted(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == text[0] {
			if text[0] == '\'' && i+1 < len(text) && inName(text[i+1]) {
				break
			}
			return i + 1
		}
	}
	return 1
}

// stemsOf gives the keys of the stems in a name or a sentence.
func stemsOf(text string) []key {
	parts := index.Parts(text)
	stems := make([]key, len(parts))
	for i, part := range parts {
		stems[i] = hashOf(part).asStem()
	}
	return stems
}
