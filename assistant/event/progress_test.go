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
