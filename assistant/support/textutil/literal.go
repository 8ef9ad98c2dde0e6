package textutil

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	spanOrWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\(?`[^`\n]+`|\\S+") })
	// Underscores between letters or digits, as in my_file.py, are never emphasis.
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("[*`\\\\]|<[\\pL/]|~~|\\]\\(|&\\w+;|(^|[^\\pL\\pN_])_|_($|[^\\pL\\pN_])")
	})
)

// Literal turns plain text into Markdown that reads the same. A word that would be taken for
// markup, such as __init__.py, becomes a code span. Code spans in the text stay as they are.
func Literal(text string) string {
	return spanOrWord().ReplaceAllStringFunc(text, func(word string) string {
		name := strings.TrimRight(word, ".,:")
		if isSpan := strings.HasPrefix(strings.TrimPrefix(word, "("), "`") && strings.HasSuffix(word, "`"); isSpan || !markup().MatchString(name) {
			return word
		}
		ticks, padding := "`", ""
		for strings.Contains(name, ticks) {
			ticks, padding = ticks+"`", " "
		}
		return ticks + padding + name + padding + ticks + word[len(name):]
	})
}

// VerbatimLines is Verbatim for a command that ends a question. It shows a command of several
// lines as numbered lines, so that none can pass for a part of the question. A command is still
// quoted if it has invisible characters, or could push the question or its own text out of sight.
func VerbatimLines(command string) string {
	const maxLines, maxBlanks, tabWidth = 20, 32, 4
	lines := strings.Split(command, "\n")
	if len(lines) == 1 || len(lines) > maxLines {
		return Verbatim(command)
	}
	shown := fmt.Sprintf("these %d lines", len(lines))
	for i, line := range lines {
		spaced := strings.ReplaceAll(line, "\t", strings.Repeat(" ", tabWidth))
		// A blank at the end changes the meaning of a backslash, or of a here-document's last line.
		if strings.ContainsFunc(spaced, func(r rune) bool { return !unicode.IsPrint(r) }) ||
			strings.Contains(spaced, strings.Repeat(" ", maxBlanks+1)) || strings.HasSuffix(spaced, " ") {
			return Verbatim(command)
		}
		shown += fmt.Sprintf("\n%2d| %s", i+1, line)
	}
	return shown
}

var hiding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)[ \t]{33,}|[ \t]+$|\n{4,}`) })

// Visible prepares a command for a block of code, where nothing may be out of sight. It spells out
// invisible characters, blanks at the end of a line, and runs of blanks or empty lines that could push text away.
func Visible(command string) string {
	var out strings.Builder
	for _, r := range command {
		if unicode.IsPrint(r) || r == '\n' || r == '\t' {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "‹%U›", r)
		}
	}
	return hiding().ReplaceAllStringFunc(out.String(), func(run string) string {
		if run[0] == '\n' {
			return "\n‹" + Count(len(run)-1, "empty line") + "›\n"
		}
		return "‹" + Count(len(run), "blank") + "›"
	})
}
