package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func BenchmarkStart(b *testing.B) {
	programs, root := []string{build(b, "../cmd/aiserve"), build(b, "./testdata/floor")}, b.TempDir()
	var times [2][]time.Duration
	for b.Loop() {
		for i, program := range programs {
			s := launch(b, program, root)
			times[i] = append(times[i], time.Since(s.started))
			if i == 0 {
				s.waitForIndex()
				b.ReportMetric(s.megabytes("VmRSS"), "idle-MB")
			}
			s.stop()
		}
	}
	b.ReportMetric(milliseconds(times[0]), "ms")
	b.ReportMetric(milliseconds(times[0])/milliseconds(times[1]), "x-floor")
}

// openServerGo opens a 130 KB file of the Go distribution, with the cursor in its busiest function.
func (s *server) openServerGo(root string) workspace.Location {
	matches, _ := filepath.Glob(filepath.Join(root, "*", "net", "http", "server.go"))
	path := append(matches, filepath.Join(root, "net", "http", "server.go"))[0]
	text, err := os.ReadFile(path)
	OK(s.b, err)
	before, _, _ := strings.Cut(string(text), "func (c *conn) serve(")
	at := workspace.Position{Line: strings.Count(before, "\n") + 1}
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": workspace.URIOf(path), "text": string(text)}})
	return workspace.Location{URI: workspace.URIOf(path), Range: workspace.Range{Start: at, End: at}}
}

// ask returns when the model was called, and how long its first word then took to arrive.
func (s *server) ask(text string, location *workspace.Location) (called time.Time, relay time.Duration) {
	times := make(chan time.Time, 2)
	s.model.Then(func(w *modeltest.Writer) {
		times <- time.Now()
		w.Raw(": alive\n\n")
		time.Sleep(5 * time.Millisecond)
		times <- time.Now()
		modeltest.Say("word")(w)
	})
	s.call("aiserve/chat", object{"text": text, "location": location, "partialResultToken": 1}, nil)
	called = <-times
	return called, (<-s.texts).Sub(<-times)
}

func BenchmarkColdQuestion(b *testing.B) {
	program, root := build(b, "../cmd/aiserve"), corpus(b)
	var ours, theirs []time.Duration
	for b.Loop() {
		started := time.Now()
		OK(b, exec.Command("ctags", "-R", "--languages=Go", "-f", filepath.Join(b.TempDir(), "tags"), root).Run())
		theirs = append(theirs, time.Since(started))

		s := launch(b, program, root)
		s.waitForIndex()
		called, _ := s.ask("Explain.", new(s.openServerGo(root)))
		Contains(b, s.model.Last().Question(), "func WithCancel(")
		ours = append(ours, called.Sub(s.started))
		b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
		s.stop()
	}
	b.ReportMetric(milliseconds(ours), "ms")
	b.ReportMetric(milliseconds(ours)/milliseconds(theirs), "x-ctags")
}

func BenchmarkAfterAKeystroke(b *testing.B) {
	root := corpus(b)
	s := launch(b, build(b, "../cmd/aiserve"), root)
	s.waitForIndex()
	location := s.openServerGo(root)
	document := object{"uri": location.URI}
	var lists, questions, relays []time.Duration
	for b.Loop() {
		s.Notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"range": location.Range, "text": " "}}})
		started := time.Now()
		s.call("textDocument/codeAction", object{"textDocument": document, "range": location.Range}, nil)
		listed := time.Now()
		called, relay := s.ask("Explain.", &location)
		lists, questions, relays = append(lists, listed.Sub(started)), append(questions, called.Sub(listed)), append(relays, relay)
	}
	b.ReportMetric(milliseconds(lists), "actions-ms")
	b.ReportMetric(milliseconds(questions), "question-ms")
	b.ReportMetric(milliseconds(relays), "first-word-ms")
	b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
}

func BenchmarkNoSelection(b *testing.B) {
	s := launch(b, build(b, "../cmd/aiserve"), corpus(b))
	s.waitForIndex()
	questions := []string{"Where are HTTP redirects followed?", "How is a gzip header parsed?", "Where are TLS session tickets encrypted?"}
	var times []time.Duration
	for b.Loop() {
		started := time.Now()
		called, _ := s.ask(questions[len(times)%len(questions)], nil)
		times = append(times, called.Sub(started))
	}
	b.ReportMetric(milliseconds(times), "ms")
}
