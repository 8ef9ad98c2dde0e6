package tool

import (
	"math/rand/v2"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheQuickFilterPassesEveryMatch(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) (text string) {
		for range 1 + random.IntN(longest) {
			text += []string{"e", "E", "w", "W", "_", " ", "é"}[random.IntN(7)]
		}
		return text
	}
	for range 5000 {
		a, b, text := word(3), word(3), word(20)
		query := []string{a, "(?i)" + a, a + "|" + b, "(?i:" + a + ")|" + b, a + ".*" + b, "(" + a + ")?" + b}[random.IntN(6)]
		p, err := compile(searchArguments{Query: query, Regex: true})
		OK(t, err)
		if matches, passes := p.MatchString(text), p.mayMatch([]byte(text)); matches && !passes || query == a && passes != matches {
			t.Fatalf("%q in %q: matches %v, passes %v", query, text, matches, passes)
		}
	}
}
