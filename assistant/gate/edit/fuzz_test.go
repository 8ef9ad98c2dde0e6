package edit

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func FuzzAPayloadIsTheCodeThatWasFenced(f *testing.F) {
	f.Add("Here:", "if x {\n\ty()\n}", "Done.")
	f.Fuzz(func(t *testing.T, before, code, after string) {
		before, code, after = workspace.Decode(before), workspace.Decode(code), workspace.Decode(after)
		anyLanguage := func(string) bool { return true }
		if all := before + " " + code + " " + after; strings.Contains(all, "```") || strings.Contains(all, "~~~") {
			t.Skip("the fences are ambiguous")
		}
		if got, err := Payload(before+"\n```go\n"+code+"\n```\n"+after, "", anyLanguage); err == nil {
			Equal(t, got, code+"\n")
		}
		if got, err := Payload(before+"\n```go\n"+code, "", anyLanguage); err == nil {
			t.Errorf("a reply that was cut off gave %q", got)
		}
	})
}

func FuzzASubstitutionChangesOnlyItsPlace(f *testing.F) {
	f.Add("a {\n\tb()\n\tc()\n}\n", "  b()\n  c()", "d()\ne()")
	f.Add("a {\n\tb()\n}\n", "b()", "if x {\n  b()\n}")
	f.Fuzz(func(t *testing.T, text, old, replacement string) {
		text, old, replacement = workspace.Decode(text), workspace.Decode(old), workspace.Decode(replacement)
		got, err := Substitute(text, syntaxOf("a.go"), Replacement{Old: old, New: replacement})
		if err != nil {
			return
		}
		dense := func(text string) string { return strings.Join(strings.Fields(text), "") }
		for at, all := 0, dense(text); at < len(all); at++ {
			if rest, here := strings.CutPrefix(all[at:], dense(old)); here && dense(got) == all[:at]+dense(replacement)+rest && strings.Count(text, old) < 2 {
				return
			}
		}
		t.Errorf("got %q", got)
	})
}

func FuzzAMergeKeepsWhatEachSideWrote(f *testing.F) {
	f.Add("a\nb\nc\nd\n", "A\nb\nc\nd\n", "a\nb\nc\nD\ne")
	f.Add("}\n}\n\n}\n", "}\nx\n}\n\n}\n", "}\n}\n\ny\n")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		merged, err := Change{Before: base, After: ours}.Onto(theirs)
		plain := func(text string) bool { return text == workspace.Decode(text) }
		if err != nil || !plain(base) || !plain(ours) || !plain(theirs) {
			return
		}
		Equal(t, merged.Before, theirs)
		old, written, got := linesOf(base), slices.Concat(linesOf(ours), linesOf(theirs)), linesOf(merged.After)
		for _, line := range slices.Concat(written, got) {
			if !slices.Contains(written, line) || !slices.Contains(old, line) && !slices.Contains(got, line) {
				t.Fatalf("%q was lost or made up in %q", line, merged.After)
			}
		}
	})
}

func FuzzSplicesAndStyleGiveTheNewText(f *testing.F) {
	f.Add("\uFEFFa😀\r\nb\r\n", "a😁\nb\nc")
	f.Add("\r0", "\r\r")
	f.Fuzz(func(t *testing.T, raw, after string) {
		spliced := raw
		for _, splice := range slices.Backward(Splices(raw, after)) {
			if spliced = spliced[:splice.Start] + splice.Text + spliced[splice.End:]; utf8.ValidString(raw) && utf8.ValidString(after) && !utf8.ValidString(spliced) {
				t.Fatalf("%+v divides a character", splice)
			}
		}
		Equal(t, spliced, after)
		if plain := workspace.Decode(after); !strings.Contains(plain, byteOrderMark) {
			if restyled, err := Restyle(raw, plain); err == nil {
				Equal(t, workspace.Decode(restyled), plain)
			}
		}
	})
}
