package gather_test

import (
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
