package assistant_test

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestTextThatIsNotUTF8IsNamedToTheUserAndTheModel(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		ask  func(*user)
	}{
		"a selection": {"old.py", func(s *user) { s.at(s.line("old.py", 1), "Explain.") }},
		"a mention":   {"old.py", func(s *user) { s.ask("Explain @old.py") }},
		"the rules":   {"AGENTS.md", func(s *user) { s.ask("Hello.") }},
		"read_file":   {"old.py", func(s *user) { s.use("read_file", `{"path":"old.py"}`) }},
		"a review":    {"old.py", func(s *user) { s.ask("/changes") }},
		"@diff":       {"old.py", func(s *user) { s.ask("Explain @diff") }},
	} {
		t.Run(name, func(t *testing.T) {
			s := committed(t, shop)
			s.Write(c.file, "print('Gr\xf6\xdfe')\n")
			c.ask(s)
			Contains(t, s.notices(), c.file+" is not UTF-8")
			Contains(t, s.model.Traffic(), "is not UTF-8")
		})
	}
}

func TestAnUnreadableIgnoreFileIsNamedOnceInATurn(t *testing.T) {
	s := start(t, "-- plans.txt --\ncanary\n")
	s.Write(".aiserveignore", "Pl\xe4ne/\n")
	Contains(t, s.use("read_file", `{"path":"plans.txt"}`), ".aiserveignore cannot be read")
	Equal(t, strings.Count(s.notices(), ".aiserveignore cannot be read"), 1)
	Lacks(t, s.model.Traffic(), "canary")
}

func TestAReviewClaimsNoChangesOnlyIfThereAreNone(t *testing.T) {
	s := committed(t, shop)
	s.Write(".env", "A=canary\n")
	Contains(t, s.ask("/changes").Text, "all were left out")
	Contains(t, s.notices(), ".env")
}

func TestACommitNamesWhatTheModelDidNotSee(t *testing.T) {
	s := committed(t, shop)
	s.Write("logo.png", "\x00\x01")
	s.Git("add", ".")
	s.ask("/commit")
	Contains(t, s.notices(), "not shown", "logo.png")
}

func TestAMentionedFolderSaysWhatItLeavesOut(t *testing.T) {
	s := start(t, "-- web/app.js --\nstart()\n-- web/.env --\nA=canary\n-- web/node_modules/x.js --\n")
	sent := s.sent(nil, "Explain @web/")
	Contains(t, sent, "start()", "web/node_modules (", "1 withheld path")
	Lacks(t, sent, ".env", "canary")
	Contains(t, s.notices(), "Left out of web/")
}

func TestOutputThatIsNotUTF8IsNamed(t *testing.T) {
	needSandbox(t)
	s := start(t, "")
	s.Write("old.txt", "Gr\xf6\xdfe\n")
	Contains(t, s.use("run", callRun("cat old.txt")), "output is not UTF-8")
	Contains(t, s.notices(), "output is not UTF-8")
}
