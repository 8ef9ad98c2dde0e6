package render

import (
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestALongDiffIsFolded(t *testing.T) {
	const short = "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a comment\n+++ more\n same\n"
	long := short + "The withheld file .env was changed.\n--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1,50 @@\n" + strings.Repeat("+line\n", 50) +
		"--- a/old.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"
	s := newScreen(t, Dumb, 80)
	s.FoldedDiff(long, "/diff")
	Equal(t, s.text, "  q.sql +1 -1\n  The withheld file .env was changed.\n  new.txt (created) +50 -0\n  old.txt (deleted) +0 -1\n  (/diff shows the 64 lines of this diff.)\n\x00")
	Equal(t, s.Unfold(), true)
	Contains(t, s.text, long)

	s = newScreen(t, Dumb, 80)
	s.FoldedDiff(short, "/diff")
	Equal(t, s.text, short+"\x00")
	Equal(t, s.Unfold(), false)
}
