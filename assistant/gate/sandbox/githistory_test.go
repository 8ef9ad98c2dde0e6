package sandbox

import (
	"strings"
	"testing"
)

func FuzzAHistoryHoldsOnlyWhatGitHasPrinted(f *testing.F) {
	f.Add(":100644 100644 aaaa bbbb M\x00a b.txt\x00::100644 100644 100644 aaaa bbbb cccc MM\x00c\x00", "cccc aaaa bbbb\naaaa\n")
	f.Add("\x00\x00", "\n")
	f.Fuzz(func(t *testing.T, changes, commits string) {
		h := history{blobs: map[string][]string{}}
		h.addChanges(strings.NewReader(changes))
		h.addTips(commits)
		for path, blobs := range h.blobs {
			if !strings.Contains(changes, path+"\x00") || !strings.Contains(changes, blobs[0]) {
				t.Errorf("%q has %q", path, blobs)
			}
		}
	})
}
