package answerdoc

import (
	"slices"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzRemovalKeepsTheUsersNoteAndDraft(f *testing.F) {
	f.Add("It adds up the items.\n\n```go\nsum += price\n```", "It is in cents.", 1)
	f.Add("## Second\n\n## First", "## Second", 3)
	f.Fuzz(func(t *testing.T, answer, other string, noteLine int) {
		const note, draft = "§§§", "And then?"
		if strings.Contains(answer+other, "§") {
			return
		}
		turn, kept := "## First\n\n"+answer, "## Second\n\n"+other
		lines := strings.Split(turn+"\n\n"+kept, "\n")
		lines = slices.Insert(lines, min(max(noteLine, 0), len(lines)), note)
		document := strings.Join(lines, "\n") + Footer + draft
		removed := Removal{Turn: turn, Kept: []string{kept}, Mask: func(text string) string { return text }}.Apply(document)
		Contains(t, removed, note)
		Equal(t, DraftIn(removed), draft)
		Equal(t, DraftIn(Emptied(document)), draft)
		if len(removed) > len(document) {
			t.Errorf("%q grew to %q", document, removed)
		}
	})
}
