package workspace

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Whether patterns agree with git's is tested against git itself, in ignore_test.go.
func FuzzOnlyTwoStarsCrossFolders(f *testing.F) {
	f.Add("a/**/[!b-d[:digit:]]?*.go", "a/x/y/ez.go")
	f.Add(`[]\-^/]\`, "/")
	f.Add("a[!x]b", "a/b")
	f.Fuzz(func(t *testing.T, glob, name string) {
		if !utf8.ValidString(name) || strings.Contains(glob+name, separator) {
			return
		}
		if compileGlob(glob, false)(name) && !strings.Contains(glob, "**") && strings.Count(name, "/") > strings.Count(glob, "/") {
			t.Errorf("%q matches %q", glob, name)
		}
		escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
		if !compileGlob(escaped, false)(name) || !compileGlob(escaped, true)(name) {
			t.Errorf("%q does not match %q", escaped, name)
		}
	})
}
