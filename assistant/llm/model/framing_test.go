package model

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestFraming(t *testing.T) {
	const first, last = `{"text":"a"}`, `{"text":"b","reason":"stop"}`
	for name, test := range map[string]struct {
		framing         Framing
		body, text, err string
	}{
		"events":                      {ServerSentEvents, ": ping\n\nevent: x\ndata: " + first + "\n\ndata: " + last, "ab", ""},
		"an event on two lines":       {ServerSentEvents, "data: {\"text\":\"a\",\ndata: \"reason\":\"stop\"}\n\n", "a", ""},
		"a bare error after an event": {ServerSentEvents, "data: " + first + "\n\n" + `{"error":"no memory"}`, "a", "no memory"},
		"one value instead of events": {ServerSentEvents, "{\n" + last[1:], "b", ""},
		"lines instead of events":     {ServerSentEvents, first + "\n" + last, "", "the model server reported"},
		"lines":                       {JSONLines, first + "\n\n" + last + "\n", "ab", ""},
		"an error line":               {JSONLines, first + "\n" + `{"error":"no memory"}`, "a", "no memory"},
		"half a line":                 {JSONLines, first + "\n" + last[:9], "a", "closed before"},
		"a web page instead of lines": {JSONLines, "<html>Sign in</html>", "", "Sign in"},
		"no lines":                    {JSONLines, "\n", "", "nothing at all"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := ""
			format := StreamFormat{Framing: test.framing, Read: func(reply *Assembly, event gjson.Result) error {
				text += event.Get("text").Str
				reply.finishReason = event.Get("reason").Str
				return nil
			}}
			err := format.decode(strings.NewReader(test.body), &Assembly{})
			Equal(t, text, test.text)
			if test.err == "" {
				OK(t, err)
			}
			Contains(t, err, test.err)
		})
	}
}
