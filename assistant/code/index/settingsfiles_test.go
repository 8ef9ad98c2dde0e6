package index

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestASettingsFileIsReadAgainOnlyAfterAChange(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- a.yaml --\none\n-- main.py --\ncode\n-- node_modules/a/config.json --\ninstalled\n")
	OK(t, os.Chtimes(w.Path("a.yaml"), time.Time{}, time.Now().Add(-time.Hour)))
	var x Index
	read := func() (all string) {
		x.ReadChangedSettings(t.Context(), w.View(), func(_ workspace.SettingsKind, text string) { all += text })
		return all
	}
	Equal(t, read(), "one\n")
	Equal(t, read(), "")
	w.Write("a.yaml", "two\n")
	Equal(t, read(), "two\n")
}

func BenchmarkSettingsFiles(b *testing.B) {
	w := Make(b, "")
	rows := strings.Repeat(`  {"id": 1234, "title": "An ordinary row of a fixture"},`+"\n", 50)
	for i := range 10_000 {
		w.Write(fmt.Sprintf("fixtures/%d/%d.json", i%200, i), "[\n"+rows+[]string{`{"password": "Password"}]`, "{}]"}[i%2])
	}
	masker := redact.New(nil)
	learn := func(_ workspace.SettingsKind, text string) { masker.LearnSamples(text) }
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			new(Index).ReadChangedSettings(b.Context(), w.View(), learn)
		}
	})
	b.Run("again", func(b *testing.B) {
		var x Index
		x.ReadChangedSettings(b.Context(), w.View(), learn)
		for b.Loop() {
			x.ReadChangedSettings(b.Context(), w.View(), learn)
		}
	})
}
