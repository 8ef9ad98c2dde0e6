package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// makeRoot commits a copy of Cobra, which no work was tuned on, and beside it copies of the corpus.
func makeRoot(b *testing.B, copies int) string {
	root := workspace.RealPath(b.TempDir())
	OK(b, os.CopyFS(root, os.DirFS(goOutput(b, "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/cobra"))))
	for i := range copies {
		OK(b, os.CopyFS(filepath.Join(root, fmt.Sprint("copy", i)), os.DirFS(corpus(b))))
	}
	addFiles(b, root, featureFiles)
	// Cobra is to use the version of its library that is sure to be in the module cache.
	goOutput(b, "mod", "edit", "-require", goOutput(b, "list", "-m", "-f", "{{.Path}}@{{.Version}}", "github.com/spf13/pflag"), filepath.Join(root, "go.mod"))
	commitAll(b, root)
	path := filepath.Join(root, "cobra.go")
	text, err := os.ReadFile(path)
	OK(b, err)
	OK(b, os.WriteFile(path, bytes.Replace(text, []byte("\tinitializers = append"), []byte("\t// changed\n\tinitializers = append"), 1), 0o600))
	return root
}

// makeHome makes a home folder whose settings allow the features' commands, and lead to the real module cache.
func makeHome(b *testing.B) string {
	home := b.TempDir()
	addFiles(b, home, `
-- .config/aiserve/config.toml --
allow = ["true", "python3 *"]
-- .config/go/env --
GOMODCACHE=`+goEnv(b, "GOMODCACHE"))
	return home
}

// addFiles writes the files of a txtar archive into a folder.
func addFiles(b *testing.B, folder, archive string) {
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	OK(b, err)
	OK(b, os.CopyFS(folder, files))
}

// BenchmarkEverything times whole turns with a model that answers at once, so all of the time is aiserve's own.
func BenchmarkEverything(b *testing.B) {
	program := build(b, "../cmd/aiserve")
	for _, size := range []struct {
		name          string
		copies, turns int
	}{{"small", 0, 5}, {"large", 10, 5000}} {
		b.Run(size.name, func(b *testing.B) {
			s := site{program, makeRoot(b, size.copies), makeHome(b), modeltest.New(b)}
			short, long := fillHistory(b, s.home, s.root, 1, 1), fillHistory(b, s.home, s.root, 1, size.turns)
			b.Run("git status", func(b *testing.B) { timeTool(b, s.root, "git", "status", "--short") })
			b.Run("ripgrep", func(b *testing.B) { timeTool(b, s.root, "rg", "-n", "SilenceUsage", ".") })
			for _, front := range fronts {
				b.Run(front.name, func(b *testing.B) {
					call := front.start(b, s)
					Eventually(b, "the index", func() bool { return call("aiserve/status", nil).Get("index.ready").Type != gjson.False })
					all := slices.Concat(questions(b, s.root, long), changes(b, s.root), commands(long))
					if front.hasMethods {
						all = append(all, methods(call, short, long)...)
					}
					for _, each := range all {
						b.Run(each.name, func(b *testing.B) { each.time(b, s, call) })
					}
				})
			}
			b.Run("inline completion", func(b *testing.B) { timeCompletion(b, s) })
			b.Run("MCP", func(b *testing.B) { timeLookups(b, s) })
		})
	}
}

func (f feature) time(b *testing.B, s site, call caller) {
	var times []time.Duration
	for b.Loop() {
		if f.first != nil {
			f.first.do(b, s, call)
		}
		times = append(times, f.do(b, s, call))
		if f.then != "" {
			Contains(b, call("aiserve/chat", object{"text": f.then}).Raw, "is undone")
		}
	}
	reportMedian(b, times)
}

// do uses the feature once, checks that it has worked, and returns how long it took.
func (f feature) do(b *testing.B, s site, call caller) time.Duration {
	s.model.Forget()
	s.model.Then(f.model...)
	started := time.Now()
	result := call(cmp.Or(f.method, "aiserve/chat"), f.params)
	took := time.Since(started)
	if seen := result.Raw + fmt.Sprint(s.model.Requests()); !strings.Contains(seen, f.want) {
		b.Errorf("missing %q in %.300s", f.want, result.Raw)
	}
	return took
}

// timeCompletion times an inline completion in an empty function, each time after a keystroke. Only LSP has it.
func timeCompletion(b *testing.B, s site) {
	lsp := s.startLSP(b, lspOptions{settings: object{"completion_model": "scripted"}})
	lsp.waitForIndex()
	at := locationOf(b, s.root, "draft.go", draftBody)
	text, err := os.ReadFile(workspace.PathOf(at.URI))
	OK(b, err)
	document := object{"uri": at.URI, "languageId": "go", "text": string(text)}
	lsp.Notify("textDocument/didOpen", object{"textDocument": document})
	var times []time.Duration
	for b.Loop() {
		lsp.Notify("textDocument/didChange", object{"textDocument": object{"uri": at.URI}, "contentChanges": []object{{"range": at.Range, "text": " "}}})
		at.Range.Start.Character++
		at.Range.End.Character++
		completion := feature{
			method: "textDocument/inlineCompletion", params: object{"textDocument": object{"uri": at.URI}, "position": at.Range.Start},
			model: scripts(modeltest.Code("go", "return nil")), want: `"insertText":"return nil"`,
		}
		times = append(times, completion.do(b, s, lsp.result))
	}
	Contains(b, s.model.Last().Prompt(), predicted)
	reportMedian(b, times)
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
	reportMedian(b, times)
}

func reportMedian(b *testing.B, times []time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(times), "ms")
}
