package inline

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

// accepted returns the text after the user has accepted what is offered of a reply.
func accepted(before, reply, after string) string {
	offer := Fit(reply, before, after, false)
	return before + offer.Text + after[offer.Replaces:]
}

func TestASuggestionTakesOverTheClosersThatItHasWritten(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ typed, reply, want string }{
		{`os.environ.get("|")`, `PORT", 8080)`, `os.environ.get("PORT", 8080)`},
		{`os.environ.get("|")`, `PORT", "80`, `os.environ.get("PORT", "80")`},
		{`print(|)`, `"done :)", x)`, `print("done :)", x)`},
		{`print(|) or 1`, `"done :)", x) or 1`, `print("done :)", x) or 1`},
		{`n = len(|)`, `items) + 1`, `n = len(items) + 1`},
		{`f(|)`, `x)  # it's late`, `f(x)  # it's late`},
		{`def f(|):`, `a) -> int:`, `def f(a) -> int:`},
		{`def f(|):`, "a):\n    return a", "def f(a):\n    return a"},
		{`if (|)`, `ready) {`, `if (ready) {`},
		{`"""|"""`, `Adds up."""`, `"""Adds up."""`},
		{`f(|)`, `bar(x))`, `f(bar(x))`},
		{`f(|)`, `a, b); done()`, `f(a, b); done()`},
		{`f("hel|")`, `lo")`, `f("hello")`},
		{`f(g(|))`, `x), y`, `f(g(x), y)`},
		{`f(|second)`, `other, `, `f(other, second)`},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			before, after, _ := strings.Cut(test.typed, "|")
			Equal(t, accepted(before, test.reply, after+"\nnext\n"), test.want+"\nnext\n")
		})
	}
}

// randomCode writes an expression, and notes for each byte what an editor would have closed after it.
type randomCode struct {
	*rand.Rand
	text    string
	closing []string
}

func (c *randomCode) write(text, open string) {
	c.text += text
	for range len(text) {
		c.closing = append(c.closing, open)
	}
}

func (c *randomCode) expression(open string, depth int) {
	switch kind := c.IntN(3); {
	case kind == 0 || depth == 0:
		c.write([]string{"x", "8080", "a.b", "n // 2"}[c.IntN(4)], open)
	case kind == 1:
		quote := []string{`"`, `'`, "`"}[c.IntN(3)]
		c.write(quote+[]string{"PORT", "done :)", "[", "a, b", "}{"}[c.IntN(5)], quote+open)
		c.write(quote, open)
	default:
		pair := []string{"()", "[]", "{}"}[c.IntN(3)]
		c.write("f", open)
		c.write(pair[:1], pair[1:]+open)
		for i := range 1 + c.IntN(3) {
			c.write(strings.Repeat(", ", min(i, 1)), pair[1:]+open)
			c.expression(pair[1:]+open, depth-1)
		}
		c.write(pair[1:], open)
	}
	if c.IntN(4) == 0 && depth > 0 {
		c.write(" + ", open)
		c.expression(open, depth-1)
	}
}

func TestAcceptingGivesTheLineThatTheModelMeant(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1500) {
		code := &randomCode{Rand: rand.New(rand.NewPCG(seed, 0))}
		code.expression("", 3)
		for at := 1; at < len(code.text); at++ {
			before, toTheEnd, closed := code.text[:at], code.text[at:], code.closing[at-1]
			replies := []string{toTheEnd}
			// A model that fills in the middle stops where the editor's closers take over.
			if middle, fits := strings.CutSuffix(toTheEnd, closed); fits {
				replies = append(replies, middle)
			}
			for _, reply := range replies {
				if got := accepted(before, reply, closed+"\n"); got != code.text+"\n" {
					t.Fatalf("seed %d: %s|%s with the reply %s gives %s", seed, before, closed, reply, got)
				}
			}
		}
	}
}
