package index

import (
	"strings"
	"unicode"
)

// Parts splits text into the stems of its words, dividing names such as maxRetries and
// max_retries. Text in a script with no spaces gives each pair of characters.
func Parts(text string) (stems []string) {
	start, previous, previousAt := -1, ' ', 0
	for i, r := range text + " " {
		letter := unicode.IsLetter(r) && !ideograph(r)
		if start >= 0 && (!letter || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			stems, start = append(stems, stem(text[start:i])), -1
		} else if start >= 0 && unicode.IsLower(r) && unicode.IsUpper(previous) && previousAt > start+1 {
			stems, start = append(stems, stem(text[start:previousAt])), previousAt // HTTPServer
		}
		if letter && start < 0 {
			start = i
		}
		if ideograph(r) && ideograph(previous) {
			stems = append(stems, string([]rune{previous, r}))
		}
		previous, previousAt = r, i
	}
	return stems
}

func ideograph(r rune) bool { return r >= 0x3040 && r <= 0xD7FF }

// stem makes retry, retries, retried and retrying one word. It need only be consistent.
func stem(word string) string {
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
