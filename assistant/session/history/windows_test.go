package history

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func step(question Entry, kind Kind, text string) Entry {
	entry := NewEntry(question.Conversation, kind)
	entry.Turn, entry.Text = question.ID, text
	return entry
}

func TestASummaryThatWasOvertakenIsNotStored(t *testing.T) {
	first, second, third := question("c", "first"), question("c", "second"), question("c", "third")
	replacing := func(old Entry) Entry {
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
		"by /clear":                {func(s *Store) { s.Save(step(third, Clear, "")) }, []string{"first", "second", "third", ""}},
		"by /redo of its turns":    {func(s *Store) { s.Save(replacing(second)) }, []string{"first", "again"}},
		"not by /redo of the next": {func(s *Store) { s.Save(replacing(third)) }, []string{"first", "second", "again", "summary"}},
	} {
		t.Log(name)
		path := newPath(t)
		summarising, other := storeAt(t, path), storeAt(t, path)
		OK(t, summarising.Replace([]Entry{first, second, third}))
		test.meanwhile(other)
		flushed(t, other)
		summary := NewEntry("c", Summary)
		summary.Text, summary.Through = "summary", second.ID
		summarising.Save(summary)
		flushed(t, summarising)
		Equal(t, texts(other, "c"), test.want)
	}
}

func TestAnEditOfATurnThatWasForgottenMeanwhileCanStillBeUndone(t *testing.T) {
	store, asked := storeAt(t, newPath(t)), question("c", "first")
	OK(t, store.Replace([]Entry{asked}))
	OK(t, store.Forget(asked))
	store.Save(step(asked, Answer, "answer"), step(asked, Edit, "diff"))
	flushed(t, store)
	Equal(t, texts(store, "c"), []string{"diff"})
}

func TestATurnThatWasAmendedWhileItRanHasOneAnswer(t *testing.T) {
	asked := question("c", "first")
	turn := AllTurns([]Entry{asked, step(asked, Answer, "a call"), step(asked, Amend, "mine"), step(asked, Answer, "the model's")})[0]
	Equal(t, len(turn.Steps), 1)
	Equal(t, turn.Answer().Text, "mine")
}
