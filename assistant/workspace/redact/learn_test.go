package redact

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestAnEditRevealsSecretsInLinesThatItDidNotTouch(t *testing.T) {
	t.Parallel()
	var code []string
	for i := range 300 {
		code = append(code, fmt.Sprintf("return values[%d];", i), fmt.Sprintf("return others[%d];", i), fmt.Sprintf("  password: dragonfly%c%c", 'a'+i/26, 'a'+i%26))
	}
	if found := find(strings.Join(code, "\n")); len(found) > 0 {
		t.Fatalf("%d values are taken for secrets among code, the first at %d", len(found), found[0].start)
	}
	// The fence makes settings of the lines below it. It passes every cut between blocks.
	masker := New(nil)
	for at := 0; at < len(code); at += 3 {
		text := strings.Join(slices.Concat(code[:at], []string{"```yaml"}, code[at+1:]), "\n")
		masker.Learn(text)
		found := find(text)
		if len(found) == 0 {
			t.Fatalf("a fence on line %d reveals no secret", at)
		}
		for _, secret := range found {
			if masker.vault.holder(masker.vault.identify(secret.in(text))) == nil {
				t.Fatalf("%q was not learnt after an edit of line %d", secret.in(text), at)
			}
		}
	}
}
