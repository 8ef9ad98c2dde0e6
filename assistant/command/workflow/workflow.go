// Package workflow reads and checks a workflow file, and steps through it. What a step does is
// left to a Performer, so it knows no model, file or turn.
package workflow

import (
	"fmt"
	"slices"
	"strings"
)

// Workflow is a file that has passed every check.
type Workflow struct {
	Name  string
	Steps []*Step
	vars  Values
}

// Type says what a step does.
type Type string

// The types of step.
const (
	ReadFile    Type = "read_file"
	WriteFile   Type = "write_file"
	AICall      Type = "ai_call"
	Edit        Type = "edit"
	ExtractCode Type = "extract_code"
	Run         Type = "run"
	SQL         Type = "sql"
	Print       Type = "print"
	ForEach     Type = "for_each"
	Repeat      Type = "repeat"
)

// Step is one entry of a list of steps.
type Step struct {
	Type   Type
	Number string // such as "2.1"
	Line   int
	Steps  []*Step // of a loop

	Tools, Network bool
	Script         Script // of a run step

	texts        map[string]Template // by key
	files        []Template
	name         string
	variable, as string
	when, until  *condition
	rounds       int
	tolerant     bool // the workflow goes on if it fails
}

// form is the keys of a type of step, each with "!" if it is required.
type form struct {
	Type
	keys string
}

var forms = []form{
	{ReadFile, "path! var! continue_on_error"},
	{WriteFile, "path! content!"},
	{AICall, "prompt! model tools var"},
	{Edit, "path! prompt! model var continue_on_error"},
	{ExtractCode, "from! language var! continue_on_error"},
	{Run, "command! network var continue_on_error"},
	{SQL, "query! database var continue_on_error"},
	{Print, "text!"},
	{ForEach, "files! steps! as collect var"},
	{Repeat, "until! steps! max"},
}

// The limits of a workflow.
const (
	maxFileBytes  = 256 << 10
	maxSteps      = 200 // that are written
	maxDepth      = 4
	maxRounds     = 20
	defaultRounds = 3
	maxFiles      = 200 // in one loop
	maxStepsRun   = 2000
	maxQuestions  = 200 // steps that ask a model
	maxTextBytes  = 16 << 20
)

// All lists the steps, each loop before its own.
func (w *Workflow) All() []*Step { return flatten(w.Steps) }

func flatten(steps []*Step) (all []*Step) {
	for _, step := range steps {
		all = append(append(all, step), flatten(step.Steps)...)
	}
	return all
}

// HasEffect reports whether the step writes a file or runs a command.
func (s *Step) HasEffect() bool { return slices.Contains([]Type{WriteFile, Edit, Run}, s.Type) }

// Plan describes every step as a Markdown list. Values that are known by now are filled in.
func (w *Workflow) Plan() string {
	var out strings.Builder
	for _, step := range w.All() {
		fmt.Fprintf(&out, "%s- %s", strings.Repeat("  ", strings.Count(step.Number, ".")), step.title(w.vars))
		for _, note := range []struct {
			applies bool
			text    string
		}{
			{step.when != nil, "if " + step.when.String()}, {step.variable != "", "into " + step.variable},
			{step.texts["model"].String() != "", "with " + step.texts["model"].preview(w.vars)},
			{step.Tools, "with tools"}, {step.Network, "WITH THE NETWORK"}, {step.HasEffect(), "needs approval"},
		} {
			if note.applies {
				out.WriteString("; " + note.text)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

// title is the step in one line. A command is shown whole.
func (s *Step) title(values Values) string {
	const briefLength = 60
	var subject string
	switch s.Type {
	case ReadFile, WriteFile, Edit:
		subject = s.texts["path"].preview(values)
	case Run:
		subject = s.texts["command"].String()
	case ForEach:
		for _, pattern := range s.files {
			subject += pattern.preview(values) + " "
		}
	case Repeat:
		subject = fmt.Sprintf("until %s, %d times at most", s.until, s.rounds)
	default:
		written := []rune(s.texts["prompt"].String() + s.texts["from"].String() + s.texts["query"].String() + s.texts["text"].String())
		if subject = string(written); len(written) > briefLength {
			subject = string(written[:briefLength]) + "…"
		}
	}
	if s.name != "" {
		subject = "(" + s.name + ") " + subject
	}
	return strings.Join(strings.Fields(fmt.Sprint(s.Number, " ", s.Type, " ", subject)), " ")
}
