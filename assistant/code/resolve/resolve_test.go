package resolve_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/index"
	"aiserve/assistant/code/resolve"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

// forEachFixture runs a subtest on a workspace made from each archive in a folder.
func forEachFixture(t *testing.T, folder string, test func(t *testing.T, w *Workspace, archive *txtar.Archive)) {
	paths, _ := filepath.Glob(folder + "/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := os.ReadFile(path)
			OK(t, err)
			test(t, Make(t, withoutMarks.Replace(string(archive))), txtar.Parse(archive))
		})
	}
}

// locateCursor finds the declaration that holds a fixture's cursor.
func locateCursor(t *testing.T, w *Workspace) (*index.Snapshot, *gather.Focus) {
	t.Helper()
	files := new(index.Index).Snapshot(t.Context(), w.View())
	focus, err := gather.Locate(files, *w.Marked)
	OK(t, err)
	if focus.Symbol == nil {
		t.Fatal("the cursor is in no declaration")
	}
	return files, focus
}

// Each archive has a cursor in a declaration. Its "uses" lines are exactly what that
// declaration must resolve to, so a namesake fails the test as surely as a miss does.
// A "root" line opens only that folder.
func TestFixtures(t *testing.T) {
	forEachFixture(t, "testdata", func(t *testing.T, w *Workspace, archive *txtar.Archive) {
		comment := string(archive.Comment)
		if _, rest, ok := strings.Cut(comment, "\nroot "); ok {
			w.Root = w.Path(strings.Fields(rest)[0])
		}
		files, focus := locateCursor(t, w)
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
		for line := range strings.Lines(comment) {
			if verb, _, _ := strings.Cut(line, " "); verb == "uses" || verb == "guesses" || verb == "caller" {
				want = append(want, strings.TrimSpace(line))
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		Equal(t, strings.Join(slices.Compact(got), "\n"), strings.Join(want, "\n"))
	})
}

// Half-typed code meets every path of the resolver with parts missing.
func TestDamagedFixturesAreSurvived(t *testing.T) {
	forEachFixture(t, "testdata", func(t *testing.T, w *Workspace, archive *txtar.Archive) {
		random, found := rand.New(rand.NewPCG(3, 4)), 0
		files, x := archive.Files, new(index.Index)
		for range *rounds {
			snapshot := x.Snapshot(t.Context(), damaged(w, archive, random))
			at := workspace.Position{Line: random.IntN(20)}
			for _, location := range []workspace.Location{*w.Marked, {URI: w.URI(files[random.IntN(len(files))].Name), Range: workspace.Range{Start: at, End: at}}} {
				focus, err := gather.Locate(snapshot, location)
				OK(t, err)
				found += len(gather.Gather(t.Context(), snapshot, redact.New(nil), gather.Request{Focus: focus, Budget: 50 + random.IntN(2000)}).Slices)
			}
		}
		if found < 2**rounds {
			t.Errorf("only %d slices in all", found)
		}
	})
}

// damaged shows a fixture with a few bytes dropped or repeated in each file.
func damaged(w *Workspace, archive *txtar.Archive, random *rand.Rand) *workspace.View {
	editor := w.Editor()
	for _, file := range archive.Files {
		text := w.Read(file.Name)
		for range random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + text[min(len(text), max(0, at+random.IntN(24)-8)):]
		}
		editor = editor.Open(workspace.Document{URI: w.URI(file.Name), Text: text})
	}
	return workspace.NewView(editor, w.Root, w.Home, nil)
}

var rounds = flag.Int("rounds", 30, "how often each fixture is damaged")
