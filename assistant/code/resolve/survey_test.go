package resolve_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/code/resolve"
	. "aiserve/assistant/workspace/workspacetest"
)

// The fixtures cover every language, so this shows that a survey reads what the resolver reads.
func TestSurveysFindWhatFixturesUse(t *testing.T) {
	forEachFixture(t, "testdata", func(t *testing.T, w *Workspace, _ *txtar.Archive) {
		files, focus := locateCursor(t, w)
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
