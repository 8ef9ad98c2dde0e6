// Package identifier splits names such as maxRetries, max_retries and HTTPServer into their words.
package identifier

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// Splitter divides text at everything that is not a letter, and at changes of case.
type Splitter struct {
	// MinAcronym is the length of the shortest run of capitals that is split from a capitalised word
	// after it. With 1, OAuth is O and Auth. With 2, it is one word.
	MinAcronym int
	// IsLetter says which characters outside ASCII belong to words. If it is nil, none does.
	IsLetter func(rune) bool
}

// Words yields each word of text with its offset.
func (s Splitter) Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); {
			word := s.firstWord(text[at:])
			if word == "" {
				_, size := utf8.DecodeRuneInString(text[at:])
				at += size
				continue
			}
			if !yield(at, word) {
				return
			}
			at += len(word)
		}
	}
}

// firstWord returns the word that text starts with, or "".
func (s Splitter) firstWord(text string) string {
	previous, previousAt := separator, 0
	for at, r := range text {
		current := s.classOf(r)
		switch {
		case current == separator, previous == lower && current == upper:
			return text[:at]
		case previous == upper && current == lower && previousAt >= max(s.MinAcronym, 1):
			return text[:previousAt] // the last capital starts the next word, as in HTTPServer
		}
		previous, previousAt = current, at
	}
	return text
}

type class uint8

const (
	separator class = iota
	lower
	upper
	caseless
)

func (s Splitter) classOf(r rune) class {
	switch {
	case r >= 'a' && r <= 'z':
		return lower
	case r >= 'A' && r <= 'Z':
		return upper
	case r < utf8.RuneSelf || s.IsLetter == nil || !s.IsLetter(r):
		return separator
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	}
	return caseless
}
