package edit

import "testing"

func TestOnlyALostLineIsDroppedTyping(t *testing.T) {
	const saved, unsaved = "a = 1\nb = 2\n", "a = 1\nnote='the  second'\nb = 2\n"
	for after, want := range map[string]bool{
		saved: true, "a = 0\n": true, "": true,
		"a = 1\nnote = (\n    \"the second\"\n)\nb = 2\n": false, "a = 1\nremark='the  second'\nb = 2\n": false, "note='the  second'\n": false,
	} {
		if got := DropsTyping(saved, unsaved, after); got != want {
			t.Errorf("%q: %v", after, got)
		}
	}
}
