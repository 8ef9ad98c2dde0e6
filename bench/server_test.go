// Package bench times the real binary over the wire, and scores the context that it sends.
// docs/performance.md says how to run it.
package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/rpc/conn"
)

type object = map[string]any

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return json.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

func build(b *testing.B, source string) string {
	program := filepath.Join(b.TempDir(), "program")
	if output, err := exec.Command("go", "build", "-o", program, source).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return program
}

// corpus is the folder in AISERVE_BENCH_ROOT, or else the Go distribution's source.
func corpus(b *testing.B) string {
	if root := os.Getenv("AISERVE_BENCH_ROOT"); root != "" {
		return workspace.RealPath(root)
	}
	return workspace.RealPath(filepath.Join(goEnv(b, "GOROOT"), "src"))
}

func goEnv(b *testing.B, name string) string { return goOutput(b, "env", name) }

// goOutput runs the go command, and returns what it prints.
func goOutput(b *testing.B, args ...string) string {
	value, err := exec.Command("go", args...).Output()
	OK(b, err)
	return strings.TrimSpace(string(value))
}

// server is one process, initialized.
type server struct {
	*conn.Conn
	b       *testing.B
	home    string
	process *os.Process
	model   *modeltest.Server
	texts   chan time.Time // when each text event arrived
	diffs   chan time.Time
	started time.Time
}

// lspOptions is what differs between the benchmarks' LSP servers.
type lspOptions struct {
	env      []string          // overrides the site's variables
	settings object            // the initializationOptions
	onEvent  func(kind string) // called with the type of each event, if set
}

// startLSP starts the site's program as a language server, and initializes it.
func (s site) startLSP(b *testing.B, options lspOptions) *server {
	command := s.command(b, "--stdio")
	command.Env = append(command.Env, options.env...)
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	lsp := &server{b: b, home: s.home, model: s.model, started: time.Now()}
	OK(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() }) // the end of the benchmark's context has killed it
	lsp.process, lsp.Conn = command.Process, conn.New(b.Context(), out, in, codec{})
	go lsp.Serve(func(string) (conn.Method, error) {
		if options.onEvent == nil {
			return nil, nil
		}
		return conn.Notification(func(params struct{ Value struct{ Type string } }) { options.onEvent(params.Value.Type) }), nil
	})
	lsp.call("initialize", object{"rootUri": workspace.URIOf(s.root), "initializationOptions": options.settings}, nil)
	return lsp
}

// launch starts a language server with a new home folder and model, and times its text and edit events.
func launch(b *testing.B, program, root string) *server {
	texts, diffs := make(chan time.Time, 1000), make(chan time.Time, 1)
	s := site{program, root, b.TempDir(), modeltest.New(b)}.startLSP(b, lspOptions{
		env: []string{"AISERVE_CONTEXT_TOKENS=3500", "AISERVE_MODE=approve"},
		onEvent: func(kind string) {
			switch kind {
			case "edit":
				diffs <- time.Now()
			case "text":
				texts <- time.Now()
			}
		},
	})
	s.texts, s.diffs = texts, diffs
	return s
}

func (s *server) stop() { _ = s.process.Kill() }

func (s *server) call(method string, params, result any) {
	OK(s.b, s.Call(time.Minute, method, params, result))
}

func (s *server) waitForIndex() {
	s.Notify("initialized", object{})
	Eventually(s.b, "the index", func() bool {
		var status struct{ Index struct{ Ready bool } }
		s.call("aiserve/status", nil, &status)
		return status.Index.Ready
	})
}

func (s *server) megabytes(field string) float64 { return processMegabytes(s.process.Pid, field) }

// processMegabytes reads a line of /proc/PID/status, so it is 0 except on Linux.
func processMegabytes(pid int, field string) (size float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &size)
	return size / 1024
}

func milliseconds(samples []time.Duration) float64 {
	return float64(median(samples)) / float64(time.Millisecond)
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
