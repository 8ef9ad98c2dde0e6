// Package history keeps one workspace's conversations. It is the only owner of SQLite.
package history

import (
	"crypto/rand"
	"strings"
	"time"

	"aiserve/assistant/model"
	"aiserve/assistant/slice"
)

// Entry is one line of a conversation's log. Entries are only added, except that an answer
// is rewritten while it grows.
type Entry struct {
	ID           string    `json:"-"`
	Conversation string    `json:"-"`
	Kind         Kind      `json:"-"`
	At           time.Time `json:"-"`
	Text         string    `json:"-"`

	// Of a question.
	Title   string        `json:"title,omitempty"`   // the question in brief
	Root    string        `json:"root,omitempty"`    // that the slices' paths start from
	Context string        `json:"context,omitempty"` // sent before the text
	Slices  []slice.Slice `json:"slices,omitempty"`
	Kept    int           `json:"kept,omitzero"`   // how many earlier turns went with it
	Window  int           `json:"window,omitzero"` // the window that they were fitted to

	// Of an answer. One with no finish is still being written, or its writer died.
	Finish model.Finish `json:"finish,omitempty"`
	Usage  model.Usage  `json:"usage,omitzero"`
	Model  string       `json:"model,omitempty"`
}

// Kind is the type of an entry.
type Kind string

// The kinds of entry.
const (
	Start    Kind = "start" // a conversation that began with no question
	Question Kind = "question"
	Answer   Kind = "answer"
	Clear    Kind = "clear" // what came before is no longer sent
)

// Turn is a question with its answer.
type Turn struct{ Question, Answer Entry }

// Conversation is one line of a listing.
type Conversation struct {
	ID, Title string
	Updated   time.Time
}

// NewEntry returns an entry with a fresh id.
func NewEntry(conversation string, kind Kind) Entry {
	return Entry{ID: rand.Text(), Conversation: conversation, Kind: kind, At: time.Now()}
}

// NewConversationID returns an id that is short enough to type.
func NewConversationID() string { return strings.ToLower(rand.Text()[:10]) }

// Turns pairs up the questions and answers since the last Clear.
func Turns(entries []Entry) (turns []Turn) {
	for _, entry := range entries {
		switch {
		case entry.Kind == Clear:
			turns = nil
		case entry.Kind == Question:
			turns = append(turns, Turn{Question: entry})
		case entry.Kind == Answer && len(turns) > 0:
			turns[len(turns)-1].Answer = entry
		}
	}
	return turns
}
