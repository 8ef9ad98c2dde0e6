package redact

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func tokenLog(seed uint64, lines int) string {
	var log strings.Builder
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range lines {
		fmt.Fprintf(&log, "GET /items?page=%d&token=ghp_%s 200\n", i, generate(random, base62, 36))
	}
	return log.String()
}

func TestOnlyValuesThatStayedInBulkAreDropped(t *testing.T) {
	t.Parallel()
	masker := New(nil)
	masker.vault.generationBytes = 1
	edited := masker.Mask(`password = "hunter2x"`)
	log := tokenLog(0, bulkSecrets+1)
	masked := masker.Mask(log)
	sent, _, _ := strings.Cut(masked, "\n")
	masker.Mask(sent)
	masker.Learn(tokenLog(1, bulkSecrets+1))
	masker.Learn(tokenLog(2, bulkSecrets+1))

	_, unknown := masker.Restore(edited + masked)
	Equal(t, len(unknown), bulkSecrets)
	_, unknown = masker.Restore(edited + sent)
	Equal(t, len(unknown), 0)
	masker.Learn(log)
	restored, _ := masker.Restore(masked)
	Equal(t, restored == log, true)
}

func TestValuesWhoseIDsCollideKeepTheirOwnPlaceholders(t *testing.T) {
	t.Parallel()
	masker := New(nil)
	masker.vault.kept.add(masker.vault.identify("second"), "first", false)
	restored, _ := masker.Restore(masker.Remember("second"))
	Equal(t, restored, "second")
}

func TestKnownValuesAreFoundWhereverTheyStand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, want string }{
		"the longest wins":       {"x7q2-k9z4-w8 x7q2-k9", "# #"},
		"not inside a word":      {"ax7q2-k9 x7q2-k9b", "ax7q2-k9 x7q2-k9b"},
		"after an escape":        {`a\nx7q2-k9`, `a\n#`},
		"long, inside a word":    {"a0123456789abcdefz", "a#z"},
		"overlapping":            {"0123456789abcdefghijklmnop", "#"},
		"not over a placeholder": {"MASKED_0123456789abcdef", "#abcdef"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			masker := New(nil)
			for _, value := range []string{"x7q2-k9z4-w8", "x7q2-k9", "0123456789abcdef", "abcdefghijklmnop"} {
				masker.Remember(value)
			}
			masked := masker.Mask(c.text)
			for found := findPlaceholders(masked); len(found) > 0; found = findPlaceholders(masked) {
				masked = masked[:found[0].start] + "#" + masked[found[0].end:]
			}
			Equal(t, masked, c.want)
		})
	}
}
