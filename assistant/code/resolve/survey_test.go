package resolve_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	. "aiserve/assistant/workspace/workspacetest"
)

// The fixtures cover every language, so this shows that a survey reads what the resolver reads.
func TestSurveysFindWhatFixturesUse(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := os.ReadFile(path)
			OK(t, err)
			w := Make(t, string(archive))
			files := new(index.Index).Snapshot(t.Context(), w.View())
			focus, err := gather.Locate(files, *w.Marked)
			OK(t, err)
			resolver := resolve.New(files)
			for _, used := range resolver.Uses(focus.Source, focus.Symbol.Span) {
				spelled := strings.Contains(focus.TextOf(focus.Symbol.Span), used.Name) // and not known by an alias
				if used.Guess || !spelled || used.Source.Broken || files.InLibrary(used.Source.Path) {
					continue
				}
				survey, err := resolver.Survey(t.Context(), used.Name)
				OK(t, err)
				usages := survey.Usages(used.Declaration)
				if !slices.ContainsFunc(usages, func(u resolve.Usage) bool { return u.Source == focus.Source }) {
					t.Errorf("no use of %s", used.FullName())
				}
				if !slices.ContainsFunc(usages, func(u resolve.Usage) bool { return u.Doubt == "" && u.Source == used.Source && used.Contains(u.At) }) {
					t.Errorf("no declaration of %s", used.FullName())
				}
			}
		})
	}
}
