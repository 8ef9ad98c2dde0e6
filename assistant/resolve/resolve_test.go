package resolve_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/gather"
	"aiserve/assistant/index"
	"aiserve/assistant/resolve"
	. "aiserve/assistant/workspace/workspacetest"
)

// Each archive has a cursor in a declaration. Its "uses" lines are exactly what that
// declaration must resolve to, so a namesake fails the test as surely as a miss does.
func TestFixtures(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := os.ReadFile(path)
			OK(t, err)
			w := Make(t, string(archive))
			files := new(index.Index).Snapshot(t.Context(), w.View())
			focus, err := gather.Locate(files, *w.Marked)
			OK(t, err)
			if focus.Symbol == nil {
				t.Fatal("the cursor is in no declaration")
			}
			resolver := resolve.New(files)
			var got, want []string
			for _, reference := range resolver.Uses(focus.Source, focus.Symbol.Span) {
				verb := "uses "
				if reference.Guess {
					verb = "guesses "
				}
				got = append(got, verb+reference.Source.Path+" "+reference.FullName())
			}
			for _, inTests := range []bool{false, true} {
				for _, call := range resolver.Callers(resolve.Declaration{Source: focus.Source, Symbol: focus.Symbol}, inTests, 5) {
					got = append(got, "caller "+call.Source.Path+" "+call.FullName())
				}
			}
			for line := range strings.Lines(string(txtar.Parse(archive).Comment)) {
				if verb, _, _ := strings.Cut(line, " "); verb == "uses" || verb == "guesses" || verb == "caller" {
					want = append(want, strings.TrimSpace(line))
				}
			}
			slices.Sort(got)
			slices.Sort(want)
			Equal(t, strings.Join(slices.Compact(got), "\n"), strings.Join(want, "\n"))
		})
	}
}
