package history

import (
	"slices"

	"aiserve/assistant/event"
)

// The entries in this file are only for the transcript. No model sees them.

// Local is a command that has called no model, such as /run. Its text is the command as typed.
// The changes that follow it are its own, up to the next question or local command.
type Local struct {
	Header
	Root  string `json:"root,omitempty"`
	Steps []Step `json:"steps,omitempty"`
	Reply string `json:"reply,omitempty"`
	Ended bool   `json:"ended,omitzero"` // false if its writer died
}

// Step is something that a local command has run.
type Step struct {
	ID      string           `json:"id"`
	Name    string           `json:"name"`
	Subject string           `json:"subject"`
	Status  event.ToolStatus `json:"status"`
	Output  string           `json:"output,omitempty"`
	Seconds int              `json:"seconds,omitzero"`
}

// Failure says in its text why a turn has no whole answer.
type Failure struct {
	Header
	Cause event.FailureKind `json:"cause,omitempty"` // "" if the turn ended with a notice, and not with an error
	Path  string            `json:"path,omitempty"`
}

// Notice is something that the user has been told, and that a reader of the transcript must know too.
type Notice struct{ Header }

// Changed sums up the edits that have its batch.
type Changed struct {
	Header
	Batch string              `json:"batch"`
	Files []event.ChangedFile `json:"files"`
}

// Lasting is something that a turn has done and that no undo takes back: a commit, or writes that the journal does not cover.
type Lasting struct {
	Header
	Batch  string   `json:"batch"`
	Commit string   `json:"commit,omitempty"` // its hash
	Change string   `json:"change,omitempty"` // the ID of the Edit for the rest of a command's writes
	Paths  []string `json:"paths"`            // that were committed or written
}

func (*Lasting) Kind() string { return "lasting" }
func (*Local) Kind() string   { return "local" }
func (*Failure) Kind() string { return "failure" }
func (*Notice) Kind() string  { return "notice" }
func (*Changed) Kind() string { return "changed" }

func (l *Local) mask(mask func(string) string) {
	maskEach(mask, &l.Text, &l.Reply)
	l.Steps = slices.Clone(l.Steps)
	for i := range l.Steps {
		maskEach(mask, &l.Steps[i].Subject, &l.Steps[i].Output)
	}
}

func (c *Changed) mask(mask func(string) string) {
	maskEach(mask, &c.Text)
	for i := range c.Files {
		maskEach(mask, &c.Files[i].Diff)
	}
}
