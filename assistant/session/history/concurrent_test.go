package history

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func after(question *Question, text string) Header {
	return NewHeader(question.Conversation, question.ID, text)
}

func TestASummaryThatWasOvertakenIsNotStored(t *testing.T) {
	t.Parallel()
	first, second, third := question("c", "first"), question("c", "second"), question("c", "third")
	replacing := func(old *Question) *Question {
		entry := question("c", "again")
		entry.Replaces = old.ID
		return entry
	}
	for name, test := range map[string]struct {
		meanwhile func(*Store)
		want      []string
	}{
		"by a deletion":            {func(s *Store) { OK(t, s.Delete("c")) }, nil},
		"by /forget":               {func(s *Store) { OK(t, s.Forget(third)); OK(t, s.Forget(second)) }, []string{"first"}},
		"by /clear":                {func(s *Store) { s.Save(&Clear{Header: after(third, "")}) }, []string{"first", "second", "third", ""}},
		"by /redo of its turns":    {func(s *Store) { s.Save(replacing(second)) }, []string{"first", "again"}},
		"not by /redo of the next": {func(s *Store) { s.Save(replacing(third)) }, []string{"first", "second", "again", "summary"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			summarising, other := storeAt(t, path), storeAt(t, path)
			OK(t, summarising.Replace([]Entry{first, second, third}))
			test.meanwhile(other)
			flushed(t, other)
			summarising.Save(&Summary{Header: NewHeader("c", "", "summary"), Through: second.ID})
			flushed(t, summarising)
			Equal(t, texts(other, "c"), test.want)
		})
	}
}

func TestAnEditOfATurnThatWasForgottenMeanwhileCanStillBeUndone(t *testing.T) {
	t.Parallel()
	store, asked := storeAt(t, newPath(t)), question("c", "first")
	OK(t, store.Replace([]Entry{asked}))
	OK(t, store.Forget(asked))
	store.Save(&Answer{Header: after(asked, "answer")}, &Edit{Header: after(asked, "diff")})
	flushed(t, store)
	Equal(t, texts(store, "c"), []string{"diff"})
}

func TestATurnThatWasAmendedWhileItRanHasOneAnswer(t *testing.T) {
	t.Parallel()
	asked := question("c", "first")
	turn := AllTurns([]Entry{asked, &Answer{Header: after(asked, "a call")}, &Amend{Header: after(asked, "mine")}, &Answer{Header: after(asked, "the model's")}})[0]
	Equal(t, len(turn.Steps), 1)
	Equal(t, turn.Answer().Text, "mine")
}
