package render

import (
	"fmt"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestALineIsColouredByWhatIsOpenAboveIt(t *testing.T) {
	filler := strings.Repeat("if not code\n\n", 30)
	for name, c := range map[string]struct{ language, code, want string }{
		"in a comment":    {"go", "/*\n" + filler + "return", Dim.paint("return")},
		"after a comment": {"go", "func f() {\n\t/*\n" + filler + "*/\n\treturn", "\t" + magenta.paint("return")},
		"in a string":     {"python", "def f():\n    a = \"\"\"\n" + filler + "return", green.paint("return")},
		"after a string":  {"python", "a = \"\"\"\n" + filler + "\"\"\"\nb = 1", "b = " + Yellow.paint("1")},
		"in a long class": {"java", "class A {\n" + strings.Repeat("  int a;\n", 30) + "  void f() {}", "  " + Cyan.paint("void") + " " + blue.paint("f") + "() {}"},
		"in JSON":         {"json", "{\n" + strings.Repeat("  \"a\": [1],\n", 30) + "  \"b\": null", "  " + green.paint(`"b"`) + ": " + Yellow.paint("null")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			block, last := newCodeBlock("```", c.language), ""
			for line := range strings.SplitSeq(c.code, "\n") {
				last = block.paint(line)
			}
			Equal(t, last, c.want)
		})
	}
}

func BenchmarkColouring(b *testing.B) {
	for _, c := range []struct{ language, first, unit string }{
		{"json", "[", "  {\n    \"id\": 17,\n    \"name\": \"a name\",\n    \"tags\": [\"a\", true, null]\n  },"},
		{"go", "func f() {", "\tif err := g(1, \"a\"); err != nil {\n\t\t// Give up.\n\t\treturn err\n\t}\n\tn++"},
	} {
		for _, lines := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", c.language, lines), func(b *testing.B) {
				unit := strings.Split(c.unit, "\n")
				for b.Loop() {
					block := newCodeBlock("```", c.language)
					block.paint(c.first)
					for i := range lines {
						block.paint(unit[i%len(unit)])
					}
				}
			})
		}
	}
}
