package workspace

import (
	"strings"
	"testing"
)

func FuzzATreeHoldsOnlyWhatGitHasPrinted(f *testing.F) {
	f.Add("100644 blob aaaa      12\ta b.txt\x00160000 commit bbbb       -\tsub\x00100644 blob cc")
	f.Fuzz(func(t *testing.T, listing string) {
		for name, blob := range parseTree(listing) {
			if !strings.Contains(listing, name+"\x00") || !strings.Contains(listing, blob.ID) {
				t.Errorf("%q is %v", name, blob)
			}
		}
	})
}
