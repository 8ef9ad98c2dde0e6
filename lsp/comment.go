package lsp

import (
	"regexp"
	"strings"
	"sync"
)

// maxCommentSearch bounds how much of a selection, and of the lines around it, is looked at.
const maxCommentSearch = 16 << 10

// questionPattern matches "ai:" directly after a comment's opening, in any language.
var questionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)(//+!?|#+|--+|/\*+|\*|<!--|;+|%+|\{/\*|\(\*|\{-)[ \t]*(?i:ai)(?::|：)[ \t]*(.*)`)
})

// questionComment returns the "ai:" comment that the span from start to end touches, with the
// comment lines that continue it, or "".
func questionComment(text string, start, end int) string {
	const maxLines = 12
	from := max(0, start-maxCommentSearch)
	first := strings.Count(text[from:start], "\n")
	last := first + strings.Count(strings.TrimSuffix(text[start:min(end, start+maxCommentSearch)], "\n"), "\n")
	lines := strings.SplitN(text[from:min(len(text), start+2*maxCommentSearch)], "\n", last+maxLines+1)

	for i := max(0, first-maxLines); i <= last; i++ {
		if line := lines[i]; !strings.Contains(line, ":") && !strings.Contains(line, "：") || !strings.Contains(strings.ToLower(line), "ai") {
			continue
		}
		match := questionPattern().FindStringSubmatch(lines[i])
		if match == nil {
			continue
		}
		question, below := []string{uncommented(match[2])}, i+1
		for ; below < len(lines) && below-i < maxLines && strings.HasPrefix(strings.TrimSpace(lines[i]), match[1]); below++ {
			more, continues := strings.CutPrefix(strings.TrimSpace(lines[below]), match[1])
			if !continues || !strings.HasPrefix(more, " ") || questionPattern().MatchString(lines[below]) {
				break
			}
			question = append(question, uncommented(more))
		}
		if below > first {
			return strings.TrimSpace(strings.Join(question, " "))
		}
	}
	return ""
}

func uncommented(text string) string {
	for _, closing := range []string{"*/}", "*/", "-->", "*)", "-}"} {
		text, _, _ = strings.Cut(text, closing)
	}
	return strings.TrimSpace(text)
}
