package bench

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkDiff changes no file: its client answers no approval with yes.
func BenchmarkDiff(b *testing.B) {
	root := corpus(b)
	s := launch(b, build(b, "../cmd/aiserve"), root)
	s.waitForIndex()
	location := s.openServerGo(root)
	location.Range.End = workspace.Position{Line: location.Range.Start.Line + 1}
	var times []time.Duration
	for b.Loop() {
		ended := make(chan time.Time, 1)
		s.model.Then(func(w *modeltest.Writer) {
			w.Text("```go\nif ra := c.rwc.LocalAddr(); ra != nil {\n```")
			ended <- time.Now()
			w.Finish("stop")
		})
		s.call("aiserve/chat", object{"text": "/edit use the local address", "location": location, "partialResultToken": 1}, nil)
		Equal(b, len(s.diffs), 1)
		times = append(times, (<-s.diffs).Sub(<-ended))
	}
	b.ReportMetric(milliseconds(times), "ms")
}

func BenchmarkSearch(b *testing.B) {
	root := corpus(b)
	s := launch(b, build(b, "../cmd/aiserve"), root)
	s.waitForIndex()
	for name, query := range map[string][2]string{
		"text": {`{"query":"ErrShortWrite"}`, "ErrShortWrite"}, "absent": {`{"query":"no such words"}`, "no such words"},
		"regex":    {`{"query":"func \\w+Deadline","regex":true}`, `func \w+Deadline`},
		"any case": {`{"query":"(?i)errshortwrite|errnoprogress","regex":true}`, "(?i)errshortwrite|errnoprogress"},
	} {
		b.Run(name, func(b *testing.B) {
			var ours, theirs []time.Duration
			for b.Loop() {
				times := make(chan time.Time, 2)
				timed := func(script modeltest.Script) modeltest.Script {
					return func(w *modeltest.Writer) {
						times <- time.Now()
						script(w)
					}
				}
				s.model.Then(timed(modeltest.Call("search", query[0])), timed(modeltest.Say("ok")))
				s.call("aiserve/chat", object{"text": "hi"}, nil)
				Equal(b, strings.Contains(s.model.Last().Question(), ".go:"), name != "absent")
				started := <-times
				ours, started = append(ours, (<-times).Sub(started)), time.Now()
				if _, err := exec.Command("rg", "-n", query[1], root).Output(); err != nil && name != "absent" {
					b.Fatal(err)
				}
				theirs = append(theirs, time.Since(started))
			}
			b.ReportMetric(milliseconds(ours), "ms")
			b.ReportMetric(milliseconds(ours)/milliseconds(theirs), "x-ripgrep")
		})
	}
}
