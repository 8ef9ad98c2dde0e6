package rules

import (
	"strings"
	"testing"
)

func FuzzBracesExpandToFewGlobs(f *testing.F) {
	f.Add("src/{a,b/{c, d}}/**/*.{ts,tsx}")
	f.Add(strings.Repeat("{a,b}", 40))
	f.Add("}{[")
	f.Fuzz(func(t *testing.T, glob string) {
		expanded := appendExpanded(nil, glob)
		if len(expanded) == 0 || len(expanded) > maxGlobs {
			t.Errorf("%q gives %d globs", glob, len(expanded))
		}
		if !matchesAny([]string{"*.{ts,tsx}", glob}, "src/a.tsx") && !strings.Contains(glob, "!") {
			t.Errorf("%q hides the match of the glob before it", glob)
		}
	})
}
