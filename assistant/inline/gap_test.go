package inline

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestFitLeavesOutWhatIsThereAlready(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ suggestion, after, want string }{
		{"bar(x)", ")\n", "bar(x)"},
		{"a, b)\n}", ")\n", "a, b"},
		{"count", "t = 1\n", "count"},
		{"a + b\nc := 2", " * 3\n", "a + b"},
		{"first, second)", "second)\n", "first, "},
		{"x := 1\n\treturn x\n}\n\nfunc other() {}", "\n\treturn x\n}\n", "x := 1"},
		{"if x {\n\t\ty()\n\t}", "\n}\n", "if x {\n\t\ty()\n\t}"},
		{"return 1\n}\n", "\n}\n", "return 1"},
		{"func() {\n\trun()\n}", ")\n", "func() {\n\trun()\n}"},
		{"y = foo", "\nfoo()\n", "y = foo"},
		{"a()\r\nb()", "", "a()\nb()"},
		{"a()\nkey = \"MASKED_0a1b2c3d4e\"", "", "a()"},
		{"return x", "\nreturn x\n", ""},
	} {
		t.Run(test.suggestion, func(t *testing.T) {
			t.Parallel()
			if got := Fit(test.suggestion, "f(", test.after, false); got != (Offer{Text: test.want}) {
				t.Errorf("Fit(%q, %q) = %+v, want %q", test.suggestion, test.after, got, test.want)
			}
		})
	}
	Equal(t, Fit("one()\ntwo(a, ", "", "", true).Text, "one()")
}

func TestAChatReplyLosesWhatItRepeats(t *testing.T) {
	t.Parallel()
	hole := model.Gap{Before: "def f(a):\n    return a"}
	for reply, want := range map[string]string{
		"```py\n + 1\n```": " + 1", "Sure:\n```py\nreturn a + 1\n```": " + 1", "```\ndef f(a):\n    return a<CURSOR> + 1\n```": " + 1", "I cannot.": "",
	} {
		t.Run(reply, func(t *testing.T) {
			t.Parallel()
			Equal(t, FromChat(reply, hole), want)
		})
	}
	Equal(t, FromChat("```\n    pass\n```", model.Gap{Before: "def f():\n    "}), "pass")
}

func TestNoPartOfASecretIsSentWhereverTheCursorIs(t *testing.T) {
	t.Parallel()
	const secret = "Zq7wX2mK9pL4vT8rB3nY"
	text := "import os\nAPI_KEY = \"" + secret + "\"\nprint(1)\n"
	sent := 0
	for at := range len(text) {
		if hole, ok := Around(text[:at], text[at:], 4000, redact.New(nil)); ok {
			Lacks(t, hole.Before+" "+hole.After, secret[:4], secret[8:12], secret[16:])
			sent++
		}
	}
	if sent < 20 {
		t.Errorf("only %d places get a suggestion", sent)
	}
	for _, typing := range []string{`password = "hunter2x9`, `connect(host, password='hunter2x9`, `{"secret": "hunter2x9`} {
		t.Run(typing, func(t *testing.T) {
			t.Parallel()
			if hole, ok := Around(typing, "\n", 4000, redact.New(nil)); ok {
				Lacks(t, hole.Before, "hunter")
			}
		})
	}
}

func TestALargeFileIsCutAtLines(t *testing.T) {
	t.Parallel()
	half := strings.Repeat("a line of code\n", 5000)
	hole, ok := Around(half+"x", "y\n"+half, 4000, redact.New(nil))
	Equal(t, ok && len(hole.Before) < 8000 && len(hole.After) < 2100 && strings.HasPrefix(hole.Before, "a line") && strings.HasSuffix(hole.After, "code\n"), true)
	_, ok = Around(strings.Repeat("x;", 50000), "", 4000, redact.New(nil))
	Equal(t, ok, false)
}
