package textutil

import (
	"strings"
	"testing"
)

func TestLiteral(t *testing.T) {
	for text, want := range map[string]string{
		"Changed pkg/__init__.py, my_file.py and *.go.": "Changed `pkg/__init__.py`, my_file.py and `*.go`.",
		"Run `rm __a__ b` (`c`), or a`b.":               "Run `rm __a__ b` (`c`), or `` a`b ``.",
		"[id].tsx [a](b) <b>.txt a < b":                 "[id].tsx `[a](b)` `<b>.txt` a < b",
	} {
		if got := Literal(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestACommandThatCouldHideTextStaysQuoted(t *testing.T) {
	for _, command := range []string{
		"a\n\x1b[2Kb", "a\rb\nc", "a\n\u202eb", "a \\ \nb", "a" + strings.Repeat("\n", 30) + "b", "a\nb" + strings.Repeat(" \t", 40) + "c",
	} {
		if got := VerbatimLines(command); got != Verbatim(command) {
			t.Errorf("%q is shown as %s", command, got)
		}
	}
}
