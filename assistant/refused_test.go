package assistant_test

import (
	"encoding/json"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// keptIn lists the proposals that these events leave on offer.
func keptIn(events []event.Event) (ids []string) {
	for _, e := range events {
		if proposal, ok := e.(event.Proposal); ok && proposal.Kept {
			ids = append(ids, proposal.ID)
		}
	}
	return ids
}

func TestAnEditRefusedWithAReason(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		next string
		kept int
	}{
		"gives way to its correction":      {replacements("a.txt", "one", "One"), 0},
		"outlasts an edit to another file": {replacements("other.txt", "four", "4"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, notes+"-- other.txt --\nfour\n", modeltest.Call("edit", replacements("a.txt", "one", "1")), modeltest.Call("edit", c.next))
			_, err := s.tryAs(t.Context(), &objector{s, []string{"keep the words"}}, command.Message{Text: "Go."})
			OK(t, err)
			stored := s.transcript().Turns[0].Events
			Equal(t, []int{len(keptIn(s.events)), len(keptIn(stored))}, []int{c.kept, c.kept})
			shown, err := json.Marshal(stored)
			OK(t, err)
			Contains(t, string(shown), "Your reason: keep the words", `"changes"`)
		})
	}
}

func TestAnEditApprovedInReadOnlyModeIsKept(t *testing.T) {
	t.Parallel()
	s := start(t, notes)
	s.ask("Hello.")
	s.beforeApproval = func() {
		_, err := s.assistant.Switch(t.Context(), s.editor, nil, s.conversation, "", "read-only")
		OK(t, err)
	}
	s.model.Then(modeltest.Call("edit", replacements("a.txt", "one", "1")))
	s.ask("Go.")
	shown, err := json.Marshal(event.List(s.events))
	OK(t, err)
	Contains(t, string(shown), "Nothing was changed: the mode is read-only")
	Equal(t, s.Read("a.txt"), "one\ntwo\nthree\n")
	kept := keptIn(s.events)
	Equal(t, len(kept), 1)

	s.beforeApproval = nil
	s.ask("/mode approve")
	s.ask("/apply proposal " + kept[0])
	Equal(t, s.Read("a.txt"), "1\ntwo\nthree\n")
}
