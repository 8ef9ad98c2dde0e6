// Package history keeps one workspace's conversations.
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

	// Of everything that follows a question.
	Turn string `json:"turn,omitempty"` // the question's id

	// Of an answer. One with no finish is still being written, or its writer died.
	Finish    model.Finish `json:"finish,omitempty"`
	Usage     model.Usage  `json:"usage,omitzero"`
	Model     string       `json:"model,omitempty"`
	Calls     []model.Call `json:"calls,omitempty"`
	Reasoning string       `json:"reasoning,omitempty"`
	Opaque    string       `json:"opaque,omitempty"` // goes back, as it is, to the model that sent it

	// Of a result.
	CallID string            `json:"call,omitempty"`
	Read   map[string]string `json:"read,omitempty"` // a digest of each file that it shows or has written

	// Of an edit, with Root.
	Changes []Change `json:"changes,omitempty"`
	Undoes  string   `json:"undoes,omitempty"` // the id of the edit that it took back
}

// Change is one file's part of an edit. Its texts are masked, and need not be UTF-8.
type Change struct {
	Path    string `json:"path"`
	Before  []byte `json:"before"`
	After   []byte `json:"after"`
	Creates bool   `json:"creates,omitzero"`
}

// Kind is the type of an entry.
type Kind string

// The kinds of entry.
const (
	Start    Kind = "start" // a conversation that began with no question
	Question Kind = "question"
	Answer   Kind = "answer"
	Result   Kind = "result"   // of a tool
	Feedback Kind = "feedback" // what aiserve asked of the model in mid-turn
	Note     Kind = "note"     // goes to the model with the next message
	Proposal Kind = "proposal" // an edit that was not applied
	Edit     Kind = "edit"
	Undo     Kind = "undo"
	Mode     Kind = "mode"  // Text is the conversation's mode from here on
	Clear    Kind = "clear" // what came before is no longer sent
)

// Turn is a question with the answers, results, feedback and notes that followed it.
type Turn struct {
	Question Entry
	Steps    []Entry
}

// Answer sums up the turn's answers: all their text and usage, and how the last one finished.
func (t Turn) Answer() (sum Entry) {
	for _, step := range t.Steps {
		if step.Kind == Answer {
			sum.Finish, sum.Usage = step.Finish, sum.Usage.Plus(step.Usage)
			if sum.Text != "" && step.Text != "" {
				sum.Text += "\n\n"
			}
			sum.Text += step.Text
		}
	}
	return sum
}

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

// Turns groups the entries since the last Clear. Steps go by their question's id, since two
// windows may write turns of one conversation at once.
func Turns(entries []Entry) (turns []Turn) {
	places := map[string]int{}
	for _, entry := range entries {
		if place, known := places[entry.Turn]; known {
			turns[place].Steps = append(turns[place].Steps, entry)
		} else if entry.Kind == Question {
			places[entry.ID], turns = len(turns), append(turns, Turn{Question: entry})
		} else if entry.Kind == Clear {
			turns, places = nil, map[string]int{}
		}
	}
	return turns
}
