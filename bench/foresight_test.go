package bench

import (
	"go/types"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/code/resolve"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// unfinished is a function that ends early, and the declarations of other files that the rest needs.
type unfinished struct {
	uri, text string
	cursor    workspace.Position
	needs     map[line]types.Object
}

// cutBefore ends a function before a line. It needs what the lines up to end are the first to name.
func (f function) cutBefore(lines []string, at, end int) unfinished {
	cut := unfinished{uri: f.location.URI, cursor: workspace.Position{Line: at, Character: 1}, needs: map[line]types.Object{}}
	cut.text = strings.Join(slices.Concat(lines[:at], []string{"\t"}, lines[f.location.Range.End.Line-1:]), "\n")
	for declared, used := range f.uses {
		if names(lines[at:end], used.Name()) && !names(lines[f.location.Range.Start.Line:at], used.Name()) {
			cut.needs[declared] = used
		}
	}
	return cut
}

func names(lines []string, name string) bool {
	for range resolve.Occurrences(strings.Join(lines, "\n"), name) {
		return true
	}
	return false
}

// drawCuts draws a function, and cuts it once before its body and once before a line that needs something.
func drawCuts(b *testing.B, functions []function, random *rand.Rand) (body, next unfinished) {
	for {
		f := functions[random.IntN(len(functions))]
		if f.body.path == "" || len(f.uses) == 0 {
			continue
		}
		lines, closing := readLines(b, f.body.path), f.location.Range.End.Line-1
		if closing > len(lines) || f.body.number >= closing {
			continue
		}
		at := f.body.number + random.IntN(closing-f.body.number)
		if next = f.cutBefore(lines, at, at+1); len(next.needs) > 0 {
			return f.cutBefore(lines, f.body.number, closing), next
		}
	}
}

func readLines(b *testing.B, path string) []string {
	text, err := os.ReadFile(path)
	OK(b, err)
	return strings.Split(string(text), "\n")
}

// foresight counts the needs that are sent.
type foresight struct{ needed, sent float64 }

func (f *foresight) add(b *testing.B, root string, cut unfinished, prompt string) {
	for declared, used := range cut.needs {
		f.needed++
		if declares("\n"+prompt, "\n"+declared.path, readLines(b, filepath.Join(root, declared.path))[declared.number-1], used.Name()) {
			f.sent++
		}
	}
}

// declares reports whether a block of prompt that follows heading has a declaring line, up to the name.
func declares(prompt, heading, declaringLine, name string) bool {
	start, _, _ := strings.Cut(declaringLine, name)
	wanted := strings.Join(strings.Fields(start+name), " ")
	return slices.ContainsFunc(strings.Split(prompt, heading)[1:], func(rest string) bool {
		block, _, _ := strings.Cut(rest, "```\n\n")
		return names([]string{strings.Join(strings.Fields(strings.ReplaceAll(block, "//", "")), " ")}, wanted)
	})
}

// BenchmarkForesight removes code, asks for it, and counts how much of what it used is sent. Each
// iteration draws one function with a fixed seed, for an edit and for a completion. Each is asked for
// twice, and the second is timed.
func BenchmarkForesight(b *testing.B) {
	root, random := corpus(b), rand.New(rand.NewPCG(1, 1))
	functions := functionsOf(b, root)
	s := launch(b, build(b, "../cmd/aiserve"), root)
	s.Notify("workspace/didChangeConfiguration", object{"settings": object{"aiserve": object{"completion_model": "scripted"}}})
	s.waitForIndex()
	var bodies, lines foresight
	var edits, completions []time.Duration
	for b.Loop() {
		body, next := drawCuts(b, functions, random)
		edits = append(edits, s.askTwice(body, func() {
			where := workspace.Location{URI: body.uri, Range: workspace.Range{Start: body.cursor, End: body.cursor}}
			s.call("aiserve/chat", object{"text": "/edit Write this function's body.", "location": where}, nil)
		}, func(prompt string) { bodies.add(b, root, body, prompt) }))
		completions = append(completions, s.askTwice(next, func() {
			s.call("textDocument/inlineCompletion", object{"textDocument": object{"uri": next.uri}, "position": next.cursor}, nil)
		}, func(prompt string) { lines.add(b, root, next, prompt) }))
	}
	b.ReportMetric(100*bodies.sent/bodies.needed, "%body")
	b.ReportMetric(100*lines.sent/lines.needed, "%line")
	b.ReportMetric(milliseconds(edits), "edit-ms")
	b.ReportMetric(milliseconds(completions), "completion-ms")
	b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
}

// askTwice opens a cut, and asks before and after a keystroke. It scores the second prompt, and
// returns how long that took to reach the model.
func (s *server) askTwice(cut unfinished, ask func(), score func(prompt string)) time.Duration {
	const pause = 150 * time.Millisecond
	document := object{"uri": cut.uri}
	s.Notify("textDocument/didOpen", object{"textDocument": object{"uri": cut.uri, "text": cut.text}})
	defer s.Notify("textDocument/didClose", object{"textDocument": document})
	ask()
	time.Sleep(pause)
	s.Notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"range": workspace.Range{Start: cut.cursor, End: cut.cursor}, "text": " "}}})
	arrivals := make(chan time.Time, 1)
	s.model.Then(func(w *modeltest.Writer) {
		arrivals <- w.Arrived
		modeltest.Say("Nothing.")(w)
	})
	started := time.Now()
	ask()
	Equal(s.b, len(arrivals), 1)
	score(s.model.Last().Question())
	return (<-arrivals).Sub(started)
}
