package edit

import (
	"strings"
	"testing"
)

func TestASpanFollowsEdits(t *testing.T) {
	t.Parallel()
	const a, b = "func a() {\n\tone()\n}\n\n", "func b() {\n\ttwo()\n}\n"
	for name, test := range map[string]struct{ after, want string }{
		"lines above":             {"// x\n" + a + b, b},
		"a function just below":   {a + b + "\nfunc c() {\n\tthree()\n}\n", b},
		"a function just above":   {a + "func b2() {\n\ttwo()\n}\n\n" + b, b},
		"moved":                   {b + "\n" + a, b},
		"changed inside":          {a + "func b() {\n\tlog()\n\tTwo()\n}\n", "func b() {\n\tlog()\n\tTwo()\n}\n"},
		"removed":                 {a, ""},
		"removed with much other": {"var x = 1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := ""
			if start, end, ok := FollowSpan(a+b, test.after, len(a), len(a+b)); ok {
				got = test.after[start:end]
			}
			if got != test.want {
				t.Errorf("got %q in %q", got, strings.TrimSpace(test.after))
			}
		})
	}
}
