package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/command"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/llm/tokens"
	. "aiserve/assistant/workspace/workspacetest"
)

const unwritten = `-- cart.go --
package shop

func Save(s *Store) error {$0
}
-- store.go --
package shop

type Store struct{}

// Insert adds a row.
func (s *Store) Insert(id int) error {
	return nil
}

const token = "Zq7wX2mK9pL4vT8rB3nY"
-- store_test.go --
package shop

func newFakeStore() *Store { return nil }
`

func TestCodeThatIsNotWrittenGetsWhatItMayUse(t *testing.T) {
	for name, c := range map[string]struct{ question, want string }{
		"an edit":    {"/edit Write it.", "func (s *Store) Insert(id int) error"},
		"a question": {"How would I write this?", "func (s *Store) Insert(id int) error"},
		"tests":      {"/test", "func newFakeStore() *Store"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, unwritten, modeltest.Say("No."))
			_, _ = s.try(t.Context(), command.Message{Text: c.question, Location: s.Marked}) // the reply has no code
			Contains(t, s.model.Requests()[0].Question(), c.want)
			Contains(t, s.slices(), "likely to be needed")
			Lacks(t, s.model.Traffic(), "Zq7wX2mK9pL4vT8rB3nY")
		})
	}
}

func TestPredictionsKeepToTheBudgetAndAreSentOnce(t *testing.T) {
	archive := unwritten + "-- more.go --\npackage shop\n"
	for i := range 100 {
		archive += fmt.Sprintf("\n// Step%d is a step.\nfunc (s *Store) Step%d(id int) error { return nil }\n", i, i)
	}
	s := start(t, archive)
	for _, budget := range []int{100, 400, 5000} {
		s.conversation, s.env["AISERVE_CONTEXT_TOKENS"] = "", fmt.Sprint(budget)
		if sent := s.sent(s.Marked, "How?"); slice.Total(s.slices()) > budget || tokens.Estimate(sent) > budget+50 {
			t.Errorf("%d tokens were sent, with a budget of %d", tokens.Estimate(sent), budget)
		}
	}
	Lacks(t, s.sent(s.Marked, "And then?"), "```")
}

func TestALibrarysDeclarationsArePredictedToo(t *testing.T) {
	s := start(t, strings.Replace(goLibrary, `{ $0boat.New().Pier().Moor(strings.ToUpper("a")) }`, "{}\n\nfunc scuttle(b *boat.Boat) {$0}", 1))
	sent := s.sent(s.Marked, "How?")
	Contains(t, sent, "func (*Boat) Sink(knots int)")
	Lacks(t, sent, "canary")
}
