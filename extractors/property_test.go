package extractors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func describe(f *File) string {
	var out strings.Builder
	for symbol := range f.All() {
		fmt.Fprintln(&out, symbol.FullName(), symbol.Kind, symbol.Span, symbol.headerEnd, symbol.group)
	}
	for _, each := range f.Imports {
		fmt.Fprintln(&out, each.As, each.Span)
	}
	return fmt.Sprint(out.String(), f.Namespace, f.Broken)
}

// mutate types, deletes or pastes somewhere in text.
func mutate(random *rand.Rand, text string) string {
	keys := []string{"x", " ", "\n", "\n\n", "{", "}", "(", ")", "/*", "*/", "//", "#", `"`, `"""`, "`", ";", "\t", "    ", "😀", "end", "."}
	at := random.IntN(len(text) + 1)
	switch random.IntN(4) {
	case 0:
		return strings.ToValidUTF8(text[:at]+text[min(len(text), at+random.IntN(30)):], "")
	case 1:
		from := random.IntN(len(text) + 1)
		return strings.ToValidUTF8(text[:at]+text[from:min(len(text), from+random.IntN(60))]+text[at:], "")
	}
	return strings.ToValidUTF8(text[:at]+keys[random.IntN(len(keys))]+text[at:], "")
}

// exercise asks everything that callers ask, and checks that each answer lies in the file.
func exercise(t *testing.T, f *File, at int) {
	t.Helper()
	all := Lines{0, f.LineCount() - 1}
	runs := slices.Concat(f.Preamble(), f.Cut(all, f.LinesOf(Span{at, at}), 6, func(int) int { return 1 }))
	for symbol := range f.All() {
		runs = slices.Concat(runs, f.Whole(symbol), f.Body(symbol), f.Interface(symbol))
		analysis := f.Analyze(symbol.Span)
		for _, use := range analysis.Uses {
			runs = append(runs, f.LinesOf(use.Span))
			_ = f.TextOf(use.Span)
		}
		for _, field := range analysis.Fields {
			runs = append(runs, f.Summary(field)...)
		}
	}
	for _, run := range runs {
		if run.First < 0 || run.Last > all.Last || run.Count() < 1 {
			t.Fatalf("lines %v are outside of:\n%s", run, f.Text)
		}
	}
}

func TestReparseAgreesWithParseAndBrokenCodeIsSurvived(t *testing.T) {
	var edited, spliced atomic.Int64 // languages, and edits that took the quick path
	t.Cleanup(func() {               // after the parallel subtests
		if int(edited.Load()) == len(samples) && spliced.Load() < 100 {
			t.Errorf("only %d edits took the quick path", spliced.Load())
		}
	})
	for name := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spliced.Add(editAtRandom(t, name))
			edited.Add(1)
		})
	}
}

// editAtRandom edits a sample many times, and checks Reparse against Parse after each edit. It
// returns how many edits took the quick path.
func editAtRandom(t *testing.T, name string) (spliced int64) {
	random := rand.New(rand.NewPCG(1, uint64(len(name))))
	one := strings.Replace(sampleText(samples[name].text, 0), "$0", "", 1)
	body := one[strings.Index(one, "\n\n"):]
	start, _ := marked(name, one+body+body)
	f := start
	for range 150 {
		if f.Broken && random.IntN(2) == 0 {
			f = start
		}
		text := mutate(random, f.Text)
		if !f.Broken && f.splice(text) != nil {
			spliced++
		}
		f = f.Reparse(start.Language, text)
		if got, want := describe(f), describe(Parse(start.Language, text)); got != want {
			t.Fatalf("for\n%s\ngot\n%s\nwant\n%s", text, got, want)
		}
		exercise(t, f, random.IntN(len(text)+1))
	}
	return spliced
}

func FuzzParse(f *testing.F) {
	for name, sample := range samples {
		f.Add(name, sampleText(sample.text, 0), uint16(40))
	}
	f.Fuzz(func(t *testing.T, name, text string, at uint16) {
		text = strings.ToValidUTF8(text, "")
		exercise(t, Parse(Detect(name, "", text), text), min(int(at), len(text)))
	})
}

func TestAbsurdInputIsBounded(t *testing.T) {
	deep := "x = " + strings.Repeat("(", 20000) + "y" + strings.Repeat(")", 20000) + "\n"
	if f := Parse(pythonLanguage, deep+"def after(): pass\n"); len(f.Named("after")) != 1 || len(f.Analyze(Span{0, 5}).Uses) != 0 {
		t.Error("deep nesting was followed to its end, or hid what came after")
	}
	if f := Parse(golangLanguage, strings.Repeat("var x = 1\n", MaxParseBytes/10+1)); f.Language != nil || len(f.Symbols) > 0 {
		t.Error("text past the limit was parsed")
	}
}
