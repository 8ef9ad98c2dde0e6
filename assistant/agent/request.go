package agent

import (
	"slices"
	"strings"

	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/locate"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
)

// Request is one question for the model. The zero value of each option is what a typed question gets.
type Request struct {
	Text     string
	Attached string // goes before the text
	Title    string // overrides the title derived from the question
	Action   string // the title of the code action that wrote the question; such a question needs code to act on
	Model    string // overrides the conversation's model for this question

	Unshown bool // the reply is not streamed to the user, since the command shows what it makes of it

	Kind    Kind
	Code    Code
	History History
	Tools   ToolUse
	Rewrite *Rewrite     // set if the reply's code block will replace some code
	Message *UserMessage // set for the first question of a turn
}

// Kind says what a question is part of.
type Kind int

// The kinds of question.
const (
	Ordinary     Kind = iota
	Continuation      // asks for the rest of the last answer
	WorkflowStep      // is refused if it is too long, where others are cut
)

// History says whether earlier turns go with a question.
type History int

// The choices of history.
const (
	WithEarlierTurns History = iota
	Standalone
)

// ToolUse says whether the model is offered tools.
type ToolUse int

// The choices of tools.
const (
	WithTools ToolUse = iota
	ReadingTools
	NoTools
)

// Code says which code goes with a question.
type Code struct {
	Editor      workspace.Editor
	Location    *workspace.Location // the selection; may be nil
	Diagnostics []gather.Diagnostic
	Changes     *gather.Changes // a diff to send; may be nil
	Search      Search
	MentionsIn  string   // with MentionsOnly, the text whose @mentions count
	Pending     []string // further mentions, from /read
}

// Search says how far to look for code.
type Search int

// The kinds of search.
const (
	Everywhere   Search = iota // the question's mentions, and whatever else is relevant
	MentionsOnly               // the mentions in Code.MentionsIn, and what they use
	NoSearch                   // only code that has changed since the model saw it
)

// Rewrite says what a reply's code block replaces.
type Rewrite struct {
	Aim         rewrite.Aim
	Purpose     gather.Purpose // decides whether what the new code may need is sent
	OnlyAdds    bool           // the reply must keep the existing code
	Instruction string         // the user's own words, without the command's prompt
}

// UserMessage is what the user gave. It is stored with the question, so that the question can be asked again.
type UserMessage struct {
	Text     string
	Input    string // such as a pipe's text
	Images   []model.Image
	Location *workspace.Location

	Replaces  string // the ID of an earlier question
	OldTarget string // a digest of the code that the earlier question was to rewrite, if its location is used again
}

// needsIndex reports whether any code may have to be looked for. A workflow's step brings its own.
func (r Request) needsIndex() bool {
	return r.History == WithEarlierTurns && !r.isSmallTalk() || r.Code.Location != nil || strings.Contains(r.Text, "@")
}

func (r Request) isSmallTalk() bool {
	return r.Code.Location == nil && len(r.Code.Pending) == 0 && r.Attached == "" && locate.IsSmallTalk(r.Text)
}

func (r Request) images() []model.Image {
	if r.Message == nil {
		return nil
	}
	return r.Message.Images
}

func (r Request) gatherRequest(focus *gather.Focus, budget int) gather.Request {
	mentions := r.Text
	if r.Code.Search == MentionsOnly {
		mentions = r.Code.MentionsIn
	}
	return gather.Request{
		Question: strings.Join(append(slices.Clip(r.Code.Pending), mentions), "\n"),
		Focus:    focus, Diagnostics: r.Code.Diagnostics, Changes: r.Code.Changes, Budget: budget,
		Purpose: r.purpose(),
		Alone:   r.Code.Search == NoSearch, Bare: r.Code.Search == MentionsOnly || r.isSmallTalk(),
	}
}

func (r Request) purpose() gather.Purpose {
	if r.Rewrite == nil {
		return gather.Reading
	}
	return r.Rewrite.Purpose
}
