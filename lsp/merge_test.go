package lsp

import (
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAClientChoosesHowLongTextIsMerged(t *testing.T) {
	t.Parallel()
	slow := func(w *modeltest.Writer) {
		for range 4 {
			w.Text("word ")
			time.Sleep(50 * time.Millisecond) // By default, each would be an event of its own.
		}
		w.Finish("stop")
	}
	p := &panel{editor: launch(t, twoFiles, quirks{}, slow)}
	Equal(t, p.chat(object{"text": "hello", "mergeMillis": 60_000}).Get("result.text").Str, "word word word word ")
	if events := p.events("text"); len(events) > 2 {
		t.Errorf("want the first piece and then the rest, got %v", events)
	}
}
