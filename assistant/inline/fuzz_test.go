package inline

import (
	"strings"
	"testing"
	"unicode/utf8"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

func FuzzASuggestionIsTheStartOfItsReply(f *testing.F) {
	f.Add("x := f(", "a, 好)\n}\n", ")\n}\n", int16(4000), false)
	f.Add("a\nb\n", "```go\nb\nc\n", "d\ne\n", int16(-32), true) // a window of 1,024 tokens leaves less than no room
	f.Fuzz(func(t *testing.T, before, reply, after string, room int16, cut bool) {
		before, after = workspace.Decode(before), workspace.Decode(after)
		hole, _ := Around(before, after, int(room), redact.New(nil))
		for _, text := range []string{reply, FromChat(reply, hole)} {
			if got := Fit(text, before, after, cut).Text; !strings.HasPrefix(workspace.Decode(text), got) || !utf8.ValidString(got) || strings.Contains(got, redact.Prefix) {
				t.Errorf("%q gave %q", text, got)
			}
		}
	})
}

func TestAReplyWithNoEndIsCutAtALine(t *testing.T) {
	line := "call(again)\n"
	if got := Fit(strings.Repeat(line, 100_000), "", ")", false).Text; len(got) > 8<<10 || !strings.HasSuffix(got+"\n", "\n"+line) {
		t.Errorf("got %d bytes", len(got))
	}
}
