package resolve_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

var withoutMarks = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")

// targetOf reads the first line of an archive in testdata/usages.
func targetOf(archive *txtar.Archive) (holder, name string) {
	return resolve.SplitName(strings.Fields(string(archive.Comment))[0])
}

// Each archive starts with a declaration's name. Its certain usages are marked «so», and its doubts ‹so›.
func TestUsages(t *testing.T) {
	forEachFixture(t, "testdata/usages", func(t *testing.T, w *Workspace, archive *txtar.Archive) {
		view := w.View()
		view.Libraries = &workspace.LibraryAccess{Getenv: func(string) string { return "" }, TrustedLinks: func() []string { return nil }}
		holder, name := targetOf(archive)
		survey, err := resolve.New(new(index.Index).Snapshot(t.Context(), view)).Survey(t.Context(), name)
		OK(t, err)
		found := survey.Declarations(holder, "")
		if len(found) != 1 {
			t.Fatalf("%d declarations", len(found))
		}
		usages := survey.Usages(found[0])
		for _, file := range archive.Files {
			text := w.Read(file.Name)
			for _, usage := range slices.Backward(usages) {
				marked := "«" + name + "»"
				if usage.Doubt != "" {
					marked = "‹" + name + "›"
				}
				if usage.Source.Path == file.Name {
					text = text[:usage.At.Start] + marked + text[usage.At.End:]
				}
			}
			Equal(t, text, string(file.Data))
		}
	})
}

// Half-typed code meets every path of the type checker with parts missing.
func TestUsagesInDamagedCode(t *testing.T) {
	forEachFixture(t, "testdata/usages", func(t *testing.T, w *Workspace, archive *txtar.Archive) {
		random, x, declared := rand.New(rand.NewPCG(5, 6)), new(index.Index), 0
		holder, name := targetOf(archive)
		for range *rounds {
			survey, err := resolve.New(x.Snapshot(t.Context(), damaged(w, archive, random))).Survey(t.Context(), name)
			OK(t, err)
			for _, target := range survey.Declarations(holder, "") {
				declared++
				for _, usage := range survey.Usages(target) {
					Equal(t, usage.Source.TextOf(usage.At), name)
				}
			}
		}
		if declared < *rounds/3 {
			t.Errorf("the declaration was found only %d times", declared)
		}
	})
}
