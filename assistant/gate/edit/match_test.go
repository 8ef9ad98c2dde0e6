package edit

import (
	"fmt"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestSubstitute(t *testing.T) {
	t.Parallel()
	const text = "def f():\n    if a:\n        one()\n    two(1,  2)\n    two(3)\n    s = '''\n      in\n    '''\n"
	for name, test := range map[string][3]string{
		"exactly":                     {"one()", "uno()", "        uno()\n"},
		"with no margin":              {"if a:\n    one()\n", "if b:\n    uno()\n", "    if b:\n        uno()\n    two"},
		"lines for one":               {"two(3)", "three()\nfour()", "\n    three()\n    four()\n"},
		"lines at the file's depth":   {"two(3)", "three()\n    four()", "\n    three()\n    four()\n"},
		"a block for one line":        {"one()", "if b:\n    one()", "\n        if b:\n            one()\n"},
		"a block at the file's":       {"one()", "if b:\n            one()", "\n        if b:\n            one()\n"},
		"a dedent after a line":       {"one()", "one()\n    out()", "\n        one()\n    out()\n"},
		"a dedent in later lines":     {"if a:\n        one()", "if a: b()\n    one()", "\n    if a: b()\n    one()\n"},
		"a dedent after loose space":  {"        one()  \n", "    one()\n", "if a:\n    one()\n"},
		"an indent after it":          {"    two(1, 2)\n", "        two()\n", "one()\n        two()\n"},
		"a dedent with tabs":          {"\t\tone()", "\tone()", "if a:\n    one()\n"},
		"a dedent from a wrong depth": {"            one()", "        one()", "if a:\n    one()\n"},
		"a dedent past the margin":    {"\t\t\ttwo(3)", "two(3)", "indented less than its place allows"},
		"inside a string":             {"      in \n", "   out\n", "'''\n   out\n    '''"},
		"inside it with no margin":    {"in \n", "in\n  more\n", "'''\n      in\n        more\n    '''"},
		"exactly, inside a string":    {"in\n", "in\nmore\n", "'''\n      in\nmore\n    '''"},
		"on to the top level":         {"two(3)", "two(3)\n\n\ndef g():\n    pass", "\n    two(3)\n\n\ndef g():\n    pass\n"},
		"a deletion":                  {"\ttwo(1, 2)\n", "", "one()\n    two(3)"},
		"two places":                  {"two(", "x", "in 2 places"},
		"no place":                    {"absent", "x", "read the file again"},
		"nothing":                     {" ", "x", "is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Substitute(text, syntaxOf("a.py"), Replacement{Old: test[0], New: test[1]})
			Contains(t, []any{got, err}, test[2])
		})
	}
}

func TestReplacementsSeeTheEarlierOnes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		replacements []Replacement
		want         string
	}{
		"out of order":    {[]Replacement{{Old: "c", New: "C"}, {Old: "a", New: "A"}}, "A\nb\nb\nC\n"},
		"a chain":         {[]Replacement{{Old: "a", New: "x"}, {Old: "x", New: "y"}}, "y\nb\nb\nc\n"},
		"an overlap":      {[]Replacement{{Old: "a\nb", New: "a\nB"}, {Old: "b\nb\nc", New: "x"}}, "not in the file"},
		"one place left":  {[]Replacement{{Old: "a\nb", New: "a"}, {Old: "b", New: "B"}}, "a\nB\nc\n"},
		"a second is new": {[]Replacement{{Old: "a", New: "c"}, {Old: "c", New: "x"}}, "in 2 places"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Substitute("a\nb\nb\nc\n", Syntax{}, test.replacements...)
			Contains(t, []any{got, err}, test.want)
		})
	}
}

func TestALookalikeIsNamed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string][3]string{
		"curly quotes":      {"It’s the “fast” mode.", `It's the "fast"`, "the file has U+2019 '’', U+201C '“', U+201D '”'"},
		"straight quotes":   {"It's fast.", "It’s fast", "you wrote U+2019"},
		"a dash":            {"1–2 days", "1-2", "U+2013"},
		"a no-break space":  {"It is 5\u00a0km.", "5 km", "U+00A0"},
		"a hidden space":    {"one\u200btwo", "onetwo", "U+200B"},
		"decomposed":        {"cafe\u0301 noir", "caf\u00e9 noir", "the file has U+0301"},
		"decomposed Korean": {"\u1112\u1161\u11ab x", "\ud55c x", "U+1161"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Substitute("top\n"+test[0]+"\n", Syntax{}, Replacement{Old: test[1], New: "x"})
			Contains(t, err, "line 2", test[2])
		})
	}
}

// manyEdits makes a file of twenty lines for each edit, and replacements of which every other one is loose.
func manyEdits(count int) (change Change, replacements []Replacement) {
	var before, after strings.Builder
	for i := range count {
		old, revised := fmt.Sprintf("\treturn first(%d)\n", i), fmt.Sprintf("\t// Now the second, %d.\n\treturn second(%d)\n", i, i)
		head := fmt.Sprintf("func f%d() error {\n", i) + strings.Repeat("\tif err := step(); err != nil {\n\t\treturn err\n\t}\n\n", 4)
		before.WriteString(head + old + "}\n\n")
		after.WriteString(head + revised + "}\n\n")
		replacements = append(replacements, Replacement{Old: strings.Replace(old, "\n", " \n", i%2), New: revised})
	}
	return Change{Path: "a.go", Before: before.String(), After: after.String()}, replacements
}

func TestManyEditsStayApart(t *testing.T) {
	t.Parallel()
	change, replacements := manyEdits(200)
	got, err := Substitute(change.Before, syntaxOf("a.go"), replacements...)
	OK(t, err)
	Equal(t, got, change.After)
	Equal(t, change.Hunks(), 200)
	Equal(t, Apply(change.Before, Splices(change.Before, change.After)), change.After)

	typed := strings.NewReplacer("func f100()", "func typed()")
	merged, err := change.Onto(typed.Replace(change.Before))
	OK(t, err)
	Equal(t, merged.After, typed.Replace(change.After))
}

func BenchmarkManyEdits(b *testing.B) {
	for _, count := range []int{100, 1000, 10000} {
		change, replacements := manyEdits(count)
		typed, windows := strings.ReplaceAll(change.Before, "func f", "func g"), strings.ReplaceAll(change.Before, "\n", "\r\n")
		var odd []int
		for i := 1; i < count; i += 2 {
			odd = append(odd, i)
		}
		for _, operation := range []struct {
			name string
			run  func()
		}{
			{"Substitute", func() { _, _ = Substitute(change.Before, syntaxOf("a.go"), replacements...) }},
			{"Elisions", func() { Elisions(change.Before, change.After, syntaxOf("a.go")) }},
			{"Restyle", func() { _, _ = Restyle(windows, change.After) }},
			{"Extents", func() { change.Extents() }},
			{"Only", func() { Set{change}.Only(map[string][]int{change.Path: odd}) }},
			{"Onto", func() { _, _ = change.Onto(typed) }},
			{"Splices", func() { Splices(change.Before, change.After) }},
		} {
			b.Run(fmt.Sprintf("%s/%d", operation.name, count), func(b *testing.B) {
				for b.Loop() {
					operation.run()
				}
			})
		}
	}
}
