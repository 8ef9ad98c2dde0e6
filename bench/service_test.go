package bench

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
)

// BenchmarkService holds 200 turns open at once over HTTP, each with context from this
// repository and an answer of 500 pieces, and reports the process's peak memory.
func BenchmarkService(b *testing.B) {
	const turns, pieces, piece = 200, 500, "a word "
	s := &server{b: b, model: modeltest.New(b)}
	process, post := site{build(b, "../cmd/aiserve"), "..", b.TempDir(), s.model}.listen(b)
	s.process = process

	questions := []string{"how is an edit merged?", "where are secrets masked?", "what does @assistant/gate/gate.go do?", "how does Outbox merge text?"}
	for b.Loop() {
		var clients sync.WaitGroup
		var streaming atomic.Int32
		all, release := context.WithCancel(b.Context()) // a turn that fails must not hold up the rest
		for range turns {
			s.model.Then(func(w *modeltest.Writer) {
				for n := range pieces {
					if w.Text(piece); n == 0 {
						if streaming.Add(1) == turns {
							release()
						}
						<-all.Done()
					}
					time.Sleep(10 * time.Millisecond)
				}
				w.Finish("stop")
			})
		}
		for i := range turns {
			clients.Go(func() {
				defer release()
				lines, err := post("aiserve/chat", object{"text": questions[i%len(questions)]})
				if err != nil {
					b.Error(err)
					return
				}
				var text strings.Builder
				for _, each := range gjson.GetBytes(lines, `..#(params.value.type=="text")#.params.value.text`).Array() {
					text.WriteString(each.Str)
				}
				if text.String() != strings.Repeat(piece, pieces) {
					b.Errorf("text was lost: %s", lines[max(0, len(lines)-500):])
				}
			})
		}
		clients.Wait()
		release()
		s.model.Forget()
	}
	b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
}
