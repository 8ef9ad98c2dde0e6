package history

import (
	"crypto/rand"
	"slices"

	"aiserve/assistant/llm/model"
)

// Turn is a question with the answers, results, feedback and notes that followed it.
type Turn struct {
	Question Entry
	Steps    []Entry
}

// Answer sums up the turn's answers: all their text and spending, and how the last one finished.
func (t Turn) Answer() (sum Entry) {
	for _, step := range t.Steps {
		if step.Kind == Answer {
			sum.Finish, sum.Model, sum.Reused, sum.Spent = step.Finish, step.Model, step.Reused, sum.Spent.Plus(step.Spent)
			if sum.Text != "" && step.Text != "" {
				sum.Text += "\n\n"
			}
			sum.Text += step.Text
		}
	}
	return sum
}

// AllTurns groups a log. Steps go by their question's id, since two windows may write turns of
// one conversation at once, or one amend a turn that the other is still writing.
func AllTurns(entries []Entry) (turns []Turn) {
	places, amended := map[string]int{}, map[string]bool{}
	amendable := func(e Entry) bool { return e.Kind == Answer || e.Kind == Feedback }
	for i := range entries {
		entry := &entries[i]
		switch place, known := places[entry.Turn]; {
		case entry.Kind == Question:
			places[entry.ID], turns = len(turns), append(turns, Turn{Question: *entry})
		case known && entry.Kind == Amend:
			answer := Entry{ID: entry.ID, Kind: Answer, At: entry.At, Text: entry.Text, Finish: model.Stop, Spent: turns[place].Answer().Spent}
			turns[place].Steps, amended[entry.Turn] = append(slices.DeleteFunc(turns[place].Steps, amendable), answer), true
		case known && (!amended[entry.Turn] || !amendable(*entry)):
			turns[place].Steps = append(turns[place].Steps, *entry)
		}
	}
	return turns
}

// Turns groups the entries since the last Clear.
func Turns(entries []Entry) []Turn { return AllTurns(sinceClear(entries)) }

// Summarised returns the latest summary, if there is one, and the turns that it does not cover.
func Summarised(entries []Entry) (summary Entry, turns []Turn) {
	summary, turns = Last(sinceClear(entries), Summary), Turns(entries)
	return summary, turns[slices.IndexFunc(turns, func(t Turn) bool { return t.Question.ID == summary.Through })+1:]
}

// Last returns the latest entry of a kind, or else the zero one.
func Last(entries []Entry, kind Kind) Entry {
	if i := lastIndex(entries, kind); i >= 0 {
		return entries[i]
	}
	return Entry{}
}

// Since returns the entries that follow the latest of a kind, or else all.
func Since(entries []Entry, kind Kind) []Entry { return entries[lastIndex(entries, kind)+1:] }

func sinceClear(entries []Entry) []Entry { return Since(entries, Clear) }

func lastIndex(entries []Entry, kind Kind) int {
	i := len(entries) - 1
	for i >= 0 && entries[i].Kind != kind {
		i--
	}
	return i
}

// Rewound returns a log as it was before a question, but for what going back does not take
// back: edits to files, the choice of mode and model, and the user's own answers to earlier turns.
func Rewound(entries []Entry, question string) []Entry {
	at := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == question })
	if at < 0 {
		return entries
	}
	kept, dropped := entries[:at:at], map[string]bool{}
	for _, entry := range entries[at:] {
		if dropped[entry.ID] = true; lasting(entry.Kind) || entry.Kind == Amend && !dropped[entry.Turn] {
			kept = append(kept, entry)
		}
	}
	return kept
}

func lasting(kind Kind) bool { return kind == Edit || kind == Undo || kind == Mode || kind == Model }

// live leaves out what later questions have replaced.
func live(stored []Entry) []Entry {
	if !slices.ContainsFunc(stored, func(e Entry) bool { return e.Replaces != "" }) {
		return stored
	}
	var entries []Entry
	for _, entry := range stored {
		if entry.Replaces != "" {
			entries = Rewound(entries, entry.Replaces)
		}
		entries = append(entries, entry)
	}
	return entries
}

// Copy returns a log as that of a new conversation. Its edits stay the original's to undo.
func Copy(entries []Entry, conversation, title string) []Entry {
	start := NewEntry(conversation, Start)
	start.Title = title
	copies, ids := []Entry{start}, map[string]string{}
	for _, entry := range entries {
		changes := entry.Kind == Edit || entry.Kind == Proposal
		if entry.Kind == Undo || entry.Kind == Start || changes && ids[entry.Turn] == "" { // the last belongs to no turn of the copy
			continue
		} else if changes {
			entry.Kind, entry.Changes = Diff, nil
		}
		ids[entry.ID] = rand.Text()
		entry.ID, entry.Turn, entry.Since, entry.Through = ids[entry.ID], ids[entry.Turn], ids[entry.Since], ids[entry.Through]
		entry.Conversation, entry.Replaces, entry.Request = conversation, "", ""
		copies = append(copies, entry)
	}
	return copies
}
