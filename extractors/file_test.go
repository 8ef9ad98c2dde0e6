package extractors

import (
	"fmt"
	"strings"
	"testing"
)

func dataTable(rows int, separator string) string {
	return "var table = [" + strings.Repeat(`{key:"name",value:f(1)},`+separator, rows) + "];\n"
}

func TestGeneratedDataIsNotReadClosely(t *testing.T) {
	for name, c := range map[string]struct {
		text             string
		outlined, hasUse bool
	}{
		"a small table":   {dataTable(10, ""), true, true},
		"a huge line":     {dataTable(3000, ""), false, false},
		"a huge table":    {dataTable(3000, strings.Repeat(" ", 80)+"\n"), true, false},
		"one huge string": {`var table = f("` + strings.Repeat("QUJD", 20000) + `");`, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := Parse(ForPath("a.js"), c.text)
			outlined, hasUse := len(f.Named("table")) > 0, len(f.Analyze(Span{0, len(c.text) - 1}).Uses) > 0
			if outlined != c.outlined || hasUse != c.hasUse {
				t.Errorf("outlined: %t, has a use: %t", outlined, hasUse)
			}
		})
	}
}

func BenchmarkOneLongLine(b *testing.B) {
	for _, rows := range []int{45_000, 450_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			text := dataTable(rows, "")
			b.ReportAllocs()
			for b.Loop() {
				Parse(ForPath("a.js"), text).Analyze(Span{0, len(text) - 1})
			}
		})
	}
}
