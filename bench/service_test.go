package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkService holds 200 turns open at once over HTTP, each with context from this
// repository and an answer of 500 pieces, and reports the process's peak memory.
func BenchmarkService(b *testing.B) {
	const turns, pieces, piece, token = 200, 500, "a word ", "the-token-of-this-benchmark"
	s := &server{b: b, model: modeltest.New(b)}
	command := exec.CommandContext(b.Context(), build(b, "../cmd/aiserve"), "serve", "--http", "0", "--root", "..")
	command.Env = []string{"HOME=" + b.TempDir(), "AISERVE_LOCAL_SERVERS=" + s.model.URL, "AISERVE_ANSWER_CACHE=false", "AISERVE_SERVICE_TOKEN=" + token}
	stderr, _ := command.StderrPipe()
	OK(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() })
	s.process = command.Process
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	url, _, _ := strings.Cut(line[strings.Index(line, "http://"):], ",")

	questions := []string{"how is an edit merged?", "where are secrets masked?", "what does @assistant/gate.go do?", "how does Outbox merge text?"}
	for b.Loop() {
		var streaming, clients sync.WaitGroup
		streaming.Add(turns)
		for range turns {
			s.model.Then(func(w *modeltest.Writer) {
				for n := range pieces {
					if w.Text(piece); n == 0 {
						streaming.Done()
						streaming.Wait()
					}
					time.Sleep(10 * time.Millisecond)
				}
				w.Finish("stop")
			})
		}
		for i := range turns {
			clients.Go(func() {
				body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"aiserve/chat","params":{"text":%q}}`, questions[i%len(questions)])
				request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
				request.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"application/x-ndjson"}}
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					b.Error(err)
					return
				}
				defer func() { _ = response.Body.Close() }()
				lines, _ := io.ReadAll(response.Body)
				var text strings.Builder
				for _, each := range gjson.GetBytes(lines, `..#(params.value.type=="text")#.params.value.text`).Array() {
					text.WriteString(each.Str)
				}
				if text.String() != strings.Repeat(piece, pieces) {
					b.Errorf("text was lost: %.500s", lines)
				}
			})
		}
		clients.Wait()
		s.model.Forget()
	}
	b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
}
