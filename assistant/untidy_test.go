package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestACallThatIsWrittenAsTextIsMade(t *testing.T) {
	t.Parallel()
	s := start(t, "-- notes.txt --\nheron\n", modeltest.Say("<tool_", `call>{"name": "read_file", "arguments": {"path": "notes.txt"}}</tool_call>`), modeltest.Say("A bird."))
	Equal(t, s.ask("What is there?").Text, "A bird.")
	Contains(t, s.model.Last().Question(), "heron")
}

func TestACallInAnExplanationIsNotMade(t *testing.T) {
	t.Parallel()
	const call = `{"name": "read_file", "arguments": {"path": "notes.txt"}}`
	explains := modeltest.Say("Like this:\n```json\n" + call + "\n```")
	t.Run("the user is told", func(t *testing.T) {
		t.Parallel()
		s := start(t, "", explains)
		s.ask("How?")
		Contains(t, s.notices(), "the call was not made")
		Equal(t, len(s.model.Requests()), 1)
	})
	t.Run("a model with no other way to call is asked once", func(t *testing.T) {
		t.Parallel()
		s := start(t, "-- notes.txt --\nheron\n", explains, modeltest.Say("<tool_call>"+call+"</tool_call>"), explains)
		s.model.SetPage("/v1/models", `{"data":[{"id":"scripted"}]}`)
		s.model.SetPage("/props", `{"default_generation_settings":{"n_ctx":9000},"chat_template_caps":{"supports_tools":true,"supports_tool_calls":false}}`)
		s.ask("What is there?")
		Contains(t, s.model.Last().Question(), "<tool_response>", "heron")
		Contains(t, s.notices(), "the model is asked", "the call was not made")
		Equal(t, len(s.model.Requests()), 3)
	})
}

func TestADraftInUnopenedReasoningIsNeitherAppliedNorSentAgain(t *testing.T) {
	t.Parallel()
	s, _, after := editing(t)
	s.model.Then(modeltest.Say("Perhaps:\n```go\nfunc draft() {}\n```\nNo.\n</th", "ink>\n\n```go\n"+newTotal+"\n```\n"))
	s.at(s.Marked, "/edit start at one")
	Equal(t, s.buffer("cart.go"), after)
	s.ask("Thanks.")
	Lacks(t, s.model.Last().Prompt(), "draft()")
}

func TestAnErrorAboutAToolLeavesToolsOnAndIsShown(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Fail(400, `{"error":{"message":"Invalid schema for tool 'ping'"}}`))
	Contains(t, s.fails("One."), "Invalid schema for tool 'ping'")
	s.ask("Two.")
	Contains(t, s.model.Last().Body, `"tools"`)

	s.model.Then(modeltest.Fail(400, `{"error":"gemma does not support tools"}`))
	for range 2 { // Each conversation is told.
		s.conversation = ""
		s.ask("Three.")
		Contains(t, s.notices(), "has no tools", "gemma does not support tools")
	}
}

func TestEveryTurnReachesTheSummariser(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	small := s.second("small", "context_window = 4096")
	for i := range 40 {
		s.ask(fmt.Sprintf("Note %d: %s", i, strings.Repeat("alpha beta gamma ", 300)))
	}
	s.ask("/model small")
	s.ask("So?")
	for i := range 40 {
		Contains(t, small.Traffic(), fmt.Sprintf("Note %d:", i))
	}
	Equal(t, len(small.Requests()) < 12, true)
}

func TestATurnGoesOnWithTheWindowThatLMStudioHasLoaded(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.model.SetPage("/v1/models", `{"data":[{"id":"scripted"}]}`)
	s.model.SetPage("/api/v1/models", `{"models":[{"key":"scripted","loaded_instances":[]}]}`)
	s.model.Then(func(w *modeltest.Writer) {
		s.model.SetPage("/api/v1/models", `{"models":[{"key":"scripted","loaded_instances":[{"config":{"context_length":60000}}]}]}`)
		modeltest.Call("list_dir", `{"path":"."}`)(w)
	})
	s.ask("Start. " + strings.Repeat("word ", 3000) + "heron " + strings.Repeat("word ", 3000))
	Lacks(t, s.model.Requests()[0].Prompt(), "heron")
	Contains(t, s.model.Last().Prompt(), "heron", "cart.go")
}

const draftThenAnswer = "Try\n```sh\necho wrong\n```\n</think>\n```sh\necho right\n```"

func TestUnopenedReasoningIsNoPartOfTheAnswer(t *testing.T) {
	t.Parallel()
	const answer = "```sh\necho right\n```"
	s := start(t, "", modeltest.Say("Looking.\n", `<tool_call>{"name":"list_dir","arguments":{"path":"."}}`), modeltest.Say(draftThenAnswer))
	Equal(t, s.ask("How?").Text, "Looking.\n\n\n"+answer)
	Equal(t, last[event.Notice](s).Retracts, "\n\nTry\n```sh\necho wrong\n```\n")
	s.choices = []string{"Apply"}
	s.ask("/write a.sh")
	Equal(t, s.Read("a.sh"), "echo right\n")

	s.restart()
	s.model.Then(modeltest.Say(draftThenAnswer))
	s.ask("Again?")
	Equal(t, all[event.Text](s), []event.Text{{Text: answer}})
}

func TestADraftInMistralsReasoningIsNotApplied(t *testing.T) {
	t.Parallel()
	s, before, _ := editing(t)
	s.model.Then(modeltest.Say("[THINK]Maybe\n```go\n" + newTotal + "\n```\nNo.[/THINK]I cannot."))
	s.at(s.Marked, "/edit start at one")
	Equal(t, s.buffer("cart.go"), before)
}

func TestACallWithAnEffectThatFollowsTextIsAskedAbout(t *testing.T) {
	t.Parallel()
	const call = `<tool_call>{"name":"create","arguments":{"path":"a.txt","content":"x\n"}}</tool_call>`
	for name, test := range map[string]struct {
		mode, reply, choice string
		questions           int
		created             bool
	}{
		"an example":           {"accept-edits", "For example:\n\n" + call, "Refuse", 1, false},
		"an example, in auto":  {"auto", "例えば:\n" + call, "Refuse", 1, false},
		"a call that is meant": {"auto", "I will.\n" + call, "Make the call", 1, true},
		"never twice":          {"approve", "I will.\n" + call, "Apply", 1, true},
		"a call alone":         {"accept-edits", "<think>Hm.</think>\n" + call, "", 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, "", modeltest.Say(test.reply))
			s.ask("/mode " + test.mode)
			s.choices = []string{test.choice}
			s.ask("How?")
			Equal(t, []any{1 - len(s.choices), s.View().IsFile("a.txt")}, []any{test.questions, test.created})
		})
	}
}

func TestAnEmptyReplyIsNoAnswer(t *testing.T) {
	t.Parallel()
	const call = `<think><tool_call>{"name":"list_dir","arguments":{"path":"."}}</tool_call></think>`
	for _, reply := range []string{"", " \n", "<think>hmm"} {
		Contains(t, start(t, "", modeltest.Say(reply)).fails("So?"), "reply was empty")
	}
	t.Run("a call in reasoning is asked for once", func(t *testing.T) {
		s := start(t, "", modeltest.Say(call), modeltest.Say(call))
		Contains(t, s.fails("So?"), "reply was empty")
		Contains(t, s.model.Last().Question(), "inside your reasoning")
		Contains(t, s.notices(), "inside its reasoning, so the call was not made")
	})
	t.Run("an edit is an answer", func(t *testing.T) {
		s := start(t, "", modeltest.Call("create", `{"path":"a.txt","content":"x"}`), modeltest.Say(""))
		s.choices = []string{"Apply"}
		s.ask("Make it.")
		Contains(t, s.notices(), "reply was empty")
	})
}

func cutOff(text, reason string) modeltest.Script {
	return func(w *modeltest.Writer) {
		w.Text(text)
		w.Finish(reason)
	}
}

func TestACallThatIsCutOffIsNamedAndAskedForAnew(t *testing.T) {
	t.Parallel()
	s := start(t, "", cutOff(`<tool_call>{"name":"create","arguments":{"path":"a.txt","content":"abc`, "length"), modeltest.Say(`def"}}</tool_call>`))
	s.ask("Make it.")
	Contains(t, s.notices(), "ends inside a call")
	s.ask("/continue")
	Contains(t, s.model.Last().Question(), "make it again from its start")
	Contains(t, s.notices(), "the call was not made")
}

func TestAReplyThatIsCutOffBeforeAnyTextCanBeContinued(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Code("sh", "echo old"), cutOff("<think>Hm", "length"), modeltest.Code("sh", "echo new"))
	s.choices = []string{"Apply"}
	for _, text := range []string{"One.", "Two.", "/continue", "/write a.sh"} {
		s.ask(text)
	}
	Equal(t, s.Read("a.sh"), "echo new\n")
}

func TestAFullWindowIsNotCalledTheOutputLimit(t *testing.T) {
	t.Parallel()
	s := start(t, "", cutOff("Half", "model_context_window_exceeded"))
	Equal(t, s.ask("So?").Finish, model.Length)
	Contains(t, s.notices(), "window is full")
	Lacks(t, s.notices(), "output limit")
}

func TestADefaultThatHasJustBeenRetiredGivesWayToTheNext(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	delete(s.env, "AISERVE_BASE_URL")
	delete(s.env, "AISERVE_MODEL")
	s.Write("~/.config/aiserve/config.toml", fmt.Sprintf("model = 'openai'\n[models.openai]\nformat = 'chat'\nbase_url = %q", s.model.URL))
	s.model.SetPage("/v1/models", `{"data":[{"id":"gpt-5.4-mini"},{"id":"gpt-6.1-terra"}]}`)
	s.ask("One.")
	s.restart()
	s.model.SetPage("/v1/models", `{"data":[{"id":"gpt-6.1-terra"}]}`)
	s.model.Then(modeltest.Fail(404, `{"error":{"message":"The model does not exist"}}`), modeltest.Say("Fine."))
	Equal(t, s.ask("Two.").Text, "Fine.")
	Contains(t, s.notices(), "is now gpt-6.1-terra, and no longer gpt-5.4-mini", "seems to be retired")
	s.ask("Three.")
	Lacks(t, s.notices(), "gpt-5.4-mini")
}
