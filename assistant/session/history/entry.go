package history

import (
	"cmp"
	"crypto/rand"
	"time"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
)

// Entry is one item of a conversation's log: a pointer to one of the types in this file. A stored
// entry is never modified. Saving another entry with the same ID replaces it.
type Entry interface {
	Head() *Header
	// Kind names the entry's type in the database.
	Kind() string
	mask(mask func(string) string)
}

// Header holds what every entry has. These fields are columns, and an entry's other fields are stored as JSON.
type Header struct {
	ID           string    `json:"-"`
	Conversation string    `json:"-"`
	Turn         string    `json:"-"` // the ID of the question that the entry follows
	At           time.Time `json:"-"`
	Text         string    `json:"-"`
}

// NewHeader returns a header with a fresh ID.
func NewHeader(conversation, turn, text string) Header {
	return Header{ID: rand.Text(), Conversation: conversation, Turn: turn, At: time.Now(), Text: text}
}

// Head returns the entry's header.
func (h *Header) Head() *Header { return h }

// Start begins a conversation that has no question yet.
type Start struct {
	Header
	Title string `json:"title,omitempty"`
}

// Question begins a turn.
type Question struct {
	Header
	Title    string        `json:"title,omitempty"`
	Root     string        `json:"root,omitempty"`    // the folder that the slices' paths start from
	Roots    []string      `json:"roots,omitempty"`   // the other workspaces that this turn and earlier turns took code from
	Context  string        `json:"context,omitempty"` // is sent before the text
	Slices   []slice.Slice `json:"slices,omitempty"`
	Earlier  []slice.Slice `json:"earlier,omitempty"` // the slices that it needs too, and that earlier turns have sent
	Images   []model.Image `json:"images,omitempty"`
	Asked    Asked         `json:"asked,omitzero"`
	Replaces string        `json:"replaces,omitempty"` // the ID of an earlier question: see Rewound
	Kept     int           `json:"kept,omitzero"`      // how many earlier turns were sent with it
	Since    string        `json:"since,omitempty"`    // the ID of the oldest entry that was sent with it
	Window   int           `json:"window,omitzero"`    // the window that those turns were fitted to
}

// Typed is the question as the user wrote it.
func (q *Question) Typed() string { return cmp.Or(q.Asked.Text, q.Text) }

// Asked is what the user gave, so that the question can be asked again.
type Asked struct {
	Text      string              `json:"text,omitempty"` // set if it differs from the question's text
	Input     string              `json:"input,omitempty"`
	Location  *workspace.Location `json:"location,omitempty"`
	Target    string              `json:"target,omitempty"` // a digest of the text to be rewritten
	Continues bool                `json:"goesOn,omitzero"`  // it asks for the rest of the last answer
	Step      bool                `json:"step,omitzero"`    // it is one step of a command, and cannot be retried alone
}

// Answer is one reply of the model.
type Answer struct {
	Header
	Finish    model.Finish `json:"finish,omitempty"` // empty while it is being written, or if its writer died
	Spent     ledger.Spent `json:"spent,omitzero"`
	Estimate  int          `json:"estimate,omitzero"`  // our estimate of the request's tokens
	Model     string       `json:"model,omitempty"`    // the name that the user knows
	Endpoint  string       `json:"endpoint,omitempty"` // only this endpoint gets Reasoning and Opaque back
	Calls     []model.Call `json:"calls,omitempty"`
	Reasoning string       `json:"reasoning,omitempty"`
	Opaque    string       `json:"opaque,omitempty"`
	Reused    bool         `json:"reused,omitzero"` // it came from the answer cache
	CacheKey  string       `json:"-"`               // a digest of the request; it is not read back
}

// Amend puts the user's own text in the place of a turn's answers.
type Amend struct{ Header }

// Result is the result of a tool call.
type Result struct {
	Header
	CallID string            `json:"call,omitempty"`
	Status event.ToolStatus  `json:"status,omitempty"`
	Read   map[string]string `json:"read,omitempty"`  // a digest of each file that the call has read or written
	Whole  []string          `json:"whole,omitempty"` // the files among those of which the model knows every line
	Images []model.Image     `json:"images,omitempty"`
	Shown  string            `json:"shown,omitempty"` // what the user saw of the result, if that is not its text

	Seconds int `json:"seconds,omitzero"` // how long the call has run
}

// Feedback is a message to the model in the middle of a turn.
type Feedback struct {
	Header
	FromUser bool `json:"fromUser,omitzero"` // the user has steered the turn; otherwise it is aiserve's own
}

// Note goes to the model with the next message.
type Note struct {
	Header
	Through string `json:"through,omitempty"` // if set, it sums up its turn's steps up to this ID, and is sent in their place

	// Context, if set with Through, is sent in the place of the question's. It has none of the question's slices.
	Context *string `json:"context,omitempty"`
}

// Mentions holds the @mentions from /read. The next question gets those files as they are by then.
type Mentions struct{ Header }

// Picture holds images that go with the next question.
type Picture struct {
	Header
	Images []model.Image `json:"images,omitempty"`
}

// Summary is sent in the place of old turns.
type Summary struct {
	Header
	Through string `json:"through,omitempty"` // the ID of the last question that it covers
}

// Files describes a change to files. The text of its entry is the diff.
type Files struct {
	Root    string   `json:"root,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	Changes []Change `json:"-"` // set unless the journal has the files; only Store.Changes reads them back
}

// Change is one file's part of an edit. Its texts are masked, and need not be UTF-8.
type Change struct {
	Path    string `json:"path"`
	Before  []byte `json:"before"`
	After   []byte `json:"after"`
	Creates bool   `json:"creates,omitzero"`
}

// Edit is a change that an edit or a command has made. The journal has its files under the same ID.
type Edit struct {
	Header
	Files
	Batch string `json:"batch,omitempty"` // is the same for all the changes that one message has caused
}

// Proposal is an edit that was not applied.
type Proposal struct {
	Header
	Files
	Closed bool `json:"closed,omitzero"` // it has been proposed again, so it is no longer kept
}

// Diff is an edit or a proposal in a copy of its conversation, where it is only shown.
type Diff struct {
	Header
	Files
}

// Undo says that an edit was taken back.
type Undo struct {
	Header
	Undoes  string `json:"undoes,omitempty"` // the ID of the edit
	Skipped bool   `json:"skipped,omitzero"` // the edit stays, and later undos pass over it
	Absent  bool   `json:"absent,omitzero"`  // the files lacked the edit, as during a stash; it stands again if it comes back
}

// Mode sets the conversation's mode to its text.
type Mode struct{ Header }

// Model sets the conversation's model to its text.
type Model struct{ Header }

// Clear says that the earlier turns are no longer sent.
type Clear struct{ Header }
