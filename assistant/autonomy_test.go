package assistant_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAutoModeAsksOnlyForWhatUndoCannotMend(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, notes)
	s.step("an approval offers it", func(t *testing.T) {
		s.choices = []string{"Run, and switch to auto mode"}
		s.use("run", callRun("true"), "run", callRun("echo x > made"), "edit", replacements("a.txt", "one", "1"), "move", `{"from":"docs","to":"manual"}`)
		Equal(t, len(s.asked), 1)
		Equal(t, []string{s.Read("made"), s.Read("a.txt"), s.Read("manual/b.txt")}, []string{"x\n", "1\ntwo\nthree\n", "bee\n"})
	})
	s.step("the network asks", func(t *testing.T) {
		s.choices = []string{"Refuse"}
		Contains(t, s.use("run", `{"command":"echo x > online","network":true}`)[0], "Error")
		Contains(t, s.asked[0], "NETWORK")
		Lacks(t, s.asked[0], "auto mode")
	})
	s.step("a command's change to a sensitive file asks afterwards", func(t *testing.T) {
		s.choices = []string{"Take back"}
		Contains(t, s.use("run", callRun(": > .gitignore; echo y > made"))[0], ".gitignore was not approved", "It changed made")
		Equal(t, []string{s.Read(".gitignore"), s.Read("made")}, []string{"build/\n*.log\n", "y\n"})
	})
}

func TestAllowAndDenyPatterns(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, notes+"-- ~/.config/aiserve/config.toml --\nallow = ['cat *']\ndeny = ['rm *']\n")
	for line, asks := range map[string]int{"cat a.txt": 0, "cat a.txt && touch x": 1, "cat a.txt > y": 1, "cat $(touch z)": 1} {
		s.use("run", callRun(line))
		Equal(t, []any{line, len(s.asked)}, []any{line, asks})
	}
	s.ask("/mode auto")
	Contains(t, s.use("run", callRun("true; rm a.txt"))[0], `"rm *"`, "deny")
	Equal(t, s.Read("a.txt"), "one\ntwo\nthree\n")
}

// objector refuses everything, and gives its reasons in turn. With none left, it agrees.
type objector struct {
	*user
	reasons []string
}

func (o *objector) Approve(context.Context, event.Approval) event.Decision {
	if len(o.reasons) == 0 {
		return event.Decision{Choice: event.Yes}
	}
	reason := o.reasons[0]
	o.reasons = o.reasons[1:]
	return event.Decision{Choice: event.No, Reason: reason}
}

func TestARefusalsReasonReachesTheModel(t *testing.T) {
	t.Parallel()
	s := start(t, notes, modeltest.Call("edit", replacements("a.txt", "one", "1"), "run", callRun("true")))
	_, err := s.tryAs(t.Context(), &objector{s, []string{"keep the words", "use make"}}, command.Message{Text: "Go."})
	OK(t, err)
	Contains(t, s.model.Last().Prompt(), "keep the words", "use make")
	Equal(t, s.Read("a.txt"), "one\ntwo\nthree\n")
}

func TestTheUserCanWriteACommitsMessage(t *testing.T) {
	t.Parallel()
	s := committed(t, notes)
	s.Write("a.txt", "changed\n")
	s.Git("add", ".")
	s.model.Then(modeltest.Say("Change a"), modeltest.Say("Alter a"))
	_, err := s.tryAs(t.Context(), &objector{s, []string{`"alter", not "change"`, `"My own words"`}}, command.Message{Text: "/commit"})
	OK(t, err)
	Equal(t, len(s.model.Requests()), 2)
	Equal(t, strings.TrimSpace(s.Git("log", "-1", "--format=%B")), "My own words")
}

func TestSteering(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	s.ask("Hello.")
	during := func(text string, then modeltest.Script) modeltest.Script {
		return func(w *modeltest.Writer) {
			if !s.assistant.Steer(s.conversation, text) || s.assistant.Steer(s.conversation, "/clear") {
				t.Error("the turn must take text, and no command")
			}
			then(w)
		}
	}
	s.step("between steps", func(t *testing.T) {
		s.model.Then(during("Look at b instead.", modeltest.Call("read_file", `{"path":"a.txt"}`)))
		s.ask("Go.")
		Contains(t, s.model.Last().Question(), "Look at b instead.")
		Equal(t, last[event.Steer](s).Text, "Look at b instead.")
		Lacks(t, s.model.Last().Prompt(), "no reply")
	})
	s.step("during the last reply", func(t *testing.T) {
		s.model.Then(during("And in French.", modeltest.Say("Done.")), modeltest.Say("Fini."))
		Contains(t, s.ask("Go.").Text, "Done.", "Fini.")
	})
	s.step("in a turn that fails", func(t *testing.T) {
		s.model.Then(during("Mind the tests.", modeltest.Fail(400, `{"error":{"message":"no"}}`)))
		_ = s.fails("Go.")
		Contains(t, s.sent(nil, "Again."), "Mind the tests.")
	})
	s.step("with no turn", func(t *testing.T) { Equal(t, s.assistant.Steer(s.conversation, "Late."), false) })
}

func TestTheLastStepAsksForASummary(t *testing.T) {
	t.Parallel()
	s := start(t, notes, modeltest.Call("list_dir", `{"path":"."}`), modeltest.Call("list_dir", `{"path":"docs"}`), modeltest.Say("Half done."))
	s.env["AISERVE_MAX_STEPS"] = "3"
	outcome := s.ask("Go.")
	Equal(t, []any{outcome.Finish, strings.TrimSpace(outcome.Text), len(s.model.Requests())}, []any{model.Interrupted, "Half done.", 3})
	Lacks(t, s.model.Last().Body, `"tools"`)
	Contains(t, s.notices(), "max_steps")
}

func TestARepeatedCallWithANewResultIsProgress(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	for i := range 6 {
		s.model.Then(func(w *modeltest.Writer) {
			s.Write("a.txt", fmt.Sprintln("state", i))
			modeltest.Call("read_file", `{"path":"a.txt"}`)(w)
		})
	}
	Equal(t, s.ask("Go.").Finish, model.Stop)
	Contains(t, s.model.Last().Question(), "state 5")
}

func TestALongTurnIsSummarisedAndKeepsItsTaskAndPlan(t *testing.T) {
	t.Parallel()
	const steps = 40
	s := start(t, notes+"-- bees.py --\ndef write_book(): return 'honey'\n")
	s.model.SetWindow(16000)
	s.env["AISERVE_MODE"] = "auto"
	s.model.Then(modeltest.Call("todo", `{"items":[{"text":"Write the chapters"}]}`))
	written, summaries := 0, 0
	for range 2 * steps {
		s.model.Then(func(w *modeltest.Writer) {
			switch {
			case !strings.Contains(s.model.Last().Body, `"tools"`):
				summaries++
				modeltest.Say("Some chapters are written.")(w)
			case written == steps:
				modeltest.Say("Finished.")(w)
			default:
				written++
				modeltest.Call("create", fmt.Sprintf(`{"path":"chapter%d.txt","content":%q}`, written, strings.Repeat("Words of a chapter. ", 100)))(w)
			}
		})
	}
	Equal(t, s.ask("Write a book about bees.").Finish, model.Stop)
	Equal(t, []bool{written == steps, summaries > 0}, []bool{true, true})
	Contains(t, s.model.Last().Prompt(), "Write a book about bees.", "Some chapters are written.", "[ ] Write the chapters", "chapter1.txt")
	Contains(t, s.model.Requests()[0].Prompt(), "honey")
	Lacks(t, s.model.Last().Prompt(), "honey")
	Contains(t, s.ask("/undo turn").Text, "is undone")
	Equal(t, s.tree()["chapter1.txt"], "")
}

func TestASubAgentsStepsStayOutOfTheWindow(t *testing.T) {
	t.Parallel()
	s := start(t, notes, modeltest.Call("explore", `{"question":"What is in docs?"}`),
		modeltest.Call("read_file", `{"path":"docs/b.txt"}`, "create", `{"path":"c.txt","content":"sea"}`), modeltest.Say("An insect."))
	s.ask("Go.")
	Contains(t, s.model.Requests()[2].Prompt(), "1\tbee")
	Contains(t, s.model.Last().Question(), "An insect.")
	Lacks(t, s.model.Last().Prompt(), "1\tbee")
	Lacks(t, s.stored(), "docs/b.txt, lines")
	Equal(t, s.tree()["c.txt"], "")
}
