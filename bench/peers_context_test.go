package bench

import (
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// cost is what a process has taken by the time that its request arrives.
type cost struct {
	time      time.Duration
	megabytes float64
}

func (s *server) costOfNextRequest() <-chan cost {
	costs := make(chan cost, 1)
	s.model.Then(func(w *modeltest.Writer) {
		costs <- cost{w.Arrived.Sub(s.started), s.megabytes("VmHWM")}
		modeltest.Say("ok")(w)
	})
	return costs
}

func (e plainEditor) askAbout(f function) modeltest.Request {
	e.open(f)
	e.call("aiserve/chat", object{"text": "Explain this.", "location": f.location}, nil)
	e.Notify("textDocument/didClose", object{"textDocument": object{"uri": f.location.URI}})
	return e.model.Last()
}

// coldStart times a new process to its first request. aiserve never has a cache; aider runs without its own, then with it.
func (c contest) coldStart(b *testing.B, peer aider) {
	var times [3][]time.Duration
	var peaks [3][]float64
	for b.Loop() {
		f := c.functions[len(times[0])]
		e := c.openAiserve(b)
		ours := e.costOfNextRequest()
		e.waitForIndex()
		var sent tally
		sent.add(b, c.root, f, e.askAbout(f))
		if e.stop(); sent.missed == sent.needed {
			b.Fatal("aiserve sent nothing that is needed from another file")
		}
		peer.dropCache(b)
		for i, spent := range []cost{<-ours, peer.askOnce(b, f), peer.askOnce(b, f)} {
			times[i], peaks[i] = append(times[i], spent.time), append(peaks[i], spent.megabytes)
		}
	}
	for i, name := range []string{"aiserve", "aider-cold", "aider-warm"} {
		b.ReportMetric(milliseconds(times[i]), name+"-ms")
		if b.ReportMetric(median(peaks[i]), name+"-MB"); i > 0 {
			b.ReportMetric(milliseconds(times[i])/milliseconds(times[0]), "x-faster-than-"+name)
			b.ReportMetric(median(peaks[0])/median(peaks[i]), "x-memory-of-"+name)
		}
	}
}

// missed scores the requests that both make about the same functions, ten in each iteration.
func (c contest) missed(b *testing.B, peer aider, way aiderWay) {
	e, askAider := c.openAiserve(b), peer.chat(b, way)
	e.waitForIndex()
	var ours, theirs tally
	for b.Loop() {
		for _, f := range c.functions[ours.requests:][:10] {
			ours.add(b, c.root, f, e.askAbout(f))
			theirs.add(b, c.root, f, askAider(f))
		}
	}
	b.ReportMetric(ours.needed, "needed")
	b.ReportMetric(ours.neededMain, "needed-funcs-types")
	b.ReportMetric(ours.missed/theirs.missed, "x-missed")
	for name, t := range map[string]tally{"aiserve": ours, "aider": theirs} {
		b.ReportMetric(t.missed, name+"-missed")
		b.ReportMetric(t.missedMain, name+"-missed-funcs-types")
		b.ReportMetric(t.tokens/float64(t.requests), name+"-tokens")
	}
}

// tally scores requests from what was on the wire. Functions, methods and types are also
// counted apart, since aider's map is made for those.
type tally struct {
	requests                                       int
	needed, missed, neededMain, missedMain, tokens float64
}

func (t *tally) add(b *testing.B, root string, f function, request modeltest.Request) {
	cl100k, _ := tokenizer.Get(tokenizer.Cl100kBase)
	tokens, err := cl100k.Count(request.Prompt() + gjson.Get(request.Body, "tools").Raw)
	OK(b, err)
	t.requests, t.tokens = t.requests+1, t.tokens+float64(tokens)
	sent := linesByFile(request.Prompt())
	for declared, used := range f.uses {
		missed := 0.0
		if !slices.Contains(sent[declared.path], startOf(linesOf(b, filepath.Join(root, declared.path))[declared.number-1])) {
			missed = 1
		}
		t.needed, t.missed = t.needed+1, t.missed+missed
		switch used.(type) {
		case *types.Func, *types.TypeName:
			t.neededMain, t.missedMain = t.neededMain+1, t.missedMain+missed
		}
	}
}

// mapLine starts each line of code in aider's map.
const mapLine = "│"

// linesByFile reads either program's prompt, in which code follows a line that starts with its path.
func linesByFile(prompt string) map[string][]string {
	files, path := map[string][]string{}, ""
	for text := range strings.SplitSeq(prompt, "\n") {
		first, _, _ := strings.Cut(text, " ")
		if first = strings.TrimSuffix(first, ":"); strings.HasSuffix(first, ".go") && !strings.ContainsAny(first, mapLine+"\t") {
			path = first
		} else {
			files[path] = append(files[path], startOf(strings.TrimPrefix(text, mapLine)))
		}
	}
	return files
}

// startOf is as much of a line as aider's map keeps.
func startOf(text string) string {
	characters := []rune(text)
	return strings.TrimSpace(string(characters[:min(len(characters), 99)]))
}

func TestBothPromptsAreReadByOneRule(t *testing.T) {
	long := "func Long(" + strings.Repeat("é", 200) + ")"
	for _, prompt := range []string{
		"a/a.go (a guess)\n```go\n[line 3]\n\tID int\n// see b.go\n" + long + "\n```\n\nb.go\n```go\nfunc B() {\n```",
		"a/a.go:\n⋮\n│\tID int\n│b.go\n" + string([]rune(mapLine + long)[:100]) + "\n\nc.go\n\nb.go:\n│func B() {",
	} {
		sent := linesByFile(prompt)
		Equal(t, slices.Contains(sent["a/a.go"], startOf("\tID int")), true)
		Equal(t, slices.Contains(sent["a/a.go"], startOf(long)), true)
		Equal(t, slices.Contains(sent["a/a.go"], "func B() {"), false)
		Equal(t, slices.Contains(sent["b.go"], "func B() {"), true)
	}
}
