//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	password   = "Zq81mmTx.Quail"
	withSecret = `DB_PASSWORD = "` + password + `"` + "\n"
)

// copyingShell has a model that writes the first placeholder of its prompt into its code.
func copyingShell(t *testing.T) (s *shell) {
	s = newShell(t, func(w *modeltest.Writer) {
		placeholder := regexp.MustCompile(`MASKED_[0-9a-f]{10}`).FindString(s.model.Last().Question())
		modeltest.Say("```py\nDB_PASSWORD = \"" + placeholder + "\"\n```")(w)
	})
	s.Write("sub/config.py", withSecret)
	return s
}

func TestCodeGetsAValueBackOnlyWhereItCameFrom(t *testing.T) {
	t.Parallel()
	const spelt = `DB_PASSWORD = "MASKED_0123456789"` + "\n"
	for name, c := range map[string]struct {
		input, args, code, complaint string
		status                       int
	}{
		"piped in":               {input: withSecret, args: "tidy", code: withSecret},
		"piped in as a question": {input: "tidy\n" + withSecret, code: withSecret},
		"in the named file":      {args: "config.py tidy", code: withSecret},
		"spelt out in the input": {input: spelt, args: "tidy", code: spelt},
		"in another file":        {args: "tidy @sub/config.py", status: 1, complaint: "there is no terminal"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := copyingShell(t)
			s.input = c.input
			stdout, stderr := s.run(c.status, strings.Fields("ask --code "+c.args)...)
			Equal(t, stdout, c.code)
			Contains(t, stderr, c.complaint)
			Lacks(t, stderr+s.model.Last().Prompt(), password)
		})
	}
}

func TestCodeWithAnUnknownPlaceholderIsNotPrinted(t *testing.T) {
	t.Parallel()
	stdout, stderr := newShell(t, modeltest.Say("```\nkey = MASKED_01234567\n```")).run(1, "ask", "--code", "a script")
	Equal(t, stdout, "")
	Contains(t, stderr, "MASKED_01234567, whose real value is not known")
}

func TestCodeAsksAtTheTerminalAboutAValueFromElsewhere(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"y": withSecret, "n": ""} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			s := copyingShell(t)
			var stdout strings.Builder
			command := s.command("ask", "--code", "tidy @sub/config.py")
			command.Stdout = &stdout
			y := s.inTerminal(command, 200, 40)
			y.see("y/n?")
			Contains(t, y.screen(), `DB_PASSWORD = "MASKED_`)
			_, _ = y.keys.WriteString(answer + "\r")
			Equal(t, command.Wait() == nil, want != "")
			Equal(t, stdout.String(), want)
		})
	}
}

func TestCodeLeavesItsInstructionOutOfTheTitle(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("```sh\nls\n```"))
	s.run(0, "ask", "--code", "a script")
	Contains(t, s.model.Last().Question(), "a script\n\nPut the code in one fenced block.")
	stdout, _ := s.run(0, "ask", "/list")
	Contains(t, stdout, "1. a script (")
}
