package event

import (
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Approval is a question for the user.
type Approval struct {
	Question         string   // one line, which the numbered lines of a command may follow
	Heading, Command string   // set if the question is about a command: its two parts, for a front end that draws code
	Options          []Option // yes comes first, and no comes last
	Edit             edit.Set // set if the question is about a whole edit
	Routine          bool     // it is an edit with no warning, or a sandboxed command with no network
}

// Option is one answer, with the label that the user sees.
type Option struct {
	Choice Choice
	Label  string
}

// Choice is what an answer means.
type Choice int

// The choices. No is the zero value, so a dismissed question is refused.
const (
	No Choice = iota
	Yes
	Always
	YesAndAuto // yes, and switch the conversation to auto mode
	ChooseFiles
	ChooseHunks
)

// Decision is the user's answer to an approval.
type Decision struct {
	Choice  Choice
	Hunks   map[string][]int // if not nil, yes to an edit covers only these of each file's edit.Change.Extents
	Reason  string           // with no, what the user wants the model to know
	Unasked bool             // the answer is no because there was nobody to ask
}

// YesOrNo returns the options of a plain question.
func YesOrNo(yes, no string) []Option { return []Option{{Yes, yes}, {No, no}} }

// Labels lists the labels of the options, in order.
func (a Approval) Labels() (labels []string) {
	for _, option := range a.Options {
		labels = append(labels, option.Label)
	}
	return labels
}

// ChoiceFor returns what a label means. An unknown label means no.
func (a Approval) ChoiceFor(label string) Choice {
	for _, option := range a.Options {
		if option.Label == label {
			return option.Choice
		}
	}
	return No
}

// ApprovalRequest is an approval as an event, for a front end that draws the question itself.
type ApprovalRequest struct {
	ID       int            `json:"approval"`
	Question string         `json:"text"`
	Heading  string         `json:"heading,omitempty"`
	Command  string         `json:"command,omitempty"`
	Choices  []string       `json:"choices"`
	Files    []ProposedFile `json:"files,omitempty"`

	AutoChoice string `json:"autoChoice,omitempty"` // the one of Choices that also switches to auto mode
}

func (ApprovalRequest) Type() string { return "approval" }

// ProposedFile is one file of an edit, for a front end that has a diff view. It is not masked,
// just as the edit that the editor gets afterwards is not.
type ProposedFile struct {
	Path    string        `json:"path"`
	Before  string        `json:"before"`
	After   string        `json:"after"`
	Creates bool          `json:"creates,omitzero"`
	Hunks   []edit.Extent `json:"hunks"`
}

// Request returns the approval as an event. It leaves out the options that choose files or
// hunks, because such a front end does that in its diff view.
func (a Approval) Request(id int) ApprovalRequest {
	request := ApprovalRequest{ID: id, Question: a.Question, Heading: a.Heading, Command: textutil.Visible(a.Command)}
	for _, option := range a.Options {
		if option.Choice != ChooseFiles && option.Choice != ChooseHunks {
			request.Choices = append(request.Choices, option.Label)
		}
		if option.Choice == YesAndAuto {
			request.AutoChoice = option.Label
		}
	}
	for _, change := range a.Edit {
		request.Files = append(request.Files, ProposedFile{
			Path: change.Path, Before: workspace.Decode(change.Before), After: workspace.Decode(change.After),
			Creates: change.Creates, Hunks: change.Extents(),
		})
	}
	return request
}
