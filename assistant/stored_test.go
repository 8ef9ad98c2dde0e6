package assistant_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session"
	. "aiserve/assistant/workspace/workspacetest"
)

func (s *user) transcript() session.Transcript {
	transcript, err := s.assistant.Transcript(s.editor, nil, s.conversation)
	OK(s.t, err)
	return transcript
}

func (s *user) questions() (texts []string) {
	for _, turn := range s.transcript().Turns {
		texts = append(texts, turn.Text)
	}
	return texts
}

func (s *user) found(query string) (titles []string) {
	found, err := s.assistant.Conversations(s.editor, nil, query, 10)
	OK(s.t, err)
	for _, c := range found {
		titles = append(titles, c.Title)
	}
	return titles
}

func TestATranscriptDrawsLikeTheLiveTurn(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"9 / 10","new":"8 / 10"}]}`), modeltest.Say("<think>Hm.</think>", "Done."))
	s.at(s.Marked, "/review closely")
	drawn := func(events []event.Event) (text string) {
		for _, e := range events {
			update, isUpdate := e.(event.ToolUpdate)
			if e.Type() != "notice" && e.Type() != "start" && (!isUpdate || update.Status == event.Done) {
				text += string(event.JSON(e)) + "\n"
			}
		}
		return text
	}
	s.restart()
	turn := s.transcript().Turns[0]
	Equal(t, drawn(turn.Events), drawn(s.events))
	Equal(t, []any{turn.Text, turn.Root, turn.Finish}, []any{"/review closely", s.Root, model.Stop})
}

func TestTheLastTurnsAreTheEndOfTheWholeTranscript(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	s := start(t, shop, slices.Repeat([]modeltest.Script{modeltest.Say("Yes.\n\n```\nyes\n```\n")}, 40)...)
	s.ask("Question")
	for step := range 40 {
		questions := s.transcript().Questions()
		switch text := fmt.Sprint("Question ", step); random.IntN(6) {
		case 0:
			s.ask("/retry")
		case 1:
			replaced := questions[len(questions)-1-random.IntN(min(5, len(questions)))]
			_, err := s.try(t.Context(), command.Message{Text: text, From: replaced.ID})
			OK(t, err)
		case 2:
			s.ask("/write answer" + fmt.Sprint(step) + ".md")
		default:
			s.ask(text)
		}
		whole := s.transcript()
		Contains(t, s.ask("/info").Text, fmt.Sprintf("Turns: %d,", len(whole.Questions())), fmt.Sprintf("Messages: %d,", 2*len(whole.Questions())))
		for last := 1; last <= 4; last++ {
			end, err := s.assistant.LastTurns(s.editor, nil, s.conversation, last)
			OK(t, err)
			Equal(t, len(end.Questions()), min(last, len(whole.Questions())))
			Equal(t, end.Turns, whole.Turns[len(whole.Turns)-len(end.Turns):])
			Equal(t, end.Earlier, len(end.Turns) < len(whole.Turns))
		}
	}
}

func TestAStepKeepsItsTime(t *testing.T) {
	t.Parallel()
	for name, question := range map[string]string{"of the model": "Wait.", "of a command": "/run sleep 1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "", modeltest.Call("run", `{"command":"sleep 1"}`))
			s.choices = []string{"Run"}
			s.ask(question)
			live := last[event.ToolUpdate](s)
			Equal(t, live.Seconds > 0, true)
			s.restart()
			s.events = s.transcript().Turns[0].Events
			Equal(t, last[event.ToolUpdate](s).Seconds, live.Seconds)
		})
	}
}

func TestAnEarlierQuestionIsChangedAndTheRestGoesOnFromThere(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.ask("One.")
	s.at(s.Marked, "Two.")
	second := last[event.Context](s).Turn
	s.step("a failed replacement loses nothing", func(t *testing.T) {
		s.ask("Three.")
		s.env["AISERVE_CONTEXT_TOKENS"] = "lots"
		_, err := s.try(t.Context(), command.Message{Text: "Fails.", From: second})
		Contains(t, err, "whole number")
		delete(s.env, "AISERVE_CONTEXT_TOKENS")
		Equal(t, s.questions(), []string{"One.", "Two.", "Three."})
	})

	s.step("the replacement goes on from there", func(t *testing.T) {
		_, err := s.try(t.Context(), command.Message{Text: "Second.", From: second})
		OK(t, err)
		Equal(t, last[event.Rewind](s).Turn, second)
		Contains(t, s.model.Last().Question(), "func Total", "Second.")
		s.restart()
		s.ask("/amend 1 My own words.")
		s.ask("Third.")
		Contains(t, s.model.Last().Prompt(), "One.\nMy own words.")
		Lacks(t, s.model.Last().Prompt(), "Two.", "Three.")
		Contains(t, s.ask("/turns").Text, "2. Second.\n3. Third.")
		Contains(t, s.fails("/redo 9 No."), "turns 1 to 3")
	})

	s.step("forgetting it brings the old turns back", func(t *testing.T) {
		s.ask("/forget")
		Contains(t, s.ask("/forget").Text, "replaced is back")
		Equal(t, s.questions(), []string{"One.", "Two.", "Three."})
	})
}

func TestRetryingAnEditNeverAimsAtOtherCode(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\ndef f():\n    $0return 1$1\n", modeltest.Code("py", "return 2 + 2"), modeltest.Code("py", "return 3"))
	s.at(s.Marked, "/edit more")
	Contains(t, s.fails("/retry"), "has changed or moved")
	s.ask("/undo")
	s.ask("/retry")
	Equal(t, s.Read("a.py"), "def f():\n    return 3\n")
	s.ask("/forget")
	s.ask("/undo")
	Equal(t, s.Read("a.py"), "def f():\n    return 1\n")
}

func TestForksAndCheckpointsLeaveTheOriginalAlone(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	original := s.ask("One.").Conversation
	s.ask("Two.")
	s.ask("/save Before lunch")
	s.ask("/forget")
	s.ask("Other.")
	Equal(t, s.ask("/fork 1").Reload, true)
	s.ask("Forked.")
	Equal(t, s.questions(), []string{"One.", "Forked."})
	Contains(t, s.fails("/load before lunhc"), "did you mean before lunch")
	for range 2 {
		s.ask("/load BEFORE LUNCH")
		s.ask("Loaded.")
		Equal(t, s.questions(), []string{"One.", "Two.", "Loaded."})
	}
	Contains(t, s.model.Last().Prompt(), "One.\nok\nTwo.")
	Equal(t, len(s.found("")), 4)
	s.conversation = original
	Equal(t, s.questions(), []string{"One.", "Other."})
	s.ask("/delete before lunch")
	Contains(t, s.ask("/load").Text, "no checkpoints")
}

func TestSearchFindsWordsInAnyScript(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Say("这个数据库连接池太小了。"), modeltest.Say("Call Discounted, in the café."))
	s.ask("为什么这么慢？")
	s.ask("/new")
	s.ask("How are prices found?")
	s.ask("/rename Of pricing")
	chinese, english := []string{"为什么这么慢？"}, []string{"Of pricing"}
	for query, want := range map[string][]string{
		"连接": chinese, "慢": chinese, "数据库 什么": chinese, "接连": nil, "DISCOUNT": english, "cafe prices": english, "pricing call": english,
		"call 连接": nil, `" OR *`: nil, "NEAR(": nil, "%": nil, "": {english[0], chinese[0]},
	} {
		s.step(query, func(t *testing.T) {
			Equal(t, s.found(query), want)
		})
	}
	Contains(t, s.ask("/search 连接").Text, "No. 2. 为什么", "数据库连接池")
	s.ask("/switch 2")
	Equal(t, s.questions(), chinese)
}

func TestDeletingRemovesTheTextFromTheDisk(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	kept := s.ask("About egrets.").Conversation
	s.model.Then(modeltest.Say(strings.Repeat("Zanzibar 鹭鸶 ", 3000)))
	s.ask("Quixotic slip.")
	s.ask("/forget")
	s.ask("/new")
	s.model.Then(modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"tenth","new":"xylophone"}]}`), modeltest.Say("Wombat."))
	doomed := s.ask("About herons.").Conversation
	s.ask("/save marzipan")
	s.Write(filepath.Join(s.assistant.Sources().WorkspaceDir(s.Root), "answers", doomed+".md"), "Wombat.")
	s.choices = []string{"Keep"}
	Contains(t, s.ask("/delete").Text, "Nothing was deleted")
	Equal(t, s.ask("/delete").Conversation != doomed, true)

	s.step("the text is gone, and other conversations stay", func(t *testing.T) {
		var disk strings.Builder // while the database is still open
		OK(t, filepath.WalkDir(s.Path("~/.local"), func(path string, _ fs.DirEntry, err error) error {
			if !strings.HasSuffix(path, "-shm") { // closing it would drop this process's locks
				text, _ := exec.Command("cat", path).Output()
				disk.Write(bytes.ToLower(text))
			}
			return err
		}))
		Lacks(t, disk.String(), "zanzibar", "鸶", "quixotic", "heron", "wombat", "xylophone", "marzipan")
		Contains(t, disk.String(), "egrets")
		Equal(t, s.found("egrets"), []string{"About egrets."})
		s.conversation = doomed
		Contains(t, s.fails("Go on."), "no conversation")
		s.conversation = kept
		s.ask("Go on.")
	})
}

func TestATurnThatIsDeletedWhileItRunsStaysDeleted(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	id := s.ask("One.").Conversation
	s.model.Then(func(w *modeltest.Writer) {
		OK(t, s.assistant.Delete(s.editor, nil, id))
		modeltest.Say("Wombat.")(w)
	})
	s.ask("Two.")
	Lacks(t, s.stored(), "Wombat")
}

func TestAnExportComesBackWhole(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Call("read_file", `{"path":"price.go"}`), modeltest.Say("A tenth:\n```go\nopen"))
	s.Write("shot.png", png)
	s.ask("/image shot.png")
	s.at(s.Marked, "How much?")
	s.ask("/export talk.json")
	s.ask("/export talk.md")
	Contains(t, s.Read("talk.md"), "# How much?", "## scripted", "```go\nopen\n```\n", "shot.png")
	Contains(t, s.fails("/export talk.md"), "already")
	s.ask("Sure?")
	original := s.model.Last()

	exported := s.Read("talk.json")
	for _, saved := range []string{exported, "\uFEFF\r\n" + strings.ReplaceAll(exported, "\n", "\r\n\r\n")} {
		s.step(fmt.Sprint("with a byte-order mark: ", saved != exported), func(t *testing.T) {
			s.Write("talk.json", saved)
			Contains(t, s.ask("/import talk.json").Text, "How much?")
			s.ask("Sure?")
			Equal(t, gjson.Get(s.model.Last().Body, "messages.@reverse.1").Raw, gjson.Get(original.Body, "messages.@reverse.1").Raw)
			Equal(t, s.model.Last().Messages[:5], original.Messages[:5])
			Contains(t, s.model.Last().Body, "data:image/png")
		})
	}
}

func TestPlainMessagesAreImportedMaskedAndBadFilesAreNamed(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.Write("m.json", `[{"role":"system","content":"Be a pirate."},{"role":"User","content":[{"type":"text","text":"My password = 'hunter2x9'"}]},
		{"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]},{"role":"user","content":"Well?"},{"role":"assistant","content":"Arr."}]`)
	s.ask("/import m.json")
	s.ask("Go on.")
	Contains(t, s.model.Last().Prompt(), "pirate", "MASKED_", "Arr.")
	Lacks(t, s.model.Last().Messages[0].Content, "pirate")
	for text, want := range map[string]string{
		"[\n{\"role\": user}]": "line 2", `[{"role":"usr","content":"a"}]`: "did you mean user", `{"a":1}`: "neither an array", `[]`: "no message from a user",
		`[{"role":"user","content":5}]`: "message 1", `{"aiserve":2,"messages":[]}`: "newer aiserve", "": "not valid JSON",
	} {
		s.step(want, func(t *testing.T) {
			s.Write("m.json", text)
			Contains(t, s.fails("/import m.json"), want)
		})
	}
	Equal(t, len(s.found("")), 1)
	Lacks(t, s.stored(), "hunter2x9")
}
