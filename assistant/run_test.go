package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/support/sqlite"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAlwaysAllowCoversOneExactCommandInOneWorkspace(t *testing.T) {
	needSandbox(t)
	t.Setenv("SOME_API_KEY", "canary")
	s := start(t, "-- key.txt --\n"+token+"\n")
	s.choices = []string{"Always allow"}
	line := "cat key.txt; echo $SOME_API_KEY; exit 3"
	s.step("the same command, after a restart", func(t *testing.T) {
		Contains(t, s.use("run", callRun(line)), "MASKED_", "(exit status 3)")
		s.restart()
		s.use("run", callRun(line))
		Equal(t, len(s.asked), 0)
	})

	s.step("no other command", func(t *testing.T) {
		s.choices = []string{"", "", ""}
		s.use("run", callRun(line+" && touch x"), "run", callRun(line+"\n\x1b[2Ktouch x"), "run", fmt.Sprintf(`{"command":%q,"network":true}`, line))
		Contains(t, s.asked, "&& touch x", `\n\x1b[2Ktouch x`, "WITH THE NETWORK")
		Lacks(t, s.model.Traffic(), "canary", token)
	})

	s.step("no other workspace", func(t *testing.T) {
		other := start(t, "")
		other.env["HOME"] = s.Home
		other.use("run", callRun(line))
		Equal(t, len(other.asked), 1)
	})
}

func TestATrustedCheckSendsFailuresBackABoundedNumberOfTimes(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s, _, _ := editing(t, modeltest.Code("go", newTotal))
	s.step("an untrusted check does not run", func(t *testing.T) {
		s.Write(".aiserve/config.toml", `check = "grep 'sum := 2' cart.go || { echo want two; exit 1; }"`)
		s.at(s.Marked, "/edit start later")
		Equal(t, len(s.model.Requests()), 1)
	})

	s.ask("/trust")
	starting := func(n string) modeltest.Script { return modeltest.Code("go", strings.Replace(newTotal, "1", n, 1)) }
	s.step("a failure goes back", func(t *testing.T) {
		s.model.Then(starting("3"), starting("2"))
		s.at(s.Marked, "/edit start later")
		Contains(t, s.model.Last().Question(), "want two", "sum := 3")
		Contains(t, s.buffer("cart.go"), "sum := 2")
	})

	s.step("the attempts are bounded", func(t *testing.T) {
		s.model.Forget()
		s.model.Then(starting("4"), starting("5"), starting("6"), starting("7"))
		s.at(s.Marked, "/edit start later")
		Contains(t, s.notices(), "still fails")
		Equal(t, len(s.model.Requests()), 3)
	})
}

func TestRunFeedsAShellBlockBack(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "", modeltest.Code("console", "$ cat missing.txt\nhello"), modeltest.Code("sh", "echo hello"))
	s.ask("How?")
	s.ask("/run")
	Contains(t, s.asked, "sandbox: cat missing.txt [")
	Contains(t, s.model.Last().Question(), "No such file", "It failed")
	s.ask("/run")
	Equal(t, len(s.model.Requests()), 2)
	Contains(t, s.sent(nil, "Thanks."), "hello\n(exit status 0)")
}

func TestSQLRunsOnACopy(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .gitignore --\n*.db\n")
	db, err := sqlite.Open(s.Path("shop.db"), "journal_mode(wal)")
	OK(t, err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, NULL), (2, 'x')")
	OK(t, err)

	s.step("a change does not reach the database", func(t *testing.T) {
		s.model.Then(modeltest.Code("sql", "DELETE FROM t WHERE a = 2; SELECT * FROM t;"), modeltest.Code("sql", "VACUUM INTO '"+s.Path("out")+"'"))
		s.ask("How?")
		s.ask("/run shop.db")
		Contains(t, s.events, "a | b\n1 | NULL")
		var rows int
		OK(t, db.QueryRow("SELECT count(*) FROM t").Scan(&rows))
		Equal(t, rows, 2)
	})

	s.step("no other file is read or written", func(t *testing.T) {
		s.ask("/run")
		Contains(t, s.model.Last().Question(), "no such table")
		s.ask("/run")
		Equal(t, s.View().IsFile("out"), false)
		s.Write(".gitignore", "data/\n")
		s.Write(".aiserveignore", "users.db\n")
		s.Write("data/users.db", "")
		Contains(t, s.fails("/run data/users.db\n```sql\nSELECT 1\n```"), "may be read")
		Contains(t, s.fails("/run ../home/x.db\n```sql\nSELECT 1\n```"), "no file of this workspace")
	})
}

func TestRunTakesATypedCommand(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- a.db --\ntext\n")
	s.ask("/run wc -c a.db; exit 3")
	Contains(t, s.asked, "sandbox: wc -c a.db; exit 3 [")
	s.ask("/run cat a.db")
	Equal(t, s.model.Traffic(), "")
	Contains(t, s.sent(nil, "Why?"), "5 a.db\n(exit status 3)", "cat a.db")
	s.model.Then(modeltest.Say("We counted bytes."))
	s.ask("/compact")
	s.ask("/run echo after$((1+1))")
	Contains(t, s.sent(nil, "And now?"), "We counted bytes.", "after2")
	s.choices = []string{"Refuse"}
	Contains(t, s.fails("/run touch b"), "approval was refused")
	Equal(t, s.View().IsFile("b"), false)
}

func TestACommandOfSeveralLinesIsShownAsNumberedLines(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "")
	s.use("run", callRun("cat > __init__.py <<E\ndatabase:\n  password: Vel0city-mango-58\nE"))
	Contains(t, s.asked, "sandbox: these 4 lines\n 1| cat > __init__.py <<E\n 2| database:\n 3|   password: MASKED_")
	Contains(t, s.ask("/undo").Text, "`__init__.py` is undone")
}

func TestAFormatterChangesAnUnsavedBufferAndKeepsTheTyping(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- a.txt --\nsaved\n")
	s.open("a.txt", "ugly\n\n\n\nlast\n")
	s.onEvent = func(e event.Event) {
		if _, printed := e.(event.Output); printed {
			s.typeBefore("a.txt", "last", "typed ")
			s.Write("build/typed", "")
		}
	}
	s.Write(".gitignore", "build/\n")
	Contains(t, s.use("run", callRun("echo started; until test -e build/typed; do sleep 0.02; done; sed -i s/ugly/neat/ a.txt")), "exit status 0", "It changed a.txt")
	Equal(t, s.buffer("a.txt")+s.Read("a.txt"), "neat\n\n\n\ntyped last\nsaved\n")
	s.ask("/undo")
	Equal(t, s.buffer("a.txt"), "ugly\n\n\n\ntyped last\n")
	Contains(t, s.use("run", callRun(`printf '\0' > a.txt`)), "no longer be text")
	Equal(t, s.buffer("a.txt"), "ugly\n\n\n\ntyped last\n")
}

func TestACommandCanTakeAFileFromUnderItsUnsavedBuffer(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "-- a.txt --\nsaved\n")
	s.open("a.txt", "typed\n")
	s.step("it is written anew", func(t *testing.T) {
		s.ask("/run sed -i.bak s/t/T/ a.txt")
		Equal(t, s.buffer("a.txt")+s.Read("a.txt")+s.Read("a.txt.bak"), "Typed\nsaved\ntyped\n")
		s.ask("/undo turn")
		Equal(t, s.buffer("a.txt")+s.Read("a.txt"), "typed\nsaved\n")
	})
	s.step("its typing is removed", func(t *testing.T) {
		s.ask("/mode auto")
		s.choices = []string{"Take back"}
		s.ask("/run echo saved > a.txt")
		Contains(t, s.asked, "removes text that you have not saved")
		Equal(t, s.buffer("a.txt"), "typed\n")
	})
	s.step("it is moved", func(t *testing.T) {
		s.ask("/run mv a.txt b.txt")
		Equal(t, s.Read("b.txt"), "typed\n")
		s.ask("/undo")
		Equal(t, s.buffer("a.txt")+s.Read("a.txt"), "typed\nsaved\n")
	})
	s.step("it is removed, and then its buffer is closed", func(t *testing.T) {
		s.ask("/run rm a.txt")
		s.editor = s.editor.Close(s.URI("a.txt"))
		s.ask("/undo")
		Equal(t, s.Read("a.txt"), "typed\n")
	})
}

// A command that was killed may have left unsaved text on disk, and the next process does not know that.
func TestAnUndoOnDiskLeavesTheTypingInABufferThatLacksTheChange(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.txt --\none\n\n\nfour\n")
	s.ask("/run sed -i s/one/ONE/ a.txt; echo typed >> a.txt")
	s.open("a.txt", "one\n\n\nfour\ntyped\n")
	s.ask("/undo")
	Equal(t, s.buffer("a.txt")+s.Read("a.txt"), "one\n\n\nfour\ntyped\n"+"one\n\n\nfour\n")
}

func TestTheModelIsToldWhenThereIsNobodyToAsk(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Call("run", callRun("true"), "create", `{"path":"a.txt","content":"a"}`))
	_, err := s.tryAs(t.Context(), event.Unattended{}, command.Message{Text: "Go."})
	OK(t, err)
	Equal(t, strings.Count(fmt.Sprint(s.model.Last().Messages), "nobody to ask"), 2)
}
