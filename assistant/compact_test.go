package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func note(i int) string {
	return fmt.Sprintf("Note %d: %s", i, strings.Repeat("alpha beta gamma ", 100))
}

func TestOldTurnsAreSummarisedByTheCheaperModelAndStayStored(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.model.SetWindow(8192)
	s.env["AISERVE_SUMMARY_MODEL"] = "cheap"
	cheap := s.second("cheap", "")
	for i := range 20 {
		cheap.Then(modeltest.Say(fmt.Sprintf("Summary %d.", i)))
	}
	for i := range 40 {
		if s.ask(note(i)); i%7 == 0 {
			s.restart()
		}
		Lacks(t, s.notices(), "only the last")
	}
	summaries := cheap.Requests()
	Equal(t, len(summaries) > 2 && len(summaries) < 10, true)
	Contains(t, summaries[1].Prompt(), "Summary 0.")
	last := s.sent(nil, "So?")
	for i := range 40 { // each is in one summary, or still sent
		Equal(t, strings.Count(cheap.Traffic()+s.model.Last().Prompt(), fmt.Sprintf("Note %d:", i)), 1)
	}
	Equal(t, last, "So?")
	Contains(t, s.model.Last().Messages[1].Content, fmt.Sprintf("Summary %d.", len(summaries)-1))
	Equal(t, len(s.transcript().Turns), 41)
}

func TestASummaryThatFailsLeavesTrimming(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.model.SetWindow(8192)
	s.env["AISERVE_SUMMARY_MODEL"] = "cheap"
	cheap, notices := s.second("cheap", ""), ""
	for range 20 {
		cheap.Then(modeltest.Fail(500, `{"error":"out of order"}`), modeltest.Say(""), func(w *modeltest.Writer) { w.Text("Half"); w.Finish("length") })
	}
	for i := range 30 {
		Equal(t, s.ask(note(i)).Finish, model.Stop)
		notices += s.notices()
	}
	Contains(t, notices, "out of order", "empty or cut off", "only the last")
	Lacks(t, s.model.Traffic(), "Half", "A summary")
	Equal(t, len(cheap.Requests()) < 12, true)
}

func TestASmallerWindowGetsASummaryBeforeItsFirstQuestion(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	small := s.second("small", "context_window = 4096")
	for i := range 12 {
		s.ask(note(i))
	}
	s.ask("/model small")
	s.ask("So?")
	Equal(t, len(small.Requests()) > 2, true)
	Contains(t, small.Requests()[0].Prompt(), "Note 0:")
	Contains(t, small.Last().Prompt(), "A summary of our earlier turns", "So?")
}

func TestCompactTakesAFocusAndGoingBackDropsItsSummary(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.at(s.Marked, "One.")
	s.ask("Two.")
	s.env["AISERVE_MAX_TOKENS"] = "40"
	s.model.Then(modeltest.Say("They spoke of Total."))
	Contains(t, s.ask("/compact the names").Text, "They spoke of Total.")
	Contains(t, s.model.Last().Prompt(), "keep this: the names", "One.", "cart.go")
	Contains(t, s.model.Last().Body, `"max_tokens":2400`)
	s.restart()
	Contains(t, s.sent(s.Marked, "Three."), "They spoke of Total.", "9 / 10")
	s.ask("Four.")
	Contains(t, s.model.Last().Prompt(), "They spoke")
	Lacks(t, s.model.Last().Prompt(), "One.")
	s.ask("/redo 2 Second.")
	s.ask("Third.")
	Contains(t, s.model.Last().Prompt(), "One.", "Second.")
	Lacks(t, s.model.Last().Prompt(), "They spoke", "Two.", "Four.")
}

func TestALongConversationKeepsItsModeModelAndUndo(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	other := s.second("other", "", modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"9 / 10","new":"8 / 10"}]}`))
	s.ask("/model other")
	s.ask("/mode accept-edits")
	s.ask("Take more off.")
	for i := range 150 {
		s.ask(fmt.Sprint("Turn ", i))
	}
	s.restart()
	s.ask("Last.")
	Equal(t, len(other.Last().Messages) < 100, true)
	Contains(t, s.ask("/mode").Text, "is accept-edits")
	s.ask("/undo")
	Contains(t, s.Read("price.go"), "9 / 10")
}

func TestContinueJoinsACodeBlockThatWasCut(t *testing.T) {
	t.Parallel()
	for _, rest := range []string{"```py\n    return 2\n```\nDone.", "urn 2\n```", "```py\ndef a():\n    return 2\n```"} {
		t.Run(rest, func(t *testing.T) {
			t.Parallel()
			s := start(t, "", func(w *modeltest.Writer) { w.Text("Here:\n```py\ndef a():\n    ret"); w.Finish("length") }, modeltest.Say(rest))
			s.ask("Write it.")
			Contains(t, s.notices(), "/continue")
			Contains(t, s.sent(nil, "/continue"), "where your last reply was cut off")
			Contains(t, s.fails("/continue"), "no answer that was cut off")
			s.ask("/write a.py")
			Equal(t, s.Read("a.py"), "def a():\n    return 2\n")
		})
	}
}
