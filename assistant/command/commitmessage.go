package command

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
)

// messageLabel matches a heading or a lead-in that says what follows, such as "**Commit message:**". On the
// message's own line it must be exactly that, since "commit: fix the message" is a subject.
var messageLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[#*_ ]*(?:commit message|subject)[*_]*(?::[*_]*|[*_ ]*\n)|[^\n]*\bcommit message\b[^\n]*:[*_ ]*\n)\s*`)
})

// messageIn takes a commit message out of what small models put around it: a call, a label, a code block or quotes.
func messageIn(answer string) (string, error) {
	message := strings.TrimSpace(model.WithoutEndOfTurn(answer))
	message = strings.TrimSpace(withoutBlock(message))
	if calls := model.ParseCalls(message, nil); calls != nil && strings.ContainsAny(message[:1], "<[{") {
		if message = gjson.Get(calls[0].Arguments, "message").Str; message == "" {
			return "", errors.New("the model replied with a call of a tool, and not with a message")
		}
	}
	if label := messageLabel().FindString(message); !strings.HasPrefix(message[len(label):], "- ") { // A list belongs to the line above it.
		message = message[len(label):]
	}
	if lead, rest, _ := strings.Cut(message, "\n"); strings.HasSuffix(lead, ":") && withoutQuotes(rest) != strings.TrimSpace(rest) {
		message = rest
	}
	if message = withoutQuotes(message); message == "" {
		return "", errors.New("the message is empty")
	}
	return message, nil
}

// withoutBlock takes a message out of its code block. A message may quote code, so a block is
// unwrapped only if at most a lead-in stands before it.
func withoutBlock(answer string) string {
	if blocks := edit.Blocks(answer); len(blocks) == 1 {
		lead := strings.Trim(answer[:blocks[0].Start], "* \n")
		if lead == "" || strings.HasSuffix(lead, ":") && !strings.Contains(lead, "\n") {
			return blocks[0].Code
		}
	}
	return answer
}

// withoutQuotes trims a text, and drops one pair of marks that encloses all of it.
func withoutQuotes(text string) string {
	text = strings.TrimSpace(text)
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"**", "**"}} {
		opened, opens := strings.CutPrefix(text, marks[0])
		if inside, closes := strings.CutSuffix(opened, marks[1]); opens && closes && !strings.Contains(inside, marks[1]) {
			return strings.TrimSpace(inside)
		}
	}
	return text
}
