package assistant_test

import (
	"fmt"
	"strings"
	"testing"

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
