// Package textutil shapes text for people and models to read.
package textutil

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"aiserve/assistant/support/marker"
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
		lines = append([]string{marker.LinesBefore(hidden)}, lines[hidden:]...)
	}
	return strings.Join(lines, "\n")
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })

// Printable drops the control characters with which text from a model or a file could drive a
// terminal, show code in another order than it runs, or throw an editor's count of lines off.
// It drops the codes for colours whole, since their remains would cost a model more than the text.
func Printable(text string) string {
	if strings.Contains(text, "\x1b[") {
		text = colourCode().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r >= '\u2028' && r <= '\u202E' || r >= '\u2066' && r <= '\u2069' {
			return -1
		}
		return r
	}, text)
}

// SomeOf lists the first few names, and counts the rest.
func SomeOf(names []string) string {
	const shown = 8
	if len(names) > shown {
		names = append(names[:shown:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}

// ListPaths names the first few paths on one line, so that no name can hide or forge another.
func ListPaths(paths []string) string { return Verbatim(SomeOf(paths)) }

// Fenced puts text in a Markdown code block that nothing in the text can close.
func Fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence[:len(fence)/3]
	}
	return fence + language + "\n" + text + "\n" + fence
}

// Verbatim shows a command or a path so that no line break or invisible character can hide a part of it.
func Verbatim(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.Contains(line, "  ") {
		return strings.ReplaceAll(strconv.Quote(line), "  ", ` \x20`)
	}
	return line
}
