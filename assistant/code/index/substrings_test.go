package index

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAGramFilterHoldsEveryPartOfItsText(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("sweep.go")
	OK(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		text := source[:1+random.IntN(len(source))]
		start := random.IntN(len(text))
		part := text[start:min(len(text), start+random.IntN(20))]
		if f := newGramFilter(text); !f.mayContain(part) || !f.mayContain(bytes.ToUpper(part)) {
			t.Fatalf("%q is not found in the first %d bytes", part, len(text))
		}
	}
}

func TestAPrefilterJudgesOnlyFilesThatItKnowsAsTheyAre(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- has.go --\nvar myErrShortWrites\n-- lacks.go --\nvar other\n-- a.ipynb --\n{}\n")
	w.Write("image.png", "\x89PNG\x00\x00\x00\x01\x02")
	w.Write("wide.txt", "\xff\xfeo\x00k\x00")
	names := []string{"a.ipynb", "has.go", "image.png", "lacks.go", "wide.txt"}
	for _, name := range names {
		OK(t, os.Chtimes(w.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	var x Index
	defer x.Close()
	verdicts := func() (all []Verdict) {
		prefilter := x.Peek(t.Context(), w.View()).Prefilter([][]byte{[]byte("ShortWrite")})
		defer prefilter.Close()
		entries, err := w.View().EntriesWithStamps(".")
		OK(t, err)
		for _, entry := range entries {
			all = append(all, prefilter.Judge(entry))
		}
		return all
	}
	Equal(t, verdicts(), slices.Repeat([]Verdict{MayMatch}, len(names)))
	Eventually(t, "the filters", func() bool { return !x.substrings.building.Load() })
	Equal(t, verdicts(), []Verdict{MayMatch, MayMatch, Binary, NoMatch, MayMatch})
	w.Write("lacks.go", "ShortWrite")
	Equal(t, verdicts(), []Verdict{MayMatch, MayMatch, Binary, MayMatch, MayMatch})
}

func TestTheWholeWordsOfANeedleAreInTheFilterOfItsText(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	pieces, words := []string{"a", "Bc", "_", "7", " ", ".", "(", "\n", "[", "é", "\xe9", "库", "😀"}, 0
	for range 3000 {
		var text []byte
		for range 12 {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		needle := bytes.Clone(text[random.IntN(len(text)):])
		for i := range needle[:len(needle)*random.IntN(2)] {
			needle[i] |= 0x20 // as a search in any letter case does
		}
		for _, word := range wholeWordsIn(needle) {
			if words++; !scan(text, nil).has(word) {
				t.Fatalf("a word of %q is missing from %q", needle, text)
			}
		}
	}
	Equal(t, words > 200, true)
}
