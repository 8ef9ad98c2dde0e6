package command

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAMessageIsTakenOutOfItsWrapping(t *testing.T) {
	for _, answer := range []string{
		"Here is the commit message:\n\n\"Add comment\"",
		"Here is a commit message for your changes:\nAdd comment",
		"Voici :\n“Add comment”",
		"**Commit message:** Add comment<|im_end|>",
		"## Commit Message\n\n`Add comment`",
		"**Commit message:**\n```\nAdd comment\n```\nAnything else?",
		`<tool_call>{"name":"commit","arguments":{"message":"Add comment"}}</tool_call>`,
		"```json\n{\"name\":\"commit\",\"arguments\":{\"message\":\"Add comment\"}}\n```",
	} {
		t.Run(answer, func(t *testing.T) {
			message, err := messageIn(answer)
			OK(t, err)
			Equal(t, message, "Add comment")
		})
	}
}

func TestAMessageThatOnlyLooksWrappedIsKept(t *testing.T) {
	for _, answer := range []string{
		"commit: fix the message", "Fix the commit message parser:\n\n- Trim it", `"a" is now "b"`, "`Total` calls `Sum`",
		"Strip <|im_end|> from replies", "fix(cart): round", "init()", "[skip ci] Add it", "Subject lines are wrapped",
	} {
		t.Run(answer, func(t *testing.T) {
			message, err := messageIn(answer)
			OK(t, err)
			Equal(t, message, answer)
		})
	}
}

func TestAReplyWithNoMessageIsRefused(t *testing.T) {
	for answer, cause := range map[string]string{
		`<tool_call>{"name":"run","arguments":{"command":"git diff"}}</tool_call>`: "a call of a tool", "Commit message:": "empty", "<|im_end|>": "empty",
	} {
		_, err := messageIn(answer)
		Contains(t, err, cause)
	}
}
