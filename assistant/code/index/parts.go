package index

import (
	"strings"
	"unicode"

	"aiserve/assistant/support/identifier"
)

// splitter keeps names such as OAuth and IDs whole, because a question spells them as one word.
var splitter = identifier.Splitter{MinAcronym: 2, IsLetter: func(r rune) bool { return unicode.IsLetter(r) && !ideograph(r) }}

// Parts splits text into the stems of its words, dividing names such as maxRetries and
// max_retries. Text in a script with no spaces gives each pair of characters.
func Parts(text string) (stems []string) {
	end := 0
	for start, word := range splitter.Words(text) {
		stems = append(appendIdeographPairs(stems, text[end:start]), Stem(word))
		end = start + len(word)
	}
	return appendIdeographPairs(stems, text[end:])
}

func appendIdeographPairs(pairs []string, text string) []string {
	previous := ' '
	for _, r := range text {
		if ideograph(previous) && ideograph(r) {
			pairs = append(pairs, string([]rune{previous, r}))
		}
		previous = r
	}
	return pairs
}

func ideograph(r rune) bool { return r >= 0x3040 && r <= 0xD7FF }

// Stem maps retry, retries, retried and retrying to one string, which need not be a real word.
func Stem(word string) string {
	word = strings.ToLower(word)
	for _, suffixes := range [...][]string{{"ies", "ied", "ss", "es", "s"}, {"ation", "ing", "ed", "er"}, {"ate", "at", "e", "y"}} {
		for _, suffix := range suffixes {
			if rest, ok := strings.CutSuffix(word, suffix); ok && len(rest) >= 3 {
				if suffix != "ss" {
					word = rest
				}
				break
			}
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
