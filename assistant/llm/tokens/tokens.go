// Package tokens estimates how many tokens a model will count in a text, with no vocabulary.
package tokens

import (
	"sort"
	"unicode"
	"unicode/utf8"
)

// Costs are in hundredths of a token, fitted to the cl100k and o200k tokenizers.
const (
	wordCost        = 100 // the start of a word, or of one part of a camelCase word
	longWordCost    = 15  // each letter past the eighth
	capitalCost     = 20  // each further letter of a run of capitals
	digitCost       = 40
	punctuationCost = 80
	runCost         = 25 // each further mark in a run
	indentCost      = 80
	ideographCost   = 100
	alphabetCost    = 45 // a letter of another alphabet
	symbolCost      = 200
)

type class uint8

const (
	space class = iota
	newline
	lower
	upper
	digit
	punctuation
)

func classOf(c byte) class {
	switch {
	case c >= 'a' && c <= 'z':
		return lower
	case c >= 'A' && c <= 'Z':
		return upper
	case c >= '0' && c <= '9':
		return digit
	case c == '\n':
		return newline
	case c <= ' ':
		return space
	}
	return punctuation
}

// Estimate returns the approximate token count of text.
func Estimate(text string) int {
	cost, run, previous := 0, 0, newline
	for _, r := range text {
		if r >= utf8.RuneSelf {
			cost, previous = cost+wideCost(r), lower
			continue
		}
		current := classOf(byte(r))
		if run++; current != previous && (current != lower || previous != upper) {
			run = 0
		}
		cost, previous = cost+asciiCost(current, previous, run), current
	}
	return (cost + 99) / 100
}

// asciiCost prices a character that has run others of its kind before it.
func asciiCost(current, previous class, run int) int {
	switch {
	case current == space && run == 1, current == space && previous == newline:
		return indentCost / 2
	case current == space:
		return 2
	case current == newline && previous == punctuation:
		return runCost
	case current == digit && run > 0:
		return digitCost
	case current == digit && previous == space:
		return 2 * wordCost // a space never joins a number
	case current == punctuation && run == 0:
		return punctuationCost
	case run == 0:
		return wordCost
	case current == upper:
		return capitalCost
	case current == lower && run >= 8:
		return longWordCost
	case current == lower:
		return 0
	}
	return runCost
}

func wideCost(r rune) int {
	switch {
	case r < 0x800:
		return alphabetCost
	case r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsPunct(r)):
		return ideographCost
	}
	return symbolCost
}

// Head returns the longest start of text that costs at most limit tokens.
func Head(text string, limit int) string {
	const maxBytesPerToken = 64
	longest := min(len(text), max(limit, 0)*maxBytesPerToken)
	whole := func(end int) string {
		for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		return text[:end]
	}
	return whole(sort.Search(longest, func(i int) bool { return Estimate(whole(i+1)) > limit }))
}
