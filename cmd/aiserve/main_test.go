package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"aiserve/assistant/agent"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// TestMain lets the test binary stand in for the program, so that the race detector covers it too.
func TestMain(m *testing.M) {
	sandbox.Init() // the sandbox starts this program again, with none of its environment
	if os.Getenv("RUN_AS_AISERVE") != "" {
		main()
		return
	}
	m.Run()
}

type shell struct {
	*Workspace
	t     *testing.T
	model *modeltest.Server
	env   []string
	input string // for run
}

func newShell(t *testing.T, scripts ...modeltest.Script) *shell {
	s := &shell{t: t, model: modeltest.New(t, scripts...), Workspace: Make(t, `-- go.mod --
module shop
-- sub/cart.go --
package sub

func Total() int {
	return Price()
}
-- sub/price.go --
package sub

func Price() int { return 42 }
`)}
	s.env = []string{"RUN_AS_AISERVE=1", "GORACE=atexit_sleep_ms=0", "HOME=" + s.Home, "AISERVE_LOCAL_SERVERS=" + s.model.URL, "AISERVE_ANSWER_CACHE=false"}
	return s
}

func (s *shell) step(name string, run func(*testing.T)) { s.Step(&s.t, name, run) }

func (s *shell) command(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	command := exec.CommandContext(s.t.Context(), self, args...)
	command.Dir, command.Env = s.Path("sub"), s.env
	return command
}

func (s *shell) run(status int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errors strings.Builder
	command := s.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(s.input), &out, &errors
	if _ = command.Run(); command.ProcessState.ExitCode() != status {
		s.t.Fatalf("aiserve %q: %v\n%s%s", args, command.ProcessState, &out, &errors)
	}
	return out.String(), errors.String()
}

func TestAskPrintsTheAnswerAloneAndCanContinue(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("It is \x1b[2J", "42."), func(w *modeltest.Writer) { w.Text("Bec"); w.Finish("length") })
	s.step("a question", func(t *testing.T) {
		stdout, stderr := s.run(0, "ask", "cart.go:4", "what", "is it?")
		Equal(t, []string{stdout, stderr}, []string{"It is [2J42.\n", ""})
		Contains(t, s.model.Last().Question(), "sub/price.go\n", "return 42", "cursor is on line 4 of sub/cart.go", "what is it?")
	})

	s.step("continue", func(t *testing.T) {
		stdout, stderr := s.run(3, "ask", "--continue", "why?")
		Equal(t, stdout, "Bec\n")
		Contains(t, stderr, "cut off")
		Contains(t, s.model.Last().Prompt(), "what is it?")
	})

	s.step("a range", func(t *testing.T) {
		s.run(0, "ask", "cart.go:3-5", "/review")
		Contains(t, s.model.Last().Question(), "selected lines 3-5")
	})
}

func TestAskSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for args, want := range map[string]string{
		"missing.go:3 why": "there is no file missing.go", "cart.go:99 why": "has lines 1 to 5", "cart.go": "there is no question", "Node.js or Go": "put it in quotes",
		"--jsno why": "did you mean --json?", "-c why": "no conversation to continue", "--context-tokens=x why": "context_tokens in the command line must be",
	} {
		s.step(args, func(t *testing.T) {
			_, stderr := s.run(1, append([]string{"ask"}, strings.Fields(args)...)...)
			Contains(t, stderr, want)
		})
	}
	gone := httptest.NewServer(nil)
	gone.Close()
	s.env = append(s.env, "AISERVE_LOCAL_SERVERS="+gone.URL)
	_, stderr := s.run(1, "ask", "why")
	Contains(t, stderr, "no model is set up", "Ollama", "OPENAI_API_KEY")
	Equal(t, strings.Count(stderr, "\n"), 3)
}

func TestAnInterruptOrAKillKeepsTheQuestion(t *testing.T) {
	t.Parallel()
	for signal, status := range map[os.Signal]int{os.Interrupt: 130, os.Kill: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newShell(t, modeltest.Pause("Half\n", nil))
			command := s.command("ask", "First question.")
			out, _ := command.StdoutPipe()
			OK(t, command.Start())
			_, err := bufio.NewReader(out).ReadString('\n')
			OK(t, err)
			OK(t, command.Process.Signal(signal))
			_ = command.Wait()
			Equal(t, command.ProcessState.ExitCode(), status)
			s.run(0, "ask", "-c", "Second question.")
			Contains(t, s.model.Last().Prompt(), "First question.", "so it is incomplete")
		})
	}
}

func TestContextNeedsNoModel(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	stdout, _ := s.run(0, "context", "cart.go:4")
	Contains(t, stdout, "return 42", "- sub/price.go:3 Price (used by the selection; ", "tokens in all")
	stdout, _ = s.run(0, "context", "--json", "where is the price?")
	var preview agent.Preview
	OK(t, json.Unmarshal([]byte(stdout), &preview))
	Contains(t, preview.Slices, "Price (matches the question")
	Equal(t, s.model.Traffic(), "")
	if _, err := os.Stat(s.Path("~/.local/state/aiserve/salt")); err != nil {
		t.Error(err)
	}
}

func TestDoctorAndTrust(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("ok"), modeltest.Fail(404, `{"error":"model not found"}`))
	s.step("untrusted", func(t *testing.T) {
		s.Write(".aiserve/config.toml", "model = \"typo\"\nbase_url = \""+s.model.URL+"\"\n")
		stdout, _ := s.run(0, "doctor")
		Contains(t, stdout, "not trusted", "sound and writable", "scripted at", "131072 tokens")
	})

	s.step("trusted", func(t *testing.T) {
		stdout, _ := s.run(0, "trust")
		Contains(t, stdout, "model = typo")
		stdout, _ = s.run(1, "doctor")
		Contains(t, stdout, "PROBLEM model", "model not found", "has scripted")
	})

	s.step("broken settings", func(t *testing.T) {
		s.run(0, "trust", "--revoke")
		s.Write("~/.config/aiserve/config.toml", "modal = 1")
		stdout, _ := s.run(1, "doctor")
		Contains(t, stdout, "PROBLEM settings", "did you mean model?")
	})
}

func TestStandardOutputCarriesOnlyTheProtocol(t *testing.T) {
	t.Parallel()
	command := newShell(t).command("--stdio")
	command.Stdin = strings.NewReader("Content-Length: 33\r\n\r\n" + `{"jsonrpc":"2.0","method":"oops"}` +
		"Content-Length: 46\r\n\r\n" + `{"jsonrpc":"2.0","id":1,"method":"initialize"}`)
	command.Stderr = io.Discard
	out, err := command.Output()
	OK(t, err)
	header, body, _ := strings.Cut(string(out), "\r\n\r\n")
	Equal(t, strings.HasPrefix(header, "Content-Length: ") && json.Valid([]byte(body)), true)
}

func TestDoctorDoesNotCallAUsedUpBudgetOK(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.Write("~/.config/aiserve/config.toml", "daily_tokens = 1")
	s.run(0, "ask", "why?")
	stdout, _ := s.run(1, "doctor")
	Contains(t, stdout, "note    model      Today", "PROBLEM model      today's budget is used up")
	Lacks(t, stdout, "ok      model")
}
