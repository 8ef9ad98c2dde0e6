package extractors

import (
	"slices"
	"testing"
)

func TestPythonsIndentationIsChecked(t *testing.T) {
	for text, want := range map[string][]int{
		"def f():\nx = 1\n":                 {1},
		"x = 1\n    y = 2\n":                {1},
		"if a:\n        b\n    c\n":         {2},
		"class A:\n    def f(self):\n\n# x": {1},
		"def f(a,\nb):  # c\n  # d\n\n\tx = {1:\n2}\n\treturn 1 + \\\n2\nif a: b\n":      nil,
		"def f():\n    s = '''a:\nb\\''':\n'''\n    t = \"#:\\\"(\"\n    u = 'a\\\nb'\n": nil,
	} {
		if got := misindented(text); len(got) == 0 != (want == nil) || want != nil && !slices.Contains(got, want[0]) {
			t.Errorf("%q: errors at %v, want %v", text, got, want)
		}
	}
}
