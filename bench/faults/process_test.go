package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"aiserve/assistant/gate/sandbox"
	. "aiserve/assistant/workspace/workspacetest"
)

// programVariable names the binary, for a test that runs itself again.
const programVariable = "FAULTS_PROGRAM"

func TestMain(m *testing.M) {
	sandbox.Init() // The soak runs commands from this process.
	flag.Parse()
	if testing.Short() {
		fmt.Println("The fault suites are skipped under -short.")
		return
	}
	if os.Getenv(programVariable) == "" {
		dir, _ := os.MkdirTemp("", "aiserve-faults-")
		defer func() { _ = os.RemoveAll(dir) }()
		if output, err := exec.Command("go", "build", "-o", dir, "aiserve/cmd/aiserve").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, output))
		}
		_ = os.Setenv(programVariable, filepath.Join(dir, "aiserve"))
	}
	m.Run()
}

// process is a window on the real binary.
type process struct {
	*window
	command *exec.Cmd
	kill    func()
	leave   func() // as an editor does, by ending the input
}

// command runs aiserve in the workspace, under the site's caps.
func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command("/bin/sh", slices.Concat([]string{"-c", s.caps + `exec "$0" "$@"`, os.Getenv(programVariable)}, args)...)
	command.Dir, command.Env = s.Root, s.environment()
	return command
}

func (s *site) environment() []string {
	all := []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + filepath.Dir(s.Root)}
	for name, value := range s.env {
		all = append(all, name+"="+value)
	}
	return all
}

// spawn starts a server, and does not wait for it.
func (s *site) spawn() (*process, error) {
	p := &process{command: s.command("--stdio")}
	in, _ := p.command.StdinPipe() // these fail only after a start
	out, _ := p.command.StdoutPipe()
	p.command.Stderr = panicWatch{s.t}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	wait := sync.OnceValue(p.command.Wait)
	p.window = newWindow(s.t, out, in)
	p.kill = func() { _, _ = p.command.Process.Kill(), wait() }
	p.leave = func() { _, _ = in.Close(), wait() }
	s.t.Cleanup(p.kill)
	return p, nil
}

func (s *site) start() *process {
	s.t.Helper()
	p, err := s.spawn()
	OK(s.t, err)
	OK(s.t, p.initialize(s.Root))
	return p
}

// answers gives the text of each complete answer in a conversation, by its question.
func (w *window) answers(conversation string) (map[string]string, error) {
	var transcript struct {
		Turns []struct {
			Text, Finish string
			Events       []struct{ Type, Text string }
		}
	}
	err := w.call("aiserve/transcript", object{"conversation": conversation}, &transcript)
	answers := map[string]string{}
	for _, turn := range transcript.Turns {
		var text strings.Builder
		for _, event := range turn.Events {
			if event.Type == "text" {
				text.WriteString(event.Text)
			}
		}
		if turn.Finish == "stop" {
			answers[turn.Text] = text.String()
		}
	}
	return answers, err
}

// stored is answers, as a new window finds them.
func (s *site) stored(conversation string) map[string]string {
	p := s.start()
	defer p.leave()
	answers, _ := p.answers(conversation) // there are none then
	return answers
}
