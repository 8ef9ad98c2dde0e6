package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// startCommitted starts a user in auto mode, in a repository that holds an archive.
func startCommitted(t *testing.T, archive string) *user {
	s := start(t, archive)
	s.Commit(".")
	s.Git("config", "user.name", "Test")
	s.Git("config", "user.email", "test@example.com")
	s.ask("/mode auto")
	return s
}

func TestAnUndoSaysWhatItLeavesBehind(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	const project = "-- a.txt --\none\n-- b.txt --\nb\n-- .gitignore --\nnode_modules\n.venv\n__pycache__\n*.tmp\n"
	edit, commit := modeltest.Call("edit", replacements("a.txt", "one", "1")), modeltest.Call("commit", `{"message":"Count","paths":["a.txt"]}`)
	for name, test := range map[string]struct {
		line, undo, stays string
	}{
		"a package":            {"mkdir node_modules/clsx; touch node_modules/.lock; echo c >> b.txt", "/undo", "node_modules/clsx"},
		"many packages":        {"cd node_modules; mkdir a b c d", "/undo turn", "node_modules/"},
		"a Python package":     {"touch .venv/lib/python3.12/site-packages/six.py", "/undo turn", ".venv/"},
		"an ignored file":      {"touch x.tmp", "/undo turn", "x.tmp"},
		"a cache":              {"mkdir __pycache__", "/undo turn", ""},
		"another step's files": {"touch x.tmp", "/undo", ""},
		"nothing":              {"cat node_modules/old/index.js", "/undo turn", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startCommitted(t, project)
			for _, name := range []string{"node_modules/old/index.js", ".venv/pyvenv.cfg", ".venv/lib/python3.12/site-packages/old.py"} {
				s.Write(name, "")
			}
			s.model.Then(edit, modeltest.Call("run", callRun("sleep 0.02; "+test.line))) // A file system's clock ticks coarsely.
			s.ask("Go.")
			if text := strings.ReplaceAll(s.ask(test.undo).Text, `\`, ""); test.stays == "" {
				Equal(t, text, "The change to a.txt is undone.\n")
			} else {
				Contains(t, text, "is undone. What commands did to "+test.stays+" stays")
			}
		})
	}
	t.Run("a commit", func(t *testing.T) {
		t.Parallel()
		s := startCommitted(t, project)
		s.model.Then(edit, commit)
		s.ask("Go.")
		s.restart()
		stays := "The commit " + s.Git("rev-parse", "HEAD")[:7] + " stays"
		Contains(t, s.ask("/undo turn").Text, stays)
		Contains(t, s.sent(nil, "And now?"), stays)
		Contains(t, s.ask("/diff last").Text, "-1\n+one")
	})
	t.Run("a commit that the user has dropped", func(t *testing.T) {
		t.Parallel()
		s := startCommitted(t, project)
		s.model.Then(edit, commit)
		s.ask("Go.")
		s.Git("reset", "-q", "HEAD~")
		Equal(t, s.ask("/undo").Text, "The change to a.txt is undone.\n")
	})
}

func TestACommitNamesOnlyRealChangesFromOutside(t *testing.T) {
	t.Parallel()
	s := startCommitted(t, "-- a.txt --\none\n-- b.txt --\ntwo\n")
	const commit = `{"message":"Count\n\nWith digits.","paths":["."]}`
	s.use("edit", replacements("a.txt", "one", "1"), "create", `{"path":"c.txt","content":"c\n"}`, "commit", commit)
	Contains(t, s.asked, "Stage and commit a.txt, c.txt? The repository's hooks will run. The message is:\n| Count\n|\n| With digits.")
	Equal(t, last[event.Edit](s).ShownBy, "/diff")

	s.Write("b.txt", "two\nmine\n")
	s.use("edit", replacements("a.txt", "1", "I", "b.txt", "two", "2"), "commit", commit)
	Contains(t, s.asked, "Stage and commit a.txt, b.txt, with changes to b.txt from outside this conversation?")
	Equal(t, last[event.Edit](s).ShownBy, "")
}

func TestADiffThatAwaitsAVerdictIsNeverSummedUp(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.txt --\none\n-- b.txt --\nb\n-- .gitignore --\nold\n")
	shownBy := func(call ...string) string {
		s.use(call...)
		return last[event.Edit](s).ShownBy
	}
	Equal(t, shownBy("edit", replacements("a.txt", "one", "1")), "")
	Equal(t, shownBy("delete", `{"path":"b.txt"}`), "")
	s.ask("/mode auto")
	Equal(t, shownBy("edit", replacements(".gitignore", "old", "new")), "")
	Equal(t, shownBy("edit", replacements("a.txt", "1", "2")), "/diff")
	Equal(t, shownBy("delete", `{"path":"a.txt"}`), "/diff")
	Contains(t, s.notices(), "Deleted a.txt.")
}

func TestAMoveNamesTheImportsThatItBreaks(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		archive, from string
		named         []string
	}{
		"TypeScript": {`-- src/date-format.ts --
export const show = 1
-- src/a.ts --
import { show } from './date-format'
-- src/index.ts --
export * from './date-format'
-- src/barrel.ts --
import { show } from './index' // not date-format itself
-- src/old.js --
const format = require('./date-format')
-- other/date-format.ts --
export const show = 2
-- other/b.ts --
import { show } from './date-format'
`, "src/date-format.ts", []string{"src/a.ts:1", "src/index.ts:1", "src/old.js:1"}},
		"Python": {"-- pkg/__init__.py --\n-- pkg/text.py --\nx = y = 1\n-- pkg/a.py --\nfrom .text import x, y\n-- b.py --\nfrom pkg import text\n-- c.py --\nimport pkg.text\n-- d.py --\ntext = 1\n",
			"pkg/text.py", []string{"b.py:1", "c.py:1", "pkg/a.py:1"}},
		"a Go package":           {"-- go.mod --\nmodule m\n-- text/text.go --\npackage text\n-- a.go --\npackage m\n\nimport \"m/text\"\n", "text", []string{"a.go:3"}},
		"a file of a Go package": {"-- go.mod --\nmodule m\n-- text/text.go --\npackage text\n-- text/b.go --\npackage text\n-- a.go --\npackage m\n\nimport \"m/text\"\n", "text/text.go", nil},
		"C":                      {"-- util.h --\nint f(void);\n-- a.c --\n#include \"util.h\"\n", "util.h", []string{"a.c:1"}},
		"Java":                   {"-- p/Cart.java --\npackage p;\npublic class Cart {}\n-- q/A.java --\npackage q;\nimport p.Cart;\nclass A {}\n", "p/Cart.java", []string{"q/A.java:2"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, test.archive)
			var named []string
			for line := range strings.Lines(s.use("move", `{"from":"`+test.from+`","to":"moved"}`)[0]) {
				if place, _, found := strings.Cut(line, ": "); found {
					named = append(named, place)
				}
			}
			Equal(t, named, test.named)
			Equal(t, last[event.ToolStart](s).Subject, test.from+" to moved")
			Contains(t, s.notices(), "Moved "+test.from+" to moved.")
		})
	}
}

func TestATypedCommandCanAskForTheNetwork(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- a.txt --\n")
	s.ask("/mode auto")
	fetch := `python3 -c "import urllib.request as u; print(u.build_opener(u.ProxyHandler({})).open('` + s.model.URL + `/models').status)"`
	s.ask("/run " + fetch)
	Contains(t, last[event.ToolUpdate](s).Output, "write /run --network before it")
	Equal(t, last[event.ToolStart](s).WholeSubject(), fetch)
	s.ask("/run --network " + fetch)
	Contains(t, s.asked, "WITH THE NETWORK: python3")
	Equal(t, last[event.ToolUpdate](s).Output, "200\n(exit status 0)")
}

func TestAJobsEndIsToldOnce(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- a.txt --\n")
	s.use("run", `{"command":"sleep 600","background":true,"timeout":1}`)
	text := s.ask("/jobs stop 1").Text
	Equal(t, strings.Count(text+s.notices(), "stopped by the user"), 1)
	Contains(t, s.sent(nil, "Is it running?"), "stopped by the user")
}
