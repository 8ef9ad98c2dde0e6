package extractors

import "testing"

func TestSynopsis(t *testing.T) {
	for name, c := range map[string]struct{ file, text, synopsis, sentence string }{
		"no body":            {"a.go", "package a\n// x adds. It is quick.\nfunc x(a int) int { return a }\n", "func x(a int) int", "x adds"},
		"a group's keyword":  {"a.go", "package a\nconst (\n\tw = 1\n\tx = 2 // two\n)\n", "const x = 2", ""},
		"no long value":      {"a.go", "package a\nvar x = \"a value that is much too long to be worth its tokens\"\n", "var x", ""},
		"a string's slashes": {"a.go", "package a\nvar x = \"a // b\"\n", `var x = "a // b"`, ""},
		"one line":           {"a.py", "@cached\ndef x(\n    a,  # first\n    b=1,\n) -> int:\n    \"\"\"Adds\n    up.\"\"\"\n", "def x(a, b=1,) -> int:", "Adds up"},
		"no annotation":      {"A.java", "class A {\n  /** Runs. */\n  @Override\n  public void x() {}\n}\n", "public void x()", "Runs"},
	} {
		t.Run(name, func(t *testing.T) {
			file := Parse(ForPath(c.file), c.text)
			symbol := file.Named("x")[0]
			if got, _, _ := file.Synopsis(symbol); got != c.synopsis {
				t.Errorf("the synopsis is %q, want %q", got, c.synopsis)
			}
			if got := file.FirstSentence(symbol); got != c.sentence {
				t.Errorf("the sentence is %q, want %q", got, c.sentence)
			}
		})
	}
}
