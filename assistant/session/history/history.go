// Package history keeps one workspace's conversations.
package history

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
)

// Entry is one line of a conversation's log. Entries are only added, except that an answer
// is rewritten while it grows, and that the user may have text deleted.
type Entry struct {
	ID           string    `json:"-"`
	Conversation string    `json:"-"`
	Kind         Kind      `json:"-"`
	At           time.Time `json:"-"`
	Text         string    `json:"-"`
	Turn         string    `json:"-"` // the id of the question that it follows

	// Of a question.
	Title    string        `json:"title,omitempty"`   // the question in brief
	Root     string        `json:"root,omitempty"`    // that the slices' paths start from
	Roots    []string      `json:"roots,omitempty"`   // all that this and the earlier turns took code from, but for the history's own
	Context  string        `json:"context,omitempty"` // sent before the text
	Slices   []slice.Slice `json:"slices,omitempty"`
	Images   []model.Image `json:"images,omitempty"`
	Asked    Asked         `json:"asked,omitzero"`
	Replaces string        `json:"replaces,omitempty"` // the id of a question: see Rewound
	Kept     int           `json:"kept,omitzero"`      // how many earlier turns went with it
	Since    string        `json:"since,omitempty"`    // the id of the oldest entry that did, if any
	Window   int           `json:"window,omitzero"`    // the window that they were fitted to

	// Of an answer. One with no finish is still being written, or its writer died.
	Finish    model.Finish `json:"finish,omitempty"`
	Spent     ledger.Spent `json:"spent,omitzero"`
	Estimate  int          `json:"estimate,omitzero"`  // of the request's tokens
	Model     string       `json:"model,omitempty"`    // as the user knows it
	Endpoint  string       `json:"endpoint,omitempty"` // the only one that gets Reasoning and Opaque back
	Calls     []model.Call `json:"calls,omitempty"`
	Reasoning string       `json:"reasoning,omitempty"`
	Opaque    string       `json:"opaque,omitempty"`
	Reused    bool         `json:"reused,omitzero"` // it came from the answer cache
	Request   string       `json:"-"`               // a digest under which it may be reused; not read back

	// Of a result.
	CallID string            `json:"call,omitempty"`
	Read   map[string]string `json:"read,omitempty"` // a digest of each file that it shows or has written

	// Of a summary.
	Through string `json:"through,omitempty"` // the id of the last question that it covers

	// Of an edit, with Root, and its diff as Text.
	Changes []Change `json:"-"` // read by Store.Changes alone
	Paths   []string `json:"paths,omitempty"`
	Undoes  string   `json:"undoes,omitempty"` // the id of the edit that it took back
}

// Asked is what the user gave, from which the question can be asked again.
type Asked struct {
	Text     string              `json:"text,omitempty"` // if it is not the question's own
	Input    string              `json:"input,omitempty"`
	Location *workspace.Location `json:"location,omitempty"`
	Target   string              `json:"target,omitempty"` // a digest of the text to be rewritten
	GoesOn   bool                `json:"goesOn,omitzero"`  // it asks for the rest of the last answer
	Step     bool                `json:"step,omitzero"`    // it is a part of a command's work, and makes no sense alone
}

// Typed is a question as the user wrote it.
func (e Entry) Typed() string { return cmp.Or(e.Asked.Text, e.Text) }

func (e Entry) searchable() bool {
	return e.Text != "" && (e.Kind == Question || e.Kind == Amend || e.Kind == Answer && e.Finish != "")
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
	Amend    Kind = "amend"    // the user's own text in the place of a turn's answers
	Result   Kind = "result"   // of a tool
	Feedback Kind = "feedback" // what aiserve asked of the model in mid-turn
	Note     Kind = "note"     // goes to the model with the next message
	Picture  Kind = "picture"  // its Images go with the next question
	Summary  Kind = "summary"  // is sent in the place of old turns
	Proposal Kind = "proposal" // an edit that was not applied
	Edit     Kind = "edit"
	Undo     Kind = "undo"
	Diff     Kind = "diff"  // an edit in a copy of its conversation, where it is only shown
	Mode     Kind = "mode"  // Text is the conversation's mode from here on
	Model    Kind = "model" // and here its model
	Clear    Kind = "clear" // what came before is no longer sent
)

// Conversation is one line of a listing.
type Conversation struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
	Excerpt string    `json:"excerpt,omitempty"` // around what a search found

	number int64
}

// NewEntry returns an entry with a fresh id.
func NewEntry(conversation string, kind Kind) Entry {
	return Entry{ID: rand.Text(), Conversation: conversation, Kind: kind, At: time.Now()}
}

// NewConversationID returns an id that is short enough to type.
func NewConversationID() string { return strings.ToLower(rand.Text()[:10]) }
