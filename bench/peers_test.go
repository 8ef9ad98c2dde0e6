package bench

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// peerBudget is aiserve's context_tokens and aider's --map-tokens.
const peerBudget = 3500

var aiserveSettings = object{"context_tokens": peerBudget}

// contest is a committed copy of the corpus, and the functions to ask about.
type contest struct {
	site
	functions []function // in a random order, which is the same in every run
}

// BenchmarkPeers runs aiserve beside the programs that AISERVE_BENCH_AIDER and AISERVE_BENCH_LSP_AI name.
func BenchmarkPeers(b *testing.B) {
	aider, lspAI := os.Getenv("AISERVE_BENCH_AIDER"), os.Getenv("AISERVE_BENCH_LSP_AI")
	if aider == "" && lspAI == "" {
		b.Skip("set AISERVE_BENCH_AIDER, AISERVE_BENCH_LSP_AI or both")
	}
	requireNoNetwork(b)
	c := newContest(b)
	if lspAI != "" {
		b.Run("FirstWord", func(b *testing.B) { c.firstWord(b, lspAI) })
	}
	if aider != "" {
		peer := setUpAider(b, site{aider, c.root, b.TempDir(), c.model})
		b.Run("Start", func(b *testing.B) { c.coldStart(b, peer) })
		for _, way := range aiderWays {
			b.Run("Missed-"+way.name, func(b *testing.B) { c.missed(b, peer, way) })
		}
	}
}

// requireNoNetwork keeps a peer from reporting or downloading, whatever its settings do.
func requireNoNetwork(b *testing.B) {
	interfaces, err := net.Interfaces()
	OK(b, err)
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			b.Fatalf("%s is up; run with loopback alone, as with -exec 'bwrap --dev-bind / / --unshare-net'", each.Name)
		}
	}
}

func newContest(b *testing.B) contest {
	source, root := corpus(b), workspace.RealPath(b.TempDir())
	OK(b, os.CopyFS(root, os.DirFS(source)))
	OK(b, os.RemoveAll(filepath.Join(root, ".git"))) // that of a worktree would lead the commit to the original
	commitAll(b, root)
	// The original is type-checked, since a copy of Go's source would import from the original.
	functions := slices.DeleteFunc(functionsOf(b, source), func(f function) bool { return len(f.uses) == 0 })
	for i, f := range functions {
		path, _ := workspace.Relative(source, workspace.PathOf(f.location.URI))
		functions[i].location.URI = workspace.URIOf(filepath.Join(root, path))
	}
	slices.SortStableFunc(functions, func(f, g function) int { return strings.Compare(f.location.URI, g.location.URI) })
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	debug.FreeOSMemory() // the type checker's garbage must not be collected while a peer is timed
	return contest{site{build(b, "../cmd/aiserve"), root, b.TempDir(), modeltest.New(b)}, functions}
}

func commitAll(b *testing.B, root string) {
	for _, line := range []string{"init -q", "add -f .", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm start"} {
		OK(b, exec.Command("git", append([]string{"-C", root}, strings.Fields(line)...)...).Run())
	}
}

// plainEditor is an LSP client of a new aiserve, which has an empty home folder.
type plainEditor struct{ *server }

func (c contest) openAiserve(b *testing.B) plainEditor {
	c.home = b.TempDir()
	return plainEditor{c.startLSP(b, lspOptions{settings: aiserveSettings})}
}

func (e plainEditor) open(f function) {
	text := strings.Join(linesOf(e.b, f.path()), "\n")
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": f.location.URI, "languageId": "go", "version": 1, "text": text}})
}

func receive[T any](b *testing.B, from <-chan T, what string) (value T) {
	select {
	case value = <-from:
	case <-time.After(10 * time.Minute):
		b.Fatalf("gave up waiting for %s", what)
	}
	return value
}

func (f function) path() string { return workspace.PathOf(f.location.URI) }

func (f function) text(b *testing.B) string {
	return strings.Join(linesOf(b, f.path())[f.location.Range.Start.Line:f.location.Range.End.Line], "\n")
}

func linesOf(b *testing.B, path string) []string {
	text, err := os.ReadFile(path)
	OK(b, err)
	return strings.Split(string(text), "\n")
}
