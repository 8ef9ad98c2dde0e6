package assistant

import (
	"strings"
	"unicode"
)

// TitleLength is the most characters in a turn's title.
const TitleLength = 72

// Brief puts text on one line of at most limit characters.
func Brief(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(Printable(text[:min(len(text), 16*limit)])), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// Printable drops the control characters with which text from a model or a file could drive a
// terminal, or throw an editor's count of lines off.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
