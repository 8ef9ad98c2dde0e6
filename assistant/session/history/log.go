package history

import (
	"crypto/rand"
	"slices"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/model"
)

// Turn is a question with the answers, results, feedback and notes that followed it.
type Turn struct {
	Question *Question
	Steps    []Entry
}

// Answer sums up the turn's answers: all their text and spending, and how the last one finished.
func (t Turn) Answer() (sum Answer) {
	for _, step := range t.Steps {
		if answer, ok := step.(*Answer); ok {
			sum.Finish, sum.Model, sum.Reused = answer.Finish, answer.Model, answer.Reused
			sum.Spent = sum.Spent.Plus(answer.Spent)
			if sum.Text != "" && answer.Text != "" {
				sum.Text += "\n\n"
			}
			sum.Text += answer.Text
		}
	}
	return sum
}

// Condensed returns the latest note that sums up the turn's early steps, or "", and the steps that it does not cover.
func (t Turn) Condensed() (progress string, steps []Entry) {
	isProgress := func(step Entry) bool {
		note, ok := step.(*Note)
		return ok && note.Through != ""
	}
	for _, step := range slices.Backward(t.Steps) {
		if isProgress(step) {
			return step.Head().Text, slices.DeleteFunc(slices.Clone(t.Steps[Index(t.Steps, step.(*Note).Through)+1:]), isProgress)
		}
	}
	return "", t.Steps
}

// Context is what is sent before the question, and the slices that it holds.
func (t Turn) Context() (string, []slice.Slice) {
	for _, step := range slices.Backward(t.Steps) {
		if note, ok := step.(*Note); ok && note.Context != nil {
			return *note.Context, nil
		}
	}
	return t.Question.Context, t.Question.Slices
}

// AllTurns groups a log into turns. Steps are matched to their question by its ID, because two
// windows may write to one conversation at once.
func AllTurns(entries []Entry) (turns []Turn) {
	positions, amended := map[string]int{}, map[string]bool{}
	amendable := func(entry Entry) bool { return Is[*Answer](entry) || Is[*Feedback](entry) }
	for _, entry := range entries {
		if question, ok := entry.(*Question); ok {
			positions[question.ID] = len(turns)
			turns = append(turns, Turn{Question: question})
			continue
		}
		header := entry.Head()
		position, known := positions[header.Turn]
		if !known {
			continue
		}
		turn := &turns[position]
		if Is[*Amend](entry) {
			answer := &Answer{Header: *header, Finish: model.Stop, Spent: turn.Answer().Spent}
			turn.Steps = append(slices.DeleteFunc(turn.Steps, amendable), answer)
			amended[header.Turn] = true
		} else if !amended[header.Turn] || !amendable(entry) {
			turn.Steps = append(turn.Steps, entry)
		}
	}
	return turns
}

// Turns groups the entries since the last Clear.
func Turns(entries []Entry) []Turn { return AllTurns(Since[Clear](entries)) }

// Summarised returns the latest summary, which may be empty, and the turns that it does not cover.
func Summarised(entries []Entry) (summary *Summary, turns []Turn) {
	summary, turns = Last[Summary](Since[Clear](entries)), Turns(entries)
	covered := slices.IndexFunc(turns, func(turn Turn) bool { return turn.Question.ID == summary.Through })
	return summary, turns[covered+1:]
}

// pointer is the entry type that points to T.
type pointer[T any] interface {
	*T
	Entry
}

// Last returns the latest entry of a type. If there is none, it returns an empty one, whose ID is "".
func Last[T any, P pointer[T]](entries []Entry) P {
	if i := lastIndex[P](entries); i >= 0 {
		return entries[i].(P)
	}
	return new(T)
}

// Since returns the entries that follow the latest entry of a type. If there is none, it returns them all.
func Since[T any, P pointer[T]](entries []Entry) []Entry { return entries[lastIndex[P](entries)+1:] }

func lastIndex[T Entry](entries []Entry) int {
	i := len(entries) - 1
	for i >= 0 && !Is[T](entries[i]) {
		i--
	}
	return i
}

// Index returns the position of the entry with an ID, or -1.
func Index(entries []Entry, id string) int {
	return slices.IndexFunc(entries, func(entry Entry) bool { return entry.Head().ID == id })
}

// Rewound returns a log as it was before a question. Edits to files, the choice of mode and
// model, and the user's own answers to earlier turns are not taken back.
func Rewound(entries []Entry, question string) []Entry {
	at := Index(entries, question)
	if at < 0 {
		return entries
	}
	kept, dropped := entries[:at:at], map[string]bool{}
	for _, entry := range entries[at:] {
		dropped[entry.Head().ID] = true
		if outlastsRewind(entry) || Is[*Amend](entry) && !dropped[entry.Head().Turn] {
			kept = append(kept, entry)
		}
	}
	return kept
}

// withoutReplaced leaves out the turns that later questions have replaced.
func withoutReplaced(stored []Entry) (entries []Entry) {
	for _, entry := range stored {
		if question, ok := entry.(*Question); ok && question.Replaces != "" {
			entries = Rewound(entries, question.Replaces)
		}
		entries = append(entries, entry)
	}
	return entries
}

// standsAlone reports whether an end of a log holds every question that its own questions replace.
func standsAlone(end []Entry) bool {
	return !slices.ContainsFunc(end, func(entry Entry) bool {
		question, ok := entry.(*Question)
		return ok && question.Replaces != "" && Index(end, question.Replaces) < 0
	})
}

// Copy returns a log as the log of a new conversation. Only the original can undo its edits.
func Copy(entries []Entry, conversation, title string) []Entry {
	copies := []Entry{&Start{Header: NewHeader(conversation, "", ""), Title: title}}
	newIDs := map[string]string{}
	for _, original := range entries {
		entry := clone(original)
		switch typed := entry.(type) {
		case *Start, *Undo, *Changed, *Lasting:
			continue
		case *Question:
			typed.Since, typed.Replaces = newIDs[typed.Since], ""
		case *Summary:
			typed.Through = newIDs[typed.Through]
		case *Note:
			typed.Through = newIDs[typed.Through]
		case *Edit:
			entry = &Diff{typed.Header, typed.Files}
		case *Proposal:
			entry = &Diff{typed.Header, typed.Files}
		}
		header := entry.Head()
		if Is[*Diff](entry) && newIDs[header.Turn] == "" {
			continue // The edit's turn was replaced or forgotten.
		}
		newIDs[header.ID] = rand.Text()
		header.ID, header.Turn, header.Conversation = newIDs[header.ID], newIDs[header.Turn], conversation
		copies = append(copies, entry)
	}
	return copies
}
