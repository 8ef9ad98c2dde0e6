package edit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func ticks(text string) string { return strings.ReplaceAll(text, "'", "`") }

func TestPayload(t *testing.T) {
	t.Parallel()
	for reply, want := range map[string]string{
		"Here:\n'''go\nnew\n'''\nDone.":                  "new\n",
		"'''go\r\nnew\r\n'''":                            "new\n",
		"1. Do this:\n   ~~~\n   new\n     more\n   ~~~": "new\n  more\n",
		"-\tDo this:\n\t~~~\n\tnew\n\t~~~":               "new\n",
		"''''\na\n'''\nb\n'''\n''''":                     "a\n'''\nb\n'''\n",
		"'''go\n/*\n'''sh\nrun\n'''\n*/\n'''":            "/*\n'''sh\nrun\n'''\n*/\n",
		"'''go\nx\n    '''\n    y\n    '''\n'''":         "x\n    '''\n    y\n    '''\n",
		"Was\n'''go\nold\n'''\nNow\n'''go\nnew\n'''":     "new\n",
		"'''go\nnew\n'''\nThen\n'''sh\ngo test\n'''":     "new\n",
		"Use '''x''' here.":                              "error: no code block",
		"'''\nI’m sorry, but I cannot do that.\n'''":     "error: no code block",
		"'''\nSorry, no such page.\n'''":                 "Sorry, no such page.\n",
		"'''\n-old\n+new\n'''":                           "error: a diff",
		"'''\n<<<<<<< SEARCH\nold\n=======\nnew\n'''":    "error: a diff",
		"I cannot help with that.":                       "error: no code block",
		"'''go\nnew":                                     "error: not closed",
		"'''go\n\n'''":                                   "error: empty",
		"'''go\none\n'''\nor\n'''go\ntwo\n'''":           "error: 2 code blocks",
		"'''diff\n-old\n+new\n'''":                       "error: a diff",
	} {
		t.Run(reply, func(t *testing.T) {
			t.Parallel()
			got, err := Payload(ticks(reply), "old\n", func(language string) bool { return language == "go" })
			if cause, fails := strings.CutPrefix(want, "error: "); fails {
				Contains(t, err, cause)
			} else {
				Equal(t, got, ticks(want))
			}
		})
	}
}

func TestRestyleKeepsTheBytesThatWereNotChanged(t *testing.T) {
	t.Parallel()
	for _, test := range [][3]string{
		{"\uFEFFa\r\nb\r\n", "A\nb\nc\n", "\uFEFFA\r\nb\r\nc\r\n"},
		{"a\nb\r\nc\rd", "a\nB\nB\nc\nd", "a\nB\r\nB\r\nc\rd"},
		{"caf\xe9\nb\n", "caf\uFFFD\nB\n", "caf\xe9\nB\n"},
		{"a\r\nb", "a\nb\nc", "a\r\nb\r\nc"},
	} {
		t.Run(fmt.Sprintf("%q", test[0]), func(t *testing.T) {
			t.Parallel()
			got, err := Restyle(test[0], test[1])
			OK(t, err)
			Equal(t, got, test[2])
		})
	}
	for raw, plain := range map[string]string{"caf\xe9 1\n": "caf\uFFFD 2\n", "caf\xe9\n": "caf\uFFFD\né\n", "\xff\xfea\x00": "b"} {
		t.Run(raw, func(t *testing.T) {
			t.Parallel()
			_, err := Restyle(raw, plain)
			Equal(t, err, errEncoding)
		})
	}
}

func TestOnto(t *testing.T) {
	t.Parallel()
	change := Change{Before: "a\nb\nc\n", After: "a\nB\nc\n"}
	for now, want := range map[string]string{
		"top\na\nb\nc!\n": "top\na\nB\nc!\n", "a\nnew\nb\nc\n": "a\nnew\nB\nc\n", "a\nB\nc\n": "a\nB\nc\n", "a\r\nb\r\nc\r\n": "a\r\nB\r\nc\r\n",
		"a\nb!\nc\n": "", "a\nc\n": "", "": "",
	} {
		t.Run(now, func(t *testing.T) {
			t.Parallel()
			merged, err := change.Onto(now)
			if _, conflict := errors.AsType[*Conflict](err); conflict != (want == "") || !conflict && merged.After != want {
				t.Errorf("onto %q: %q, %v", now, merged.After, err)
			}
		})
	}
}

func TestAmongRepeatedLinesAnUncertainMergeIsRefused(t *testing.T) {
	t.Parallel()
	for _, test := range [][3]string{
		{"a\n}\n}\nb\n", "a\n}\nb\n", "a\n}\n}!\nb\n"},
		{"a\n\n}\nend", "a\n\nend", "a!\n!\n\n}!\n\nend"},
	} {
		t.Run(test[0], func(t *testing.T) {
			t.Parallel()
			merged, err := Change{Before: test[0], After: test[1]}.Onto(test[2])
			if err == nil && (strings.Count(merged.After, "}") != strings.Count(test[1], "}") || !strings.Contains(merged.After, "!")) {
				t.Errorf("%q gave %q", test, merged.After)
			}
		})
	}
}

func TestSplicesAreMinimal(t *testing.T) {
	t.Parallel()
	Equal(t, Splices("a😀b\r\nsame\r\nx", "a😁b\r\nsame\r\nxy"), []Splice{{1, 5, "😁"}, {15, 15, "y"}})
	Equal(t, Splices("a\r\n", "a\n"), []Splice{{1, 3, "\n"}})
}

func TestHunksCanBeTakenSingly(t *testing.T) {
	t.Parallel()
	gap := strings.Repeat("same\n", 7)
	change := Change{Before: "a\n" + gap + "b\n", After: "A\n" + gap + "B\n"}
	Equal(t, change.Hunks(), 2)
	Equal(t, change.Only(1).After, "a\n"+gap+"B\n")
}

func FuzzAnyReplyIsSurvived(f *testing.F) {
	f.Add(ticks("x\n'''go\n\ta {\n  b\n'''"), "if x {\r\n\ty\xff\r}", uint8(2), uint8(9))
	f.Fuzz(func(t *testing.T, reply, raw string, start, end uint8) {
		plain := workspace.Decode(raw)
		code, _ := Payload(reply, plain, func(string) bool { return true })
		names := strings.Fields("a.go a.js a.py a.rs a.cpp a.cs a.java a.php a.rb a.sh a.tf a.lua a.sql a.yml a.md a.other")
		syntax := syntaxOf(names[len(reply)%len(names)])
		_, _ = Substitute(plain, syntax, Replacement{Old: reply, New: code})
		from := min(int(start), len(plain))
		after := strings.ToValidUTF8(NewSource(plain, syntax).Replace(from, min(from+int(end), len(plain)), code), "")
		_ = Elisions(plain, after, syntax)
		_ = Elisions(plain, reply, syntax)
		if restyled, err := Restyle(raw, plain); err == nil && restyled != raw {
			t.Errorf("no edit turned %q into %q", raw, restyled)
		}
		_, _ = Restyle(raw, after)
	})
}
