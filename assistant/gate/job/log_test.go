package job

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOutputIsMaskedTheSameWhereverItIsCut(t *testing.T) {
	t.Parallel()
	const keyLine = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	whole := "starting 价格\r\ntoken ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a\n\x1b[31mdatabase:\n  password: Vel0city-mango-58\n" +
		"-----BEGIN PRIVATE" + " KEY-----\n" + keyLine + "\n" + strings.ToLower(keyLine) + "\nZq8tail=\n-----END PRIVATE KEY-----\nno line break"
	want := redact.New(nil).Mask(printable([]string{whole})) + "\n"
	Lacks(t, want, "16C7e42", "Vel0city", "MIIEv", "Zq8tail", "\x1b")
	for seed := range uint64(200) {
		random, mask := rand.New(rand.NewPCG(seed, 0)), redact.New(nil).Mask
		j, _ := New(1, "", nil)
		got := ""
		for rest := whole; rest != ""; {
			size := min(len(rest), 1+random.IntN(40))
			_, _ = j.Log.Write([]byte(rest[:size]))
			got, rest = got+j.TakeUnread(mask), rest[size:]
		}
		j.Log.end()
		Equal(t, got+j.TakeUnread(mask), want)
	}
}

func TestALogIsBoundedAndCountsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	asItIs := func(text string) string { return text }
	t.Run("many lines", func(t *testing.T) {
		var log Log
		const lines = 200_000
		for i := range lines {
			_, _ = fmt.Fprintln(&log, i)
		}
		Equal(t, len(log.text) <= 2*keptBytes, true)
		excerpt := log.read(0, 1, liveBytes, asItIs) // The reader is far behind.
		Equal(t, len(excerpt.Text) <= liveBytes, true)
		Equal(t, strings.HasPrefix(excerpt.Text, fmt.Sprintln(excerpt.Skipped)), true)
		rest := log.read(excerpt.next, lines, shownBytes, asItIs)
		Equal(t, excerpt.Skipped+rest.Skipped+strings.Count(excerpt.Text+rest.Text, "\n"), lines)
	})
	t.Run("a line with no end", func(t *testing.T) {
		var log Log
		for range 100 {
			_, _ = log.Write([]byte(strings.Repeat("x", 30_000)))
		}
		_, _ = log.Write([]byte("x\nnext\n"))
		Equal(t, log.read(0, log.Lines(), liveBytes, asItIs).Text, "[… a very long line was left out …]\nnext\n")
	})
	t.Run("a line longer than a reading", func(t *testing.T) {
		var log Log
		_, _ = log.Write([]byte(strings.Repeat("价", 10_000) + "\n"))
		text := log.read(0, 1, liveBytes, asItIs).Text
		Equal(t, len(text) <= liveBytes && strings.HasPrefix(text, "[…]价"), true)
	})
}
