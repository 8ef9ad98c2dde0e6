package bench

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// overMCP starts aiserve mcp, and returns the function that calls a tool and gives its text, once the index is ready.
func overMCP(b *testing.B, s site) caller {
	_, in, out, _ := s.start(b, "mcp")
	_, err := in.Write(encodeRequest("initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}}))
	OK(b, err)
	resultIn(b, out)
	_, err = io.WriteString(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n")
	OK(b, err)
	call := func(name string, arguments object) gjson.Result {
		_, err := in.Write(encodeRequest("tools/call", object{"name": name, "arguments": arguments}))
		OK(b, err)
		return resultIn(b, out).Get("content.0.text")
	}
	Eventually(b, "the index", func() bool {
		return !strings.Contains(call("context", object{"question": "main"}).Str, "have not been indexed")
	})
	return call
}

// timeLookups times each tool of aiserve mcp in a root that makeRoot has made.
func timeLookups(b *testing.B, s site) {
	call := overMCP(b, s)
	at := func(name, text string) object {
		return object{"path": name, "line": locationOf(b, s.root, name, text).Range.Start.Line + 1}
	}
	for _, each := range []feature{
		{name: "context at a line", method: "context", params: at("command.go", "func (c *Command) ExecuteC()"), want: "InitDefaultCompletionCmd("},
		{name: "context of a question", method: "context", params: object{"question": "How is a flag group marked mutually exclusive?"}, want: "MarkFlagsMutuallyExclusive("},
		{name: "library definition", method: "definition", params: object{"symbol": "pflag.FlagSet.Lookup"}, want: "func (f *FlagSet) Lookup("},
		{name: "definition", method: "definition", params: object{"symbol": "MatchAll"}, want: "func MatchAll("},
		{name: "references", method: "references", params: object{"symbol": "Command.ExecuteC"}, want: "c.ExecuteC()"},
		{name: "outline", method: "outline", params: object{"path": "command.go"}, want: "func (c *Command) ExecuteC()"},
	} {
		b.Run(each.name, func(b *testing.B) { each.time(b, s, call) })
	}
}

// BenchmarkContextTool compares one call of the context tool with reading whole files: a function's own, and those
// that declare what it uses. Go's type checker names the files. Each iteration draws one function, with a fixed seed.
func BenchmarkContextTool(b *testing.B) {
	root := corpus(b)
	functions, random := functionsOf(b, root), rand.New(rand.NewPCG(1, 1))
	call := overMCP(b, site{build(b, "../cmd/aiserve"), root, b.TempDir(), modeltest.New(b)})
	cl100k, _ := tokenizer.Get(tokenizer.Cl100kBase)
	count := func(text string) float64 {
		tokens, err := cl100k.Count(text)
		OK(b, err)
		return float64(tokens)
	}
	var byTool, byReading, needed, shown float64
	var shares []float64
	for b.Loop() {
		f := functions[random.IntN(len(functions))]
		own, _ := workspace.Relative(root, workspace.PathOf(f.location.URI))
		result := call("context", object{"path": own, "line": f.location.Range.Start.Line + 1}).Str
		Contains(b, result, f.name)

		files, whole := map[string][]string{own: nil}, 0.0
		for declared := range f.uses {
			files[declared.path] = nil
		}
		for name := range files {
			text, err := os.ReadFile(filepath.Join(root, name))
			OK(b, err)
			files[name], whole = strings.Split(string(text), "\n"), whole+count(string(text))
		}
		for declared := range f.uses {
			if needed++; strings.Contains(result, strings.TrimSpace(files[declared.path][declared.number-1])) {
				shown++
			}
		}
		byTool, byReading, shares = byTool+count(result), byReading+whole, append(shares, count(result)/whole)
	}
	slices.Sort(shares)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(byTool/float64(b.N), "tool-tokens")
	b.ReportMetric(byReading/float64(b.N), "file-tokens")
	b.ReportMetric(100*byTool/byReading, "%of-files")
	b.ReportMetric(100*shares[len(shares)/2], "%median")
	b.ReportMetric(100*shown/needed, "%recall")
}
