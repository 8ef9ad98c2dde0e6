package assistant_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// flow writes steps to a file, and returns the command that runs them.
func (s *user) flow(steps ...string) string {
	s.Write("flow.yaml", "steps:\n  - "+strings.Join(steps, "\n  - ")+"\n")
	return "/workflow flow.yaml"
}

func exampleFlow(name string) string {
	path, _ := filepath.Abs("../examples/workflows/" + name + ".yaml")
	return "/workflow " + strconv.Quote(path)
}

func needPython(t *testing.T) {
	needSandbox(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("there is no python3")
	}
}

const reviewFlow = `name: review
steps:
  - {type: read_file, path: ./src/main.py, var: code}
  - {type: ai_call, prompt: "Review this: {{ code }}", var: report}   # optional: model
  - type: write_file
    path: ./report.md
    content: |
      {{ report }}
`

func TestAWorkflowReadsAsksAndWritesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for name, saved := range map[string]string{
		"clean": reviewFlow, "Windows": "\uFEFF" + strings.ReplaceAll(reviewFlow, "\n", "\r\n"),
		"blank lines": "\n\n" + strings.ReplaceAll(reviewFlow, "\n  - ", "\n\n  - ") + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- src/main.py --\nprint('{{ code }}')  # @other.py\n-- other.py --\ncanary = 1\n", modeltest.Say("Earlier."), modeltest.Say("Fine: {{ code }}"))
			s.Write("review.yaml", saved)
			s.ask("An earlier question")
			Equal(t, s.ask("/workflow review.yaml").Finish, model.Stop)
			Equal(t, s.model.Last().Question(), "Review this: print('{{ code }}')  # @other.py\n")
			Lacks(t, s.model.Last().Body, "An earlier question", "read_file")
			Equal(t, s.Read("report.md"), "Fine: {{ code }}\n")
			Contains(t, s.events, "1 read_file ./src/main.py", "2 ai_call", "3 write_file")
			s.ask("/undo")
			Equal(t, s.View().IsFile("report.md"), false)
		})
	}
}

func TestNoStepRunsInAFaultyWorkflowOrADryRun(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.step("a fault, a dry run and read-only mode", func(t *testing.T) {
		steps := []string{"{type: write_file, path: '{{ name }}', content: a}", "{type: ai_call, prompt: hi}", "{type: run, command: touch b}"}
		Contains(t, s.fails(s.flow(append(steps, "{type: prnt, text: a}")...)), "flow.yaml:2: the variable name", "flow.yaml:5: ", "did you mean print?")
		Contains(t, s.ask(s.flow(steps...)+` name="my a" --dry-run`).Text, "1 write_file my a; needs approval", "3 run touch b")
		s.ask("/mode read-only")
		Contains(t, s.fails(s.flow(steps[1:]...)), "read-only")
		Equal(t, []any{s.model.Traffic(), s.View().IsFile("my a"), s.View().IsFile("b")}, []any{"", false, false})
	})

	s.step("by name, with variables", func(t *testing.T) {
		s.Write(".aiserve/workflows/Greet.yml", "steps: [{type: print, text: 'hi {{ who }}'}]")
		Equal(t, s.ask(`/workflow greet who='you "two"'`).Text, `hi you "two"`)
		Contains(t, s.fails("/workflow gret"), "did you mean greet?")
		Contains(t, s.fails("/workflow greet who"), "neither NAME=VALUE")
		Contains(t, s.fails("/workflow none.yaml"), "none.yaml cannot be read")
	})
}

func TestAReplyThatIsNotWholeIsNeverWritten(t *testing.T) {
	t.Parallel()
	const code = "def a():\n    return 1\n\ndef b():\n    return 2\n"
	for want, script := range map[string]modeltest.Script{
		"incomplete":      func(w *modeltest.Writer) { w.Text("```python\ndef a(): pass\n```"); w.Finish("length") },
		"it was not used": func(w *modeltest.Writer) { w.Text("```python\ndef a(): pass\n```") },
		"empty":           modeltest.Say(" "),
		"not closed":      modeltest.Say("```python\ndef a(): pass"),
		"the text has 2":  modeltest.Say("```py\na = 1\n```\n```python\nb = 1\n```\n"),
		"no known value":  modeltest.Code("python", "a = 'MASKED_0123456789'"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- a.py --\n"+code, script)
			Contains(t, s.fails(s.flow("{type: read_file, path: a.py, var: a}", "{type: ai_call, prompt: '{{ a }}', var: b}",
				"{type: extract_code, from: '{{ b }}', language: py, var: c}", "{type: write_file, path: a.py, content: '{{ c }}'}")), want)
			Equal(t, s.Read("a.py"), code)
		})
	}
}

func TestAPromptIsRefusedRatherThanCut(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.txt --\n"+strings.Repeat("many words here\n", 3000))
	s.model.SetWindow(4096)
	Contains(t, s.fails(s.flow("{type: read_file, path: a.txt, var: a}", "{type: ai_call, prompt: '{{ a }}'}")), "step 2", "tokens")
	Equal(t, len(s.model.Requests()), 0)
}

func TestAWorkflowKeepsSecretsInTheirFiles(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\nKEY = '"+token+"'\n-- notes.md --\n"+token+"\n-- .env --\nA=canary\n")
	hidden := s.assistant.Mask(token)
	s.model.Then(modeltest.Say("NEW = '" + hidden + "'\n"))
	outcome := s.ask(s.flow("{type: read_file, path: a.py, var: a}", "{type: ai_call, prompt: '{{ a }}', var: b}", "{type: print, text: '{{ a }}'}",
		"{type: for_each, files: '*.{py,md}', steps: [{type: write_file, path: '{{ file }}', content: '{{ b }}'}]}",
		"{type: write_file, path: report.md, content: '{{ b }}'}"))
	Equal(t, []string{s.Read("a.py"), s.Read("notes.md"), s.Read("report.md")}, []string{"NEW = '" + token + "'\n", "NEW = '" + token + "'\n", "NEW = '" + hidden + "'\n"})
	Contains(t, s.fails(s.flow("{type: read_file, path: .env, var: a}")), "hold secrets")
	Lacks(t, s.model.Traffic()+outcome.Text+s.stored(), token, "canary")
}

func TestAPathFromAVariableStaysInside(t *testing.T) {
	t.Parallel()
	s := start(t, "-- ~/outside.txt --\ncanary\n")
	s.Link("link", s.Home)
	for _, path := range []string{"../home/outside.txt", s.Path("~/outside.txt"), "link/outside.txt"} {
		s.step(path, func(t *testing.T) {
			for _, step := range []string{"read_file, var: a, path", "write_file, content: a, path", "edit, prompt: a, path", "for_each, steps: [{type: print, text: a}], files"} {
				err := s.fails(s.flow("{type: "+step+": '{{ p }}'}") + " " + strconv.Quote("p="+path))
				Equal(t, strings.Contains(err.Error(), "outside the workspace") || strings.Contains(err.Error(), "no file that may be read"), true)
			}
		})
	}
	Contains(t, s.fails(s.flow("{type: write_file, path: .aiserve/config.toml, content: a}")), "only the user changes")
	Equal(t, s.Read("~/outside.txt"), "canary\n")
}

func TestAWriteKeepsWhatWasTypedSinceTheRead(t *testing.T) {
	t.Parallel()
	const lines = "one\n\n\n\ntwo\n"
	s := start(t, "-- a.txt --\n"+lines)
	s.open("a.txt", lines)
	s.model.Then(func(w *modeltest.Writer) {
		s.typeBefore("a.txt", "two", "typed ")
		modeltest.Say(strings.Replace(lines, "one", "ONE", 1))(w)
	})
	s.ask(s.flow("{type: read_file, path: a.txt, var: a}", "{type: ai_call, prompt: '{{ a }}', var: b}", "{type: write_file, path: a.txt, content: '{{ b }}'}"))
	Equal(t, s.buffer("a.txt"), "ONE\n\n\n\ntyped two\n")
}

func TestCommandsOfAWorkflowPassTheGate(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "")
	const value = `a'; touch x; "$(touch y)`
	run := s.flow(`{type: run, command: "printf %s '{{ v }}'", var: out, continue_on_error: true}`, "{type: print, text: '{{ out }}'}")
	s.step("a value is not evaluated", func(t *testing.T) {
		s.choices = []string{"Always allow"}
		Equal(t, s.ask(run+" "+strconv.Quote("v="+value)).Text, value)
		Contains(t, s.asked, "Run in the sandbox", "touch x")
		Equal(t, s.View().IsFile("x") || s.View().IsFile("y"), false)
	})

	s.step("a refusal stops the workflow", func(t *testing.T) {
		s.choices = []string{"Refuse"}
		Contains(t, s.fails(run+" v=other"), "step 1", "approval was refused")
		s.choices = []string{"Discard"}
		Contains(t, s.fails(s.flow("{type: write_file, path: a, content: a}", "{type: ai_call, prompt: a}")), "approval was refused")
		Equal(t, s.model.Traffic(), "")
	})
}

func TestAStepIsNotRetried(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.ask(s.flow("{type: write_file, path: a, content: a}", "{type: ai_call, prompt: one}", "{type: ai_call, prompt: '{{ v }}'}") + " v=/trust")
	s.Write("a", "typed since")
	s.restart()
	Contains(t, s.fails("/retry 1"), "step 2", "cannot be retried alone")
	Contains(t, s.fails("/retry"), "step 3", "cannot be retried alone")
	Equal(t, []any{s.Read("a"), len(s.model.Requests())}, []any{"typed since", 2})
}

func TestCancellingStopsAWorkflow(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Say("Whole."), modeltest.Pause("Half", nil))
	ctx, cancel := context.WithCancel(t.Context())
	s.onEvent = func(e event.Event) {
		if e == event.Event(event.Text{Text: "\n\nHalf"}) {
			cancel()
		}
	}
	outcome, err := s.try(ctx, command.Message{Text: s.flow("{type: ai_call, prompt: a}", "{type: ai_call, prompt: b, var: b}", "{type: write_file, path: b, content: '{{ b }}'}")})
	OK(t, err)
	Equal(t, []any{outcome.Finish, s.View().IsFile("b")}, []any{model.Cancelled, false})
}

func TestExampleWorkflows(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T, string){
		"review": func(t *testing.T, run string) {
			s := start(t, "-- src/main.py --\nprint(1)\n", modeltest.Say("Fine."), modeltest.Code("python", "# ... rest unchanged"))
			s.ask(run)
			Equal(t, s.Read("report.md"), "# Review of src/main.py\n\nFine.\n")
			s.ask(run)
			Contains(t, s.Read("report.md"), "rest unchanged")
		},
		"summaries": func(t *testing.T, run string) {
			s := start(t, "-- .gitignore --\nc.py\n-- src/a.py --\nA\n-- src/deep/b.py --\nB\n-- src/c.py --\nC\n", modeltest.Say("First."), modeltest.Say("Second."))
			s.ask(run)
			Equal(t, s.Read("FILES.md"), "# Files\n\n- `src/a.py`: First.\n- `src/deep/b.py`: Second.\n")
		},
		"sql": func(t *testing.T, run string) {
			s := start(t, "-- schema.sql --\nCREATE TABLE users (name TEXT);\n",
				modeltest.Say("No."), modeltest.Code("sqlite", "SELECT title FROM users;"), modeltest.Code("sql", "SELECT name FROM users;"))
			s.ask(run + ` question="who is there?"`)
			Contains(t, s.model.Last().Question(), "who is there?", "SELECT title", "no such column: title")
			Equal(t, s.Read("query.sql"), "SELECT name FROM users;\n")
		},
		"fix-tests": func(t *testing.T, run string) {
			needPython(t)
			adding := func(sign string) modeltest.Script {
				return modeltest.Code("python", fmt.Sprintf("def add(a, b):\n    return a %s b", sign))
			}
			s := start(t, `-- calc.py --
def add(a, b):
    return a - b
-- test_calc.py --
import unittest, calc
class T(unittest.TestCase):
    def test(self): self.assertEqual(calc.add(2, 3), 5)
`, modeltest.Say("I cannot tell."), adding("*"), adding("+"))
			Contains(t, s.ask(run+" file=calc.py").Text, "The tests pass.")
			Contains(t, s.model.Last().Question(), "6 != 5", "a * b")
			Equal(t, s.Read("calc.py"), "def add(a, b):\n    return a + b\n")
			s.ask(run + " file=calc.py")
			Equal(t, len(s.model.Requests()), 3)
		},
	}
	entries, err := os.ReadDir("../examples/workflows")
	OK(t, err)
	Equal(t, len(entries), len(tests))
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, exampleFlow(name))
		})
	}
}
