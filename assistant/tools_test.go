package assistant_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/llm/tokens"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestReadingAPartOfAFile(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	s.step("a range", func(t *testing.T) {
		Equal(t, s.use("read_file", `{"path":"a.txt","line":2,"end_line":2}`), []string{"a.txt, lines 2-2 of 3:\n2\ttwo\n"})
	})
	s.step("the rest of a long line", func(t *testing.T) {
		s.Write("long.txt", "short\n"+strings.Repeat("some words ", 2000)+"the end\n")
		column := regexp.MustCompile(`read on with column (\d+)`).FindStringSubmatch(s.use("read_file", `{"path":"long.txt"}`)[0])[1]
		Contains(t, s.use("read_file", `{"path":"long.txt","line":2,"column":`+column+`}`)[0], "the end")
	})
	s.step("an image", func(t *testing.T) {
		s.Write("dot.png", png)
		s.Write("build/dot.png", png)
		Contains(t, s.use("read_file", `{"path":"build/dot.png"}`)[0], "Error")
		Lacks(t, s.model.Last().Body, "data:image/png")
		s.use("read_file", `{"path":"dot.png"}`)
		Contains(t, s.model.Last().Body, "data:image/png")
	})
	s.step("an unknown argument", func(t *testing.T) {
		Contains(t, s.use("read_file", `{"path":"a.txt","offset":2,"limit":1}`)[0], "Error", "limit", "offset", "end_line")
	})
}

func TestFilePatternsAndContextLines(t *testing.T) {
	t.Parallel()
	s := start(t, notes+"-- docs/deep/c.md --\ntwo\n")
	listed := s.use("list_dir", `{"path":".","pattern":"*.txt"}`)[0]
	Contains(t, listed, "a.txt\ndocs/b.txt\n")
	Lacks(t, listed, "c.md")
	found := s.use("search", `{"query":"two","pattern":"*.txt","context":1}`)[0]
	Contains(t, found, "a.txt\n1- one\n2: two\n3- three\n")
	Lacks(t, found, "c.md")
}

func TestADefinitionLeavesOutTheRestOfALongDocstring(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\ndef pay():\n    \"\"\"Pays.\n\n"+strings.Repeat("    An example.\n", 20)+"    \"\"\"\n    return 1\n")
	shown := s.use("definition", `{"symbol":"pay"}`)[0]
	Contains(t, shown, "a.py:1\ndef pay():", "Pays.", "line 24", "return 1", "read_file")
	Lacks(t, shown, "An example.")
}

func TestMovingAndDeleting(t *testing.T) {
	t.Parallel()
	s := start(t, notes+"-- docs/.env --\nKEY=hunter2hunter2\n")
	before := s.tree()
	s.step("a folder leaves its private file behind", func(t *testing.T) {
		Contains(t, s.use("move", `{"from":"docs","to":"x/manual"}`, "delete", `{"path":"a.txt"}`)[0], "1 ignored or private")
		after := s.tree()
		Equal(t, []string{s.Read("x/manual/b.txt"), after["docs/.env"], after["docs/b.txt"], after["a.txt"]}, []string{"bee\n", before["docs/.env"], "", ""})
		s.ask("/undo turn")
	})
	for _, call := range [][]string{
		{"move", `{"from":"a.txt","to":"docs/b.txt"}`}, {"move", `{"from":"docs/.env","to":"open.txt"}`}, {"move", `{"from":"a.txt","to":"../a.txt"}`},
		{"move", `{"from":"a.txt","to":".aiserveignore"}`}, {"move", `{"from":"docs","to":"docs/in"}`}, {"delete", `{"path":"."}`}, {"delete", `{"path":"build"}`},
	} {
		Contains(t, s.use(call...)[0], "Error")
	}
	Equal(t, s.tree(), before)
}

func TestARenameIsOneEditThatListsItsDoubts(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\nclass Cart:\n    def total(self): pass\n-- b.py --\nfrom a import Cart\nCart().total()\ndef f(x): x.total()\n")
	before := s.tree()
	Contains(t, s.use("rename", `{"symbol":"Cart.total","to":"amount"}`)[0], "1 use in 1 file", "b.py:3: def f(x): x.total()")
	Contains(t, s.Read("a.py")+s.Read("b.py"), "def amount(", "Cart().amount()", "x.total()")
	Equal(t, len(s.asked), 1)
	s.ask("/undo")
	Equal(t, s.tree(), before)
}

func TestRewritingAndReplacing(t *testing.T) {
	t.Parallel()
	const rewrite = `{"path":"a.txt","content":"x = 1\ny = x\nz = x\n"}`
	s := start(t, notes)
	s.step("a file must have been read whole", func(t *testing.T) {
		Contains(t, s.use("read_file", `{"path":"a.txt","end_line":2}`, "create", rewrite)[1], "Error")
		s.use("read_file", `{"path":"a.txt"}`)
		s.Write("a.txt", "one\ntwo\nthree\nmine\n")
		Contains(t, s.use("create", rewrite)[0], "Error")
		Lacks(t, s.use("read_file", `{"path":"a.txt"}`, "create", rewrite)[1], "Error")
	})
	s.step("all faults are reported at once", func(t *testing.T) {
		Contains(t, s.use("edit", replacements("a.txt", "x", "w", "a.txt", "y = xx", "y"))[0], "3 places", "y = x")
	})
	s.step("every occurrence", func(t *testing.T) {
		s.use("edit", `{"edits":[{"path":"a.txt","old":"x","new":"w","all":true}]}`)
		Equal(t, s.Read("a.txt"), "w = 1\ny = w\nz = w\n")
	})
}

func TestCommittingWhatIsNotStaged(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	s.Commit(".")
	s.Git("config", "user.name", "Tester")
	s.Git("config", "user.email", "tester@example.com")
	s.env["AISERVE_MODE"] = "auto"
	s.Write("a.txt", "changed\n")
	s.Write("docs/new.txt", "new\n")
	s.Write("docs/.env", "KEY=hunter2hunter2\n")
	lastCommit := func() []string { return strings.Fields(s.Git("show", "--name-only", "--format=%s")) }
	s.step("the tool asks, and takes only the named files that are not withheld", func(t *testing.T) {
		s.use("commit", `{"message":"Docs","paths":["docs"]}`)
		Equal(t, len(s.asked), 1)
		Contains(t, s.diffs(), "+new")
		Lacks(t, s.diffs(), "changed", "hunter2")
		Equal(t, lastCommit(), []string{"Docs", "docs/new.txt"})
	})
	s.step("the command offers to stage, and drafts again for a reason", func(t *testing.T) {
		s.model.Then(modeltest.Say("Long"), modeltest.Say("Short"))
		host := &objector{user: s}
		s.onEvent = func(event.Event) {
			if s.onEvent != nil && last[event.Text](s).Text == "Long" {
				host.reasons, s.onEvent = []string{"make it shorter"}, nil
			}
		}
		_, err := s.tryAs(t.Context(), host, command.Message{Text: "/commit"})
		OK(t, err)
		Contains(t, s.model.Last().Question(), "make it shorter")
		Equal(t, lastCommit(), []string{"Short", "a.txt"})
	})
}

func TestInfoCountsToolsAndTheirResults(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	s.Write("long.txt", strings.Repeat("A line of ordinary words.\n", 400))
	s.use("read_file", `{"path":"long.txt"}`)
	shown := regexp.MustCompile(`about ([\d,]+) go`).FindStringSubmatch(s.ask("/info").Text)[1]
	estimate, _ := strconv.Atoi(strings.ReplaceAll(shown, ",", ""))
	s.ask("Go on.")
	if sent := tokens.Estimate(s.model.Last().Body); estimate < sent*2/3 || estimate > sent*3/2 {
		t.Errorf("/info said %d tokens, and the request has about %d", estimate, sent)
	}
}

func TestACommandsColoursDoNotReachTheModel(t *testing.T) {
	t.Parallel()
	s := start(t, notes+"-- coloured.txt --\n\x1b[32m3 \x1b[1;31mfailed\x1b[0m\x1b[K!\n")
	Contains(t, s.use("run", `{"command":"cat coloured.txt"}`)[0], "3 failed!\n")
}
