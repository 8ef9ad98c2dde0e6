package index

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestEnvFilesAreFoundButDeepInIgnoredFolders(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .gitignore --\n.env*\nbuild/\n")
	for name := range strings.FieldsSeq(`.env .env.local .env.example backend/.env .devcontainer/dev.env a/b/.envrc
		build/.env build/deep/.env node_modules/a/.env venv/pyvenv.cfg venv/.env main.go`) {
		w.Write(name, "X=1\n")
	}
	// Only a folder that changed a while ago has a stamp that can be trusted.
	OK(t, os.Chtimes(w.Root, time.Time{}, time.Now().Add(-time.Hour)))
	var x Index
	found := func() string {
		return strings.Join(slices.Sorted(slices.Values(x.EnvFiles(t.Context(), w.View()))), " ")
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	x.RecentEnvFiles(cancelled, w.View())
	Equal(t, len(x.RecentEnvFiles(t.Context(), w.View())), 6)
	Equal(t, found(), ".devcontainer/dev.env .env .env.local a/b/.envrc backend/.env build/.env")

	w.Write("a/b/.env.production", "X=1\n")
	w.Write(".gitignore", ".env*\n")
	Contains(t, found(), "a/b/.env.production", "build/deep/.env")
}

func BenchmarkEnvFiles(b *testing.B) {
	w := Make(b, "-- .gitignore --\n*.log\n*.o\n.env\nbuild/\n")
	for i := range 115_000 {
		folder := i % 13_000
		w.Write(fmt.Sprintf("a%d/b%d/c%d/f%d.go", folder%10, folder%100, folder, i), "")
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			new(Index).EnvFiles(b.Context(), w.View())
		}
	})
	b.Run("again", func(b *testing.B) {
		var x Index
		view := w.Views()
		x.EnvFiles(b.Context(), view())
		for b.Loop() {
			x.EnvFiles(b.Context(), view())
		}
	})
}
