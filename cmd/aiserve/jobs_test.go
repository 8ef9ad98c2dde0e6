//go:build unix

package main

import (
	"os"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestRunApprovesOnlyWhatIsRoutineAndOnlyWithYes(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("One."), modeltest.Say("Two."))
	s.Write("sub/w.yaml", "steps:\n- {type: ai_call, prompt: '{{ ask }}', var: a}\n- {type: write_file, path: '{{ to }}', content: '{{ a }}'}\n")
	const ask = `ask=a, "b" \ 'c'` + "\n--dry-run"
	s.step("a dry run", func(t *testing.T) {
		stdout, _ := s.run(0, "run", "w.yaml", "--var", ask, "--var", "to=out.md", "--dry-run", "--yes")
		Contains(t, stdout, "2 write_file out.md")
		Equal(t, s.model.Traffic(), "")
	})

	s.step("a routine edit", func(t *testing.T) {
		_, stderr := s.run(1, "run")
		Contains(t, stderr, "write aiserve run FILE.yaml")
		s.run(1, "run", "w.yaml", "--var", ask, "--var", "to=out.md")
		Equal(t, s.View().IsFile("out.md"), false)
		stdout, stderr := s.run(0, "run", "w.yaml", "--var", ask, "--var", "to=out.md", "--yes")
		Equal(t, []string{stdout, s.Read("out.md"), "ask=" + s.model.Last().Question()}, []string{"Two.\n", "Two.", ask})
		Contains(t, stderr, "1 ai_call", "2 write_file out.md")
	})

	s.step("an edit with a warning, and the network", func(t *testing.T) {
		s.run(1, "run", "w.yaml", "--var", ask, "--var", "to=.gitignore", "--yes")
		s.Write("sub/w.yaml", "steps: [{type: run, command: touch made, network: true}]")
		_, stderr := s.run(1, "run", "w.yaml", "--yes")
		Contains(t, stderr, "approval was refused")
		Equal(t, s.View().IsFile(".gitignore") || s.View().IsFile("made"), false)
	})
}

func TestReviewAndCommitBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("No problems."), modeltest.Say("Add a cart"), modeltest.Say("Add it"), modeltest.Say("Add the cart"))
	s.step("review", func(t *testing.T) {
		s.env = append(s.env, "PATH="+os.Getenv("PATH"))
		_, stderr := s.run(1, "review")
		Contains(t, stderr, "not a git repository")
		s.Git("init", "-q")
		s.Git("add", "sub/cart.go")
		stdout, _ := s.run(0, "review", "--staged", "--focus", "overflow")
		Equal(t, stdout, "No problems.\n")
		Contains(t, s.model.Last().Question(), "+\treturn Price()", "return 42", "overflow")
	})

	s.step("commit with no terminal", func(t *testing.T) {
		stdout, stderr := s.run(1, "commit")
		Equal(t, []string{stdout, s.Git("rev-list", "--all")}, []string{"Add a cart\n", ""})
		Contains(t, stderr, "nothing was committed")
	})

	s.step("commit at a terminal", func(t *testing.T) {
		s.Write("~/.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
		y := s.inTerminal(s.command("commit"), 120, 20)
		y.see("Refuse")
		y.press("n\r", "nothing was committed")
		y.ends(1)
		y = s.inTerminal(s.command("commit"), 120, 20)
		y.see("Refuse")
		y.press("y\r", "1 file changed")
		y.ends(0)
		Equal(t, s.Git("log", "--format=%s"), "Add the cart\n")
	})
}
