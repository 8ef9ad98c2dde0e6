package identifier

import (
	"strings"
	"testing"
	"unicode"
)

func TestWords(t *testing.T) {
	for name, test := range map[string]struct {
		splitter   Splitter
		text, want string
	}{
		"camel and snake case":    {Splitter{}, "maxRetries, max_retries", "max Retries max retries"},
		"acronyms and digits":     {Splitter{}, "APIKey_2 utf8URL", "API Key utf URL"},
		"one capital is split":    {Splitter{MinAcronym: 1}, "OAuth", "O Auth"},
		"one capital is kept":     {Splitter{MinAcronym: 2}, "OAuth userIDs DBName", "OAuth user IDs DB Name"},
		"only ASCII":              {Splitter{}, "caféÉclair", "caf clair"},
		"letters of any alphabet": {Splitter{IsLetter: unicode.IsLetter}, "caféÉclair שלום", "café Éclair שלום"},
		"no letters":              {Splitter{}, "_1\xff", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var words []string
			for at, word := range test.splitter.Words(test.text) {
				if !strings.HasPrefix(test.text[at:], word) {
					t.Errorf("%q is not at offset %d", word, at)
				}
				words = append(words, word)
			}
			if got := strings.Join(words, " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
