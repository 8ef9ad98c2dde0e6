package command

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzQuotedWordsAreSplitAgain(f *testing.F) {
	f.Add(`C:\my files\`, `it's "a" name='b c'`)
	f.Fuzz(func(t *testing.T, first, second string) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) {
			return // A message arrives as JSON, so it is UTF-8.
		}
		if words, err := splitWords(first); err == nil && len(words) == 1 {
			Equal(t, wholePath(first), words[0])
		}
		words, err := splitWords(quoteWord(first) + " " + quoteWord(second))
		OK(t, err)
		Equal(t, words, []string{first, second})
	})
}

func FuzzACommitMessageIsAPartOfItsReply(f *testing.F) {
	f.Add("**Commit message:**\n\"Fix the total\"")
	f.Add("Here it is:\n```\nFix the total\n\n- Round once\n```")
	f.Add(`<tool_call>{"name": "commit", "arguments": {"message": "Fix the total"}}</tool_call>`)
	f.Fuzz(func(t *testing.T, reply string) {
		message, err := messageIn(reply)
		if err != nil {
			return
		}
		if message == "" || message != strings.TrimSpace(message) {
			t.Errorf("%q gives %q", reply, message)
		}
		// A call's escapes are decoded, and a block's lines lose their indentation.
		if utf8.ValidString(reply) && !strings.ContainsAny(reply, "<[{") {
			Contains(t, reply, strings.Fields(message)...)
		}
	})
}
