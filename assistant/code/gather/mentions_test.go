package gather_test

import (
	"os"
	"testing"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzNoMentionSendsWhatIsWithheld(f *testing.F) {
	w := Make(f, "-- a b/cart.go --\npackage shop\n\nfunc Total() int { return 1 }\n-- empty.py --\n-- .env --\nwithheld words\n-- ~/notes.txt --\nwithheld words\n")
	w.Link("link.txt", ".env")
	var files index.Index
	f.Cleanup(files.Close)
	for _, question := range []string{
		`see @"a b/cart.go":3-1, @Total's use and (@./)`, "@empty.py:0 @cart.go:0-999999999 @diff @diagnostics", "看@.env，@link.txt @../home/notes.txt @../ @/", "me@example.com `@.env`",
	} {
		f.Add(question)
	}
	f.Fuzz(func(t *testing.T, question string) {
		sent := gather.Gather(t.Context(), files.Snapshot(t.Context(), w.View()), redact.New(nil), gather.Request{Question: question, Budget: 2000})
		Lacks(t, sent.Text, "withheld words", "notes.txt\n")
		for _, each := range sent.Slices {
			for _, lines := range each.Lines {
				if lines[0] < 1 || lines[1] < lines[0] {
					t.Errorf("%+v has no such lines", each)
				}
			}
		}
	})
}

func FuzzALinkIsAPartOfItsTextAndLeadsToAFile(f *testing.F) {
	w := Make(f, "-- a b/cart.go --\npackage shop\n-- Makefile --\nall:\n")
	var files index.Index
	f.Cleanup(files.Close)
	f.Add("定义在a b/cart.go:1–9, (Makefile:3) and example.com:8080")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range gather.Links(files.Snapshot(t.Context(), w.View()), nil, text) {
			Contains(t, text, link.Text)
			if info, err := os.Stat(link.Path); err != nil || info.IsDir() {
				t.Errorf("%+v leads to no file", link)
			}
		}
	})
}
