package event

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestProgressShowsNoLineTwice(t *testing.T) {
	t.Parallel()
	var p Progress
	Equal(t, p.Next(Output{ID: "a", Text: "\none\ntwo\n"}), "one\ntwo\n")
	Equal(t, p.Next(Output{ID: "a", Text: "five\n", Skipped: 2}), "")
	p.shownAt = p.shownAt.Add(-sampleInterval)
	Equal(t, p.Next(Output{ID: "a", Text: "six\nseven\n"}), "[4 lines before these]\nseven\n")
	const whole = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n(exit status 0)"
	Equal(t, p.Rest(ToolUpdate{ID: "a", Output: whole}), "eight\n(exit status 0)")
	Equal(t, p.Rest(ToolUpdate{ID: "b", Output: whole}), whole)
	Equal(t, p.Rest(ToolUpdate{ID: "a", Output: "one\n[cut]\neight"}), "one\n[cut]\neight")
}

func TestProgressGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		live        Output
		whole, rest string
	}{
		"an empty last line":   {Output{Text: "a\n\n"}, "a\n(ended)", "(ended)"},
		"empty lines all over": {Output{Text: "\n\na\n\nb\n\n\n"}, "a\n\nb\n(ended)", "(ended)"},
		"more after a gap":     {Output{Text: "a\n\n"}, "a\n\n\nb\n(ended)", "\nb\n(ended)"},
		"the same line again":  {Output{Text: "a\na\n"}, "a\na\na\n(ended)", "a\n(ended)"},
		"a note in front":      {Output{Text: "a\nb\n"}, "[note]\na\nb\n(ended)", "(ended)"},
		"a middle that is cut": {Output{Text: "z\n", Skipped: 900}, "a\n[cut]\ny\nz\n(ended)", "(ended)"},
		"only empty lines":     {Output{Text: "\n\n"}, "(ended)", "(ended)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var p Progress
			p.Next(test.live)
			Equal(t, p.Rest(ToolUpdate{Output: test.whole}), test.rest)
		})
	}
}
