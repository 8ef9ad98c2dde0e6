// Package event is the contract between a turn and a front end: what the turn reports, what it
// asks, and what the front end does for it.
package event

import (
	"cmp"
	"encoding/json"
	"fmt"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/textutil"
)

// Event is one thing that happens during a turn. Front ends switch on its concrete type.
type Event interface {
	// Type is the event's "type" on the wire.
	Type() string
}

// Start says which conversation the turn has joined.
type Start struct {
	Conversation string `json:"conversation"`
	Root         string `json:"root,omitempty"` // the folder that paths start from
}

// Rewind says that a turn, and all turns after it, are replaced.
type Rewind struct {
	Turn     string `json:"turn"`
	Question string `json:"text,omitempty"`
}

// Context lists the code that goes with the question.
type Context struct {
	Turn   string        `json:"turn,omitempty"` // empty for a preview
	Title  string        `json:"text,omitempty"`
	Slices []slice.Slice `json:"slices,omitzero"`
	Tokens int           `json:"tokens,omitzero"`
	Images []string      `json:"images,omitempty"` // their names
}

// Text is the next piece of the answer.
type Text struct {
	Text string `json:"text"`
}

// Reasoning is the next piece of the model's reasoning.
type Reasoning struct {
	Text string `json:"text"`
}

// ToolStart announces a tool call, or another step such as the check command.
type ToolStart struct {
	ID      string     `json:"id"`
	Name    string     `json:"name"`
	Subject string     `json:"text"`
	Status  ToolStatus `json:"status"`

	Command string `json:"-"` // the whole of a command, of which Subject may be only the start
	Path    string `json:"-"` // the file or folder that the call names, as the model wrote it; may be ""
	Line    int    `json:"-"` // from 1; 0 if the call names none
}

// WholeSubject is the subject for a front end that has room. It leaves no part of a command out of sight.
func (s ToolStart) WholeSubject() string { return cmp.Or(textutil.Visible(s.Command), s.Subject) }

// ToolUpdate gives the new status of the call that has this ID.
type ToolUpdate struct {
	ID     string     `json:"id"`
	Name   string     `json:"name"`
	Status ToolStatus `json:"status"`
	Output string     `json:"output,omitempty"` // set when a command has ended

	// Seconds is how long the call has run, without its waits for approval. Only a final status has it.
	Seconds int `json:"seconds,omitzero"`
}

// Remark is what a front end that only appends lines shows of the update: the output, or else
// that the call did not succeed. It is "" if there is nothing to show.
func (u ToolUpdate) Remark() string {
	if u.Output == "" && (u.Status == Failed || u.Status == Refused) {
		return fmt.Sprintf("(%s: %s)", u.Name, u.Status)
	}
	return u.Output
}

// ToolStatus is how far a tool call has come.
type ToolStatus string

// The statuses of a tool call. The last three are final.
const (
	Waiting ToolStatus = "waiting" // for the user's approval
	Running ToolStatus = "running"
	Done    ToolStatus = "done"
	Failed  ToolStatus = "failed"
	Refused ToolStatus = "refused" // by the user or by the mode
)

// Edit shows a change to files.
type Edit struct {
	Diff    string   `json:"diff,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	Applied bool     `json:"applied,omitzero"` // the change has been made, as by a command or an undo; otherwise it is proposed

	Changes edit.Set `json:"-"` // the whole files, unmasked; set only while the edit is being proposed

	// ShownBy is a command that shows the diff again, so a front end may sum it up. It is "" if the user must read the diff.
	ShownBy string `json:"-"`
}

// The commands that show a diff again.
const (
	AllChanges = "/diff"
	LastChange = "/diff last" // an undo too
)

// Notice is a remark for the user. The model does not see it.
type Notice struct {
	Text    string   `json:"text"`
	Unsaved []string `json:"unsaved,omitempty"` // the paths that the text asks the user to save

	Retracts string `json:"retracts,omitempty"` // the end of the text so far, which has proved to be reasoning
}

// Steer shows a message that the user has sent during the turn, at the place where the model gets it.
type Steer struct {
	Text string `json:"text"`
}

// Usage ends a turn that a model has answered.
type Usage struct {
	Summary string      `json:"text"`
	Usage   model.Usage `json:"usage"`
	Model   string      `json:"model,omitempty"`
	Cost    *float64    `json:"cost,omitempty"` // nil if the price is unknown
}

func (Start) Type() string      { return "start" }
func (Rewind) Type() string     { return "rewind" }
func (Context) Type() string    { return "context" }
func (Text) Type() string       { return "text" }
func (Reasoning) Type() string  { return "reasoning" }
func (ToolStart) Type() string  { return "tool" }
func (ToolUpdate) Type() string { return "tool" }
func (Edit) Type() string       { return "edit" }
func (Notice) Type() string     { return "notice" }
func (Steer) Type() string      { return "steer" }
func (Usage) Type() string      { return "usage" }

// JSON encodes an event as an object with its type and its fields.
func JSON(event Event) json.RawMessage {
	fields, _ := json.Marshal(event) // Events are plain data, so this cannot fail.
	encoded := fmt.Appendf(nil, `{"type":%q`, event.Type())
	if len(fields) > len("{}") {
		encoded = append(encoded, ',')
	}
	return append(encoded, fields[1:]...)
}

// List is a sequence of events that keep their types in JSON.
type List []Event

// MarshalJSON implements json.Marshaler.
func (l List) MarshalJSON() ([]byte, error) {
	encoded := []byte{'['}
	for i, event := range l {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(encoded, JSON(event)...)
	}
	return append(encoded, ']'), nil
}
