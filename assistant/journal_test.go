package assistant_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const notes = `-- .gitignore --
build/
*.log
-- a.txt --
one
two
three
-- docs/b.txt --
bee
-- build/out.bin --
built
-- app.log --
logged
`

// tree describes every file, folder and link of the workspace, apart from git's own.
func (s *user) tree() map[string]string {
	s.t.Helper()
	found := map[string]string{}
	OK(s.t, fs.WalkDir(os.DirFS(s.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		target, _ := os.Readlink(s.Path(name))
		data, _ := os.ReadFile(s.Path(name))
		found[name] = fmt.Sprintf("%v %s %s", info.Mode(), target, data)
		return err
	}))
	return found
}

// dieDuring runs a message, and ends the turn's goroutine as soon as a hook calls runtime.Goexit.
// Like a kill, that leaves the turn's work unfinished. It then starts aiserve anew.
func (s *user) dieDuring(text string) (died bool) {
	died = true
	var turn sync.WaitGroup
	turn.Go(func() {
		_, _ = s.try(s.t.Context(), command.Message{Text: text})
		died = false
	})
	turn.Wait()
	s.conversation = last[event.Start](s).Conversation
	s.onEvent, s.beforeApply, s.beforeApproval = nil, nil, nil
	if died {
		s.restart()
	}
	return died
}

func TestWhatACommandChangesIsShownAndUndone(t *testing.T) {
	needSandbox(t)
	for name, test := range map[string]struct{ line, shown string }{
		"a replacement":             {"sed -i s/two/2/ a.txt", "-two\n+2"},
		"a write of equal size":     {"printf 'ONE' | dd of=a.txt conv=notrunc", "+ONE"},
		"a write with the old time": {"cp -p a.txt /tmp/a; echo 'ONE two three' > a.txt; touch -r /tmp/a a.txt", "+ONE"},
		"git clean":                 {"git clean -fd", "-bee"},
		"a removed folder":          {"rm -r docs", "+++ /dev/null"},
		"a moved folder":            {"mv docs papers", "+++ b/papers/b.txt"},
		"a file moved out":          {"mv a.txt /tmp/", "-three"},
		"a mode":                    {"chmod 700 a.txt docs", "The mode of a.txt went from 644 to 700."},
		"a link":                    {"ln -sf docs/b.txt a.txt", "The link a.txt was changed."},
		"a file for a folder":       {"rm -r docs; echo x > docs; rm a.txt; mkdir a.txt; echo y > a.txt/y", "+y"},
		"binary and empty files":    {`printf '\0\1' > a.txt; mkdir -p x/y; touch x/y/empty`, "The file x/y/empty was created."},
		"only a folder":             {"mkdir empty", "Only folders have changed: empty/"},
		"an odd name":               {`echo x > $'new\nline\xff'`, "+x"},
		"the ignore rules":          {"rm .gitignore", "-build/"},
		"new ignore rules":          {"echo docs >> .gitignore; echo more >> docs/b.txt", "The withheld file docs/b.txt was changed."},
		"a failed command":          {"echo x > a.txt; exit 1", "+x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, notes)
			s.Git("init", "-q")
			s.Git("add", "a.txt", ".gitignore")
			before := s.tree()
			s.ask("/run " + test.line)
			after := s.tree()
			Contains(t, s.diffs(), test.shown)
			Contains(t, s.notices(), "The command changed", "/undo takes it back")
			s.restart()
			s.ask("/undo")
			Equal(t, s.tree(), before)
			s.ask("/undo undo")
			Equal(t, s.tree(), after)
		})
	}
}

func TestWhatGitHoldsIsRestoredWithItsRealBytes(t *testing.T) {
	needSandbox(t)
	s := start(t, "-- .gitattributes --\n*.crlf text eol=crlf\n*.rot filter=rot\n")
	for i := range 250 { // With this many, git's objects stand in for copies.
		s.Write(fmt.Sprintf("src/%d.txt", i), fmt.Sprintln(i))
	}
	s.Write("src/a.crlf", "a\r\nb\r\n")
	s.Write("src/a.rot", "plain\n")
	s.Git("init", "-q")
	s.Git("config", "filter.rot.clean", "tr a-z n-za-m")
	s.Git("add", ".")
	s.Git("commit", "-qm", "first")
	s.Write("src/1.txt", "X\n")
	s.Git("update-index", "--assume-unchanged", "src/2.txt")
	s.Write("src/2.txt", "Y\n")
	gitFiles := func() string { return s.Git("count-objects", "-v") + s.Git("for-each-ref") + s.Read(".git/index") }
	before, gitBefore := s.tree(), gitFiles()

	s.ask("/run rm -r src")
	pack, err := os.Stat(filepath.Join(s.assistant.Project(s.Root).Dir, "journal/baseline/pack"))
	OK(t, err)
	Equal(t, pack.Size() < 100, true)
	s.ask("/undo")
	Equal(t, s.tree(), before)
	Equal(t, gitFiles(), gitBefore)
}

func TestWhatIsNotCoveredIsNamedAndLeftAlone(t *testing.T) {
	needSandbox(t)
	t.Run("new build output is no change", func(t *testing.T) {
		s := start(t, notes)
		s.ask("/run echo x > build/new; echo x >> app.log; mkdir __pycache__; touch __pycache__/a.pyc")
		Equal(t, s.notices(), "")
	})
	t.Run("removed build output", func(t *testing.T) {
		s := start(t, notes)
		s.ask("/run rm -r build app.log")
		Contains(t, s.notices(), "changed build, which /undo cannot take back")
		Lacks(t, s.diffs(), "logged")
		s.ask("/undo")
		Equal(t, s.Read("app.log"), "logged\n") // A small ignored file may be the user's own.
	})
	t.Run("overwritten ignored files", func(t *testing.T) {
		s := start(t, notes+"-- docs/.gitignore --\nlocal.*\n-- docs/local.py --\nmine\n-- docs/local.db --\n\x00\n")
		Contains(t, s.use("run", callRun("echo x | tee docs/local.*")), "1 ignored or large entries cannot be undone")
		Contains(t, s.notices(), "changed docs/local.db, which /undo cannot take back")
		Lacks(t, s.diffs(), "mine")
		s.ask("/undo")
		Equal(t, s.Read("docs/local.py"), "mine\n")
	})
	t.Run("a small ignored folder", func(t *testing.T) {
		s := start(t, notes+"-- docs/.gitignore --\nscratch/\n-- docs/scratch/deep/idea.md --\nmine\n-- docs/scratch/state.txt --\n1\n")
		s.ask("/run echo 2 > docs/scratch/state.txt; echo x > docs/scratch/new")
		Equal(t, s.notices(), "")
		before := s.tree()
		for _, line := range []string{"rm -r docs/scratch", "rm docs/scratch/deep/idea.md", "rm -r docs"} {
			s.ask("/run " + line)
			Lacks(t, s.diffs()+s.notices(), "mine", "cannot take back")
			s.ask("/undo")
			Equal(t, s.tree(), before)
		}
	})
	t.Run("an ignored folder that moves with its parent", func(t *testing.T) {
		s := start(t, notes+"-- docs/build/site.html --\nbuilt\n")
		s.ask("/run mv docs manual")
		Contains(t, s.notices(), "docs/build (now manual/build)")
	})
	t.Run("a file that is moved out of an ignored folder", func(t *testing.T) {
		s := start(t, notes)
		s.ask("/run sleep 0.05") // The file must be older than the next command.
		s.ask("/run mv build/out.bin only-copy; echo x > a.txt")
		Contains(t, s.notices(), "only-copy, which /undo cannot take back")
		s.ask("/undo")
		Equal(t, s.Read("only-copy"), "built\n")
	})
}

func TestAWithheldFileIsRestoredButNeverShown(t *testing.T) {
	needSandbox(t)
	s := start(t, "-- .gitignore --\n.env\n-- api/.env --\nWORD=canary\n-- api/main.py --\nx = 1\n")
	before := s.tree()
	Lacks(t, s.use("run", callRun("mv api server")), ".env")
	Contains(t, s.diffs(), "The withheld file api/.env was deleted.")
	shown := s.diffs() + s.ask("/diff").Text + s.ask("/undo").Text + s.diffs()
	Equal(t, s.tree(), before)
	s.ask("And now?")
	Lacks(t, shown+s.model.Traffic()+s.stored(), "canary")
}

func TestRenamingAFolderExposesNoPrivateFile(t *testing.T) {
	needSandbox(t)
	for name, rules := range map[string]string{"a rule at the top": "-- .aiserveignore --\n/api/pay/\n", "a rule that moves along": "-- api/.aiserveignore --\npay/\n"} {
		t.Run(name, func(t *testing.T) {
			s := start(t, rules+"-- api/pay/all.csv --\ncanary\n-- api/main.py --\nx = 1\n")
			before := s.tree()
			s.use("run", callRun("mv api server"), "read_file", `{"path":"server/pay/all.csv"}`, "run", callRun("cat server/pay/all.csv"))
			Equal(t, s.Read("server/main.py"), "x = 1\n")
			s.ask("/undo")
			Equal(t, s.tree(), before)
			Lacks(t, s.model.Traffic()+s.stored(), "canary")
		})
	}
}

func TestUndoTurnTakesBackEditsAndCommandsAndKeepsLaterWork(t *testing.T) {
	needSandbox(t)
	s := start(t, notes)
	s.ask("/run echo earlier > earlier.txt")
	before := s.tree()
	s.model.Then(modeltest.Call("edit", replacements("a.txt", "one", "1")), modeltest.Call("run", callRun("sed -i s/^1/first/ a.txt; rm docs/b.txt")),
		modeltest.Call("create", `{"path":"new/deep/c.txt","content":"sea\n"}`))
	s.ask("Go.")
	diff := s.ask("/diff").Text
	Contains(t, diff, "+earlier", "-one\n+first\n", "-bee", "+sea")
	Lacks(t, diff, "+1\n")

	s.Write("a.txt", "first\ntwo\nthree\nmine\n")
	Contains(t, s.fails("/undo everything"), "write /undo, /undo turn")
	s.ask("/undo turn")
	before["a.txt"] += "mine\n"
	Equal(t, s.tree(), before)
	Lacks(t, s.ask("/diff").Text, "a.txt")
}

func TestUndoChangesNothingIfOneFileConflicts(t *testing.T) {
	s := start(t, notes)
	s.use("create", `{"path":"c.txt","content":"sea\n"}`)
	s.use("edit", replacements("a.txt", "one", "1", "docs/b.txt", "bee", "b"))
	s.Write("docs/b.txt", "mine\n")
	before := s.tree()
	Contains(t, s.fails("/undo"), "docs/b.txt has changed", "/undo skip")
	Equal(t, s.tree(), before)
	s.ask("/undo skip")
	Contains(t, s.ask("/undo").Text, "c.txt is undone")
	Equal(t, s.Read("docs/b.txt"), "mine\n")
}

func TestUndoNeverClaimsWhatItHasNotDone(t *testing.T) {
	t.Run("in another window's buffer", func(t *testing.T) {
		s := start(t, notes)
		s.open("a.txt", s.Read("a.txt"))
		s.use("edit", replacements("a.txt", "one", "1"))
		window := s.editor
		s.editor = s.Editor()
		Contains(t, s.fails("/undo"), "nothing was undone", "editor's buffer")
		s.editor = window
		s.ask("/undo")
		Equal(t, s.buffer("a.txt"), s.Read("a.txt"))
	})
	t.Run("taken back by hand", func(t *testing.T) {
		s := start(t, notes)
		s.use("edit", replacements("a.txt", "one", "1"))
		s.Write("a.txt", "one\ntwo\nthree\n")
		Contains(t, s.fails("/undo"), "taken back already")
		Contains(t, s.ask("/undo").Text, "no edit to take back")
	})
	t.Run("stashed for a while", func(t *testing.T) {
		s := start(t, notes)
		before := s.Read("a.txt")
		s.use("edit", replacements("a.txt", "one", "1"))
		edited := s.Read("a.txt")
		s.Write("a.txt", before)
		Contains(t, s.fails("/undo turn"), "taken back already")
		s.Write("a.txt", edited)
		Contains(t, s.ask("/diff").Text, "+1")
		s.ask("/undo")
		Equal(t, s.Read("a.txt"), before)
		s.Write("a.txt", edited)
		Contains(t, s.ask("/undo").Text, "no edit to take back")
	})
	t.Run("past the journal's limits", func(t *testing.T) {
		s := start(t, notes)
		s.use("edit", replacements("a.txt", "one", "1"))
		s.restart()
		OK(t, os.RemoveAll(s.assistant.Project(s.Root).Journal.Dir))
		Contains(t, s.fails("/undo"), "no longer has the change to a.txt", "30 days")
	})
}

func TestWhatOthersWriteDuringACommandIsNotItsChange(t *testing.T) {
	needSandbox(t)
	s := start(t, notes)
	s.open("a.txt", s.Read("a.txt"))
	other := start(t, "")
	other.Workspace, other.editor, other.env["HOME"] = s.Workspace, s.Editor(), s.Home
	other.restart()
	s.onEvent = func(e event.Event) {
		if update, ok := e.(event.ToolUpdate); ok && update.Status == event.Done { // The command has ended, and its changes are not yet read.
			s.typeBefore("a.txt", "one", "mine ")
			s.Write("a.txt", s.buffer("a.txt"))
			s.editor = s.editor.Save(s.URI("a.txt"))
			other.use("edit", replacements("docs/b.txt", "bee", "theirs"))
		}
	}
	s.ask("/run touch made")
	Equal(t, last[event.Edit](s).Paths, []string{"made"})
}

func TestAChangeThatWasCutShortCanBeUndone(t *testing.T) {
	t.Run("an edit", func(t *testing.T) {
		s := start(t, notes+"-- c.txt --\nsea\n")
		before := s.tree()
		s.open("c.txt", "sea\n")
		s.model.Then(modeltest.Call("edit", replacements("a.txt", "one", "1", "c.txt", "sea", "c", "docs/b.txt", "bee", "b")))
		s.beforeApply = runtime.Goexit
		Equal(t, s.dieDuring("Go."), true)
		Contains(t, s.Read("a.txt"), "1")
		s.ask("/undo")
		Contains(t, s.notices(), "after 1 of 3 files")
		Equal(t, s.tree(), before)
	})
	t.Run("a command", func(t *testing.T) {
		needSandbox(t)
		s := start(t, notes)
		before := s.tree()
		s.afterCommand(runtime.Goexit)
		Equal(t, s.dieDuring("/run rm -r docs; echo x >> a.txt"), true)
		s.conversation = ""
		s.ask("/undo")
		Contains(t, s.notices(), "aiserve ended", "while a command")
		Equal(t, s.tree(), before)
	})
	t.Run("a command whose file the user has written since", func(t *testing.T) {
		needSandbox(t)
		s := start(t, notes)
		s.afterCommand(runtime.Goexit)
		Equal(t, s.dieDuring("/run rm -r docs; echo spoilt > a.txt"), true)
		time.Sleep(clockTick)
		s.conversation = ""
		s.Write("a.txt", "spoilt\nmine\n")
		s.ask("/undo")
		Equal(t, []string{s.Read("a.txt"), s.Read("docs/b.txt")}, []string{"spoilt\nmine\n", "bee\n"})
		folder := earlierVersionNotice.FindStringSubmatch(s.notices())[2]
		earlier, err := os.ReadFile(filepath.Join(folder, "a.txt"))
		Equal(t, []any{string(earlier), err}, []any{"one\ntwo\nthree\n", nil})
	})
	t.Run("a command during which the project was renamed", func(t *testing.T) {
		needSandbox(t)
		s := start(t, notes)
		before := s.tree()
		s.afterCommand(func() { OK(t, os.Rename(s.Root, s.Root+" renamed")) })
		s.ask("/run rm -r docs")
		Contains(t, s.notices(), "give /undo in its new place")
		Contains(t, s.fails("/undo").Error(), "moved")
		s.Root, s.conversation, s.onEvent = s.Root+" renamed", "", nil
		s.editor = s.Editor()
		s.restart()
		s.ask("/undo")
		Equal(t, s.tree(), before)
	})
}

var earlierVersionNotice = regexp.MustCompile(`(\S+) changed after that.* are in (.*)\.`)

// clockTick is longer than the time within which a file's stamps cannot order two writes.
const clockTick = 15 * time.Millisecond

// afterCommand calls do when a command has ended, and its changes are not yet recorded.
func (s *user) afterCommand(do func()) {
	s.onEvent = func(e event.Event) {
		if update, ok := e.(event.ToolUpdate); ok && update.Output != "" {
			do()
		}
	}
}

func TestUndoTurnTakesBackAnUnsavedEditAndTheMoveOfItsFile(t *testing.T) {
	needSandbox(t)
	s := start(t, notes)
	before := s.tree()
	s.open("docs/b.txt", "bee\n")
	s.model.Then(modeltest.Call("edit", replacements("docs/b.txt", "bee", "b"), "run", callRun("mv docs manual")))
	s.ask("Go.")
	Equal(t, []string{s.buffer("docs/b.txt"), s.Read("manual/b.txt")}, []string{"b\n", "bee\n"})
	s.ask("/undo turn")
	Equal(t, s.buffer("docs/b.txt"), "bee\n")
	Equal(t, s.tree(), before)
}

func TestAFailedWriteTakesBackTheRestOfItsSet(t *testing.T) {
	s := start(t, notes+"-- c.txt --\nsea\n")
	s.open("c.txt", "sea\n")
	s.beforeApply = func() { s.Write("docs/b.txt", "mine\n") }
	Contains(t, s.use("edit", replacements("a.txt", "one", "1", "c.txt", "sea", "c", "docs/b.txt", "bee", "b")), "not applied", "docs/b.txt has changed")
	Equal(t, []string{s.Read("a.txt"), s.buffer("c.txt"), s.Read("docs/b.txt")}, []string{"one\ntwo\nthree\n", "sea\n", "mine\n"})
	Contains(t, s.ask("/undo").Text, "no edit to take back")
}

func TestARootThatIsRenamedDuringATurnIsNotMadeAgain(t *testing.T) {
	for name, replaced := range map[string]bool{"and gone": false, "and replaced": true} {
		t.Run(name, func(t *testing.T) {
			s := start(t, notes)
			s.beforeApproval = func() {
				OK(t, os.Rename(s.Root, s.Root+" renamed"))
				if replaced {
					OK(t, os.Mkdir(s.Root, 0o755))
				}
			}
			Contains(t, s.use("create", `{"path":"new/c.txt","content":"sea"}`), "moved or deleted")
			entries, err := os.ReadDir(s.Root)
			Equal(t, []any{len(entries), err == nil}, []any{0, replaced})
		})
	}
}

func TestDeletingAConversationDeletesItsJournal(t *testing.T) {
	needSandbox(t)
	s := start(t, "-- a.txt --\ncanary\n")
	s.ask("/run mv a.txt /tmp/; mkdir /tmp/locked; touch /tmp/locked/x; chmod 500 /tmp/locked")
	journal := s.assistant.Project(s.Root).Journal.Dir
	held := func() (all string) {
		OK(t, filepath.WalkDir(journal, func(path string, entry fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path)
			if info, _ := entry.Info(); !strings.Contains(path, "scratch") && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is not private", path)
			}
			all += string(data)
			return err
		}))
		return all
	}
	Contains(t, held(), "canary")
	s.ask("/delete " + s.conversation)
	Lacks(t, held(), "canary")
}

func TestTheModeHoldsFromTheNextEffectOn(t *testing.T) {
	for name, change := range map[string]func(s *user, conversation string){
		"in the settings": func(s *user, _ string) { s.Write("~/.config/aiserve/config.toml", `mode = "read-only"`) },
		"by /mode": func(s *user, conversation string) {
			turn := assistant.Turn{Message: command.Message{Text: "/mode read-only"}, Conversation: conversation, Editor: s.now()}
			_, err := s.assistant.Run(s.t.Context(), turn, &user{})
			OK(s.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, notes)
			s.use("edit", replacements("a.txt", "one", "1"))
			s.beforeApproval = func() { change(s, s.conversation) }
			Contains(t, s.use("edit", replacements("a.txt", "two", "2")), "read-only")
			Equal(t, last[event.ToolUpdate](s).Status, event.Refused)
			Contains(t, s.fails("/undo"), "read-only")
			Equal(t, s.Read("a.txt"), "1\ntwo\nthree\n")
		})
	}
}

func TestEveryToolCallHasAnIDAndAStatus(t *testing.T) {
	s := start(t, notes)
	s.choices = []string{"Apply", "Discard"}
	s.use("read_file", `{"path":"a.txt"}`, "read_file", `{"path":"none"}`, "edit", replacements("a.txt", "one", "1"), "edit", replacements("a.txt", "two", "2"))
	statuses := func(events []event.Event) (found []string) {
		positions := map[string]int{}
		for _, each := range events {
			switch each := each.(type) {
			case event.ToolStart:
				positions[each.ID], found = len(found), append(found, string(each.Status))
			case event.ToolUpdate:
				found[positions[each.ID]] += " " + string(each.Status)
			}
		}
		return found
	}
	Equal(t, statuses(s.events), []string{"running done", "running failed", "running waiting running done", "running waiting refused"})
	s.restart()
	Equal(t, statuses(s.transcript().Turns[0].Events), []string{"running done", "running failed", "running done", "running refused"})
}

func TestASecretGoesToANewPlaceOnlyIfTheUserApprovesExactlyThat(t *testing.T) {
	withPlaceholder := func(t *testing.T) (*user, string) {
		s := start(t, "-- config.py --\nTOKEN = \""+token+"\"\nx = 1\n")
		s.ask("/mode accept-edits")
		return s, regexp.MustCompile(`MASKED_\w+`).FindString(s.sent(nil, "@config.py"))
	}
	t.Run("its own file needs no question", func(t *testing.T) {
		s, placeholder := withPlaceholder(t)
		s.use("edit", replacements("config.py", "x = 1", "OTHER = \""+placeholder+"\""))
		Equal(t, []int{len(s.asked), strings.Count(s.Read("config.py"), token)}, []int{0, 2})
	})
	t.Run("another file", func(t *testing.T) {
		s, placeholder := withPlaceholder(t)
		s.choices = []string{""}
		Contains(t, s.use("create", `{"path":"README.md","content":"Use `+placeholder+`."}`), "a made-up value")
		Contains(t, s.asked, "REAL VALUE of the secret "+placeholder+" into README.md")
		s.choices = []string{""}
		s.ask("/apply")
		Equal(t, s.View().IsFile("README.md"), false)
		s.ask("/apply")
		Contains(t, s.Read("README.md"), token)
	})
	t.Run("a command", func(t *testing.T) {
		needSandbox(t)
		s, placeholder := withPlaceholder(t)
		line := callRun("echo 'KEY = \"" + placeholder + "\"' > config.py")
		s.choices = []string{"Always allow", ""}
		Contains(t, s.use("run", line), "change that file with an edit")
		s.use("run", line)
		Contains(t, s.asked, "REAL VALUE")
		Equal(t, s.Read("config.py"), "KEY = \""+token+"\"\n")
		Contains(t, s.use("run", callRun("echo MASKED_0123456789 > config.py")), "not known")
		Lacks(t, s.model.Traffic()+s.stored(), token)
	})
}
