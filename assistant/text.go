package assistant

import (
	"fmt"
	"path/filepath"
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

// LastLines keeps a command's output from burying the answer.
func LastLines(output string) string {
	const shown = 12
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if hidden := len(lines) - shown; hidden > 1 {
		lines = append([]string{fmt.Sprintf("[%d lines before these]", hidden)}, lines[hidden:]...)
	}
	return strings.Join(lines, "\n")
}

// Printable drops the control characters with which text from a model or a file could drive a
// terminal, show code in another order than it runs, or throw an editor's count of lines off.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r >= '\u2028' && r <= '\u202E' || r >= '\u2066' && r <= '\u2069' {
			return -1
		}
		return r
	}, text)
}

// firstArgument splits off a command's first word, or what it starts with in quotes.
func firstArgument(text string) (first, rest string) {
	for _, quote := range []string{`"`, `'`} {
		if inside, quoted := strings.CutPrefix(text, quote); quoted {
			first, rest, _ = strings.Cut(inside, quote)
			return first, strings.TrimSpace(rest)
		}
	}
	end := strings.IndexAny(text+" ", " \t\r\n")
	return text[:end], strings.TrimSpace(text[end:])
}

// userPath places a path that the user has typed.
func userPath(path, root, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	} else if !filepath.IsAbs(path) {
		return filepath.Join(root, path)
	}
	return path
}
