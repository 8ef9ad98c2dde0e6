// Package slice describes one piece of context: what it is, why it goes to the model and what it costs.
package slice

import (
	"fmt"
	"strings"
)

// Slice is shown to the user before a call, and stored so that later turns need not repeat it.
type Slice struct {
	Path    string   `json:"path"`
	Lines   [][2]int `json:"lines,omitzero"` // first and last, from 1
	Line    int      `json:"line,omitzero"`  // the line to open, from 1; the first run may be only the head of a class
	Symbol  string   `json:"symbol,omitempty"`
	Reason  string   `json:"reason"`
	Tokens  int      `json:"tokens"`
	Guess   bool     `json:"guess,omitzero"`
	Earlier bool     `json:"earlier,omitzero"` // the model has it from an earlier turn
	Detail  Detail   `json:"detail"`
	Digest  string   `json:"digest"`
}

// Detail is how much of its subject a slice shows.
type Detail string

// The details of a declaration, from least to most.
const (
	Signature Detail = "signature"
	Summary   Detail = "summary"
	Interface Detail = "interface"
	Body      Detail = "body"
	Whole     Detail = "whole"
)

// The details of other subjects.
const (
	Excerpt Detail = "excerpt" // chosen lines of a declaration or a file
	Imports Detail = "imports"
	Outline Detail = "outline"
	Note    Detail = "note" // text that is in no file, such as a diff
	Gone    Detail = "gone" // the news that it was removed
)

// InSignatureOf is the reason for a type that a declaration takes or returns.
func InSignatureOf(name string) string { return inSignatureOf + name }

const inSignatureOf = "in the signature of "

// Group returns the heading under which a short listing puts the slice. Slices with like reasons share one.
func (s Slice) Group() string {
	if strings.HasPrefix(s.Reason, inSignatureOf) {
		return "in their signatures"
	}
	return s.Reason
}

// Place is the path with the slice's lines, or their extent where they are scattered.
func (s Slice) Place() string {
	const listed = 3
	runs := s.Lines
	if len(runs) > listed {
		runs = [][2]int{{runs[0][0], runs[len(runs)-1][1]}}
	}
	place, separator := s.Path, ":"
	for _, run := range runs {
		if place, separator = fmt.Sprint(place, separator, run[0]), ","; run[1] > run[0] {
			place += fmt.Sprint("-", run[1])
		}
	}
	return place
}

// String describes the slice in one line.
func (s Slice) String() string {
	cost := fmt.Sprintf("%d tokens", s.Tokens)
	if s.Earlier {
		cost = "sent earlier"
	}
	reason := s.Reason
	if s.Guess {
		reason += ", a guess"
	}
	return fmt.Sprintf("%s (%s; %s)", strings.TrimSpace(s.Place()+" "+s.Symbol), reason, cost)
}

// Total is the tokens of slices.
func Total(slices []Slice) (total int) {
	for _, each := range slices {
		total += each.Tokens
	}
	return total
}

// List describes slices as a Markdown list with their total.
func List(slices []Slice) string {
	var out strings.Builder
	for _, each := range slices {
		fmt.Fprintf(&out, "- %s\n", each)
	}
	return strings.TrimLeft(fmt.Sprintf("%s\nAbout %d tokens in all.\n", out.String(), Total(slices)), "\n")
}
