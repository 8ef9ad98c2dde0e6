package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// feature is one thing that a user does. want must be in its result, or in its request to the model.
type feature struct {
	name, method string // by default aiserve/chat
	params       object
	model        []modeltest.Script
	want         string
	then         string // a command that puts things back, and is not timed
}

const reviewWorkflow = `steps:
  - {type: read_file, path: args.go, var: code}
  - {type: ai_call, prompt: "Review this: {{ code }}", var: report}
  - {type: write_file, path: report.md, content: "{{ report }}"}
`

func features(b *testing.B, root, long string) []feature {
	at := func(name, text string) workspace.Location {
		file, err := os.ReadFile(filepath.Join(root, name))
		OK(b, err)
		before, _, _ := strings.Cut(string(file), text)
		position := workspace.Position{Line: strings.Count(before, "\n")}
		return workspace.Location{URI: workspace.URIOf(filepath.Join(root, name)), Range: workspace.Range{Start: position, End: position}}
	}
	cursor, small := at("command.go", "func (c *Command) ExecuteC()"), at("args.go", "func ArbitraryArgs(")
	scripts := func(each ...modeltest.Script) []modeltest.Script { return each }
	return []feature{
		{name: "explain", params: object{"text": "/explain", "location": cursor}, want: "func (c *Command) InitDefaultCompletionCmd("},
		{name: "free question", params: object{"text": "How is a flag group marked mutually exclusive?"}, want: "MarkFlagsMutuallyExclusive("},
		{name: "mentions", params: object{"text": "Compare @MatchAll and @flag_groups.go"}, want: "func MatchAll("},
		{name: "follow-up", params: object{"text": "And this?", "location": cursor, "conversation": long}, want: "And this?"},
		{name: "edit", params: object{"text": "/edit refuse", "location": small}, then: "/undo", want: "panic(args)",
			model: scripts(modeltest.Code("go", "func ArbitraryArgs(cmd *Command, args []string) error {\n\tpanic(args)\n}"))},
		{name: "agent search", params: object{"text": "Look.", "location": small}, want: "command.go:",
			model: scripts(modeltest.Call("search", `{"query":"SilenceUsage"}`, "read_file", `{"path":"command.go"}`))},
		{name: "run", params: object{"text": "/run true"}, want: `"stop"`},
		{name: "review a diff", params: object{"text": "/changes"}, want: "+\t// changed"},
		{name: "workflow", params: object{"text": "/workflow review.yaml"}, want: "func NoArgs(", then: "/undo"},
		{name: "list", params: object{"text": "/list"}, want: "1. "},
		{name: "search history", params: object{"text": "/search the"}, want: "No. "},
		{name: "info", params: object{"text": "/info", "conversation": long}, want: "Turns"},
		{name: "usage", params: object{"text": "/usage"}, want: "scripted"},
		{name: "transcript", method: "aiserve/transcript", params: object{"conversation": long}, want: "turns"},
		{name: "complete", method: "aiserve/complete", params: object{"text": "@flag_gr"}, want: "flag_groups.go"},
	}
}

// makeRoot commits a copy of Cobra, which no work was tuned on, and beside it copies of the corpus.
func makeRoot(b *testing.B, copies int) string {
	root := workspace.RealPath(b.TempDir())
	cobra, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/cobra").Output()
	OK(b, err)
	OK(b, os.CopyFS(root, os.DirFS(strings.TrimSpace(string(cobra)))))
	for i := range copies {
		OK(b, os.CopyFS(filepath.Join(root, fmt.Sprint("copy", i)), os.DirFS(corpus(b))))
	}
	OK(b, os.WriteFile(filepath.Join(root, "review.yaml"), []byte(reviewWorkflow), 0o600))
	commitAll(b, root)
	path := filepath.Join(root, "cobra.go")
	text, err := os.ReadFile(path)
	OK(b, err)
	OK(b, os.WriteFile(path, bytes.Replace(text, []byte("\tinitializers = append"), []byte("\t// changed\n\tinitializers = append"), 1), 0o600))
	return root
}

// BenchmarkEverything times whole turns with a model that answers at once, so all of the time is aiserve's own.
func BenchmarkEverything(b *testing.B) {
	program := build(b, "../cmd/aiserve")
	for _, size := range []struct {
		name          string
		copies, turns int
	}{{"small", 0, 5}, {"large", 10, 5000}} {
		b.Run(size.name, func(b *testing.B) {
			s := site{program, makeRoot(b, size.copies), b.TempDir(), modeltest.New(b)}
			OK(b, sourcesAt(s.home).Allow(s.root, "sandbox\ntrue"))
			all := features(b, s.root, fillHistory(b, s.home, s.root, 1, size.turns))
			b.Run("git status", func(b *testing.B) { timeTool(b, s.root, "git", "status", "--short") })
			b.Run("ripgrep", func(b *testing.B) { timeTool(b, s.root, "rg", "-n", "SilenceUsage", ".") })
			for _, front := range fronts {
				b.Run(front.name, func(b *testing.B) {
					call := front.start(b, s)
					Eventually(b, "the index", func() bool { return call("aiserve/status", nil).Get("index.ready").Type != gjson.False })
					for _, each := range all {
						if each.method == "" || front.name != "shell" && front.name != "ACP" {
							b.Run(each.name, func(b *testing.B) { each.time(b, s, call) })
						}
					}
				})
			}
			b.Run("MCP", func(b *testing.B) { timeLookups(b, s) })
		})
	}
}

func (f feature) time(b *testing.B, s site, call caller) {
	var times []time.Duration
	for b.Loop() {
		s.model.Forget()
		s.model.Then(f.model...)
		started := time.Now()
		result := call(cmp.Or(f.method, "aiserve/chat"), f.params)
		times = append(times, time.Since(started))
		if seen := result.Raw + fmt.Sprint(s.model.Requests()); !strings.Contains(seen, f.want) {
			b.Errorf("missing %q in %.300s", f.want, result.Raw)
		}
		if f.then != "" {
			Contains(b, call("aiserve/chat", object{"text": f.then}).Raw, "is undone")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(times), "ms")
}

// timeTool shows what it costs a well-made program to check every file, or to read them.
func timeTool(b *testing.B, root, program string, args ...string) {
	var times []time.Duration
	for b.Loop() {
		command, started := exec.Command(program, args...), time.Now()
		command.Dir = root
		OK(b, command.Run())
		times = append(times, time.Since(started))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(times), "ms")
}
