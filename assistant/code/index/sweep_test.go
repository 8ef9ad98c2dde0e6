package index

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// backdate dates back what has just changed, so that its stamp counts. Each moment is a new one.
func backdate(t *testing.T, root string, moment time.Time) {
	OK(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err != nil || time.Since(info.ModTime()) > time.Hour {
			return err
		}
		return os.Chtimes(path, moment, moment)
	}))
}

func yesterday(n int) time.Time { return time.Now().Add(-24*time.Hour + time.Duration(n)*time.Second) }

func describe(files []*File) (lines []string) {
	for _, file := range files {
		lines = append(lines, fmt.Sprintf("%s %v %x", file.Path, file.Language != nil, file.words))
	}
	return lines
}

func swept(ctx context.Context, view *workspace.View, old *listing) *listing {
	return (&sweep{view: view}).run(ctx, old)
}

func TestAPartialSweepFindsAllThatIsMadeRemovedOrReplaced(t *testing.T) {
	w, random := Make(t, ""), rand.New(rand.NewPCG(1, 1))
	name := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = []string{"a", "a-b", "a.go", "a0", "b"}[random.IntN(5)] // some sort before "/" and some after
		}
		return strings.Join(parts, "/")
	}
	var x Index
	last := &listing{}
	for step := range 200 {
		target := w.Path(name())
		_ = os.MkdirAll(filepath.Dir(target), 0o755) // a file may be in the way of this and what follows
		switch random.IntN(4) {
		case 0:
			_ = os.RemoveAll(target)
		case 1:
			_ = os.Rename(w.Path(name()), target)
		default:
			_ = os.Remove(target)
			_ = os.WriteFile(target, fmt.Append(nil, "word", step), 0o644)
		}
		backdate(t, w.Root, yesterday(step))
		last = x.partialSweep(t.Context(), w.View(), last)
		Equal(t, describe(last.files), describe(swept(t.Context(), w.View(), &listing{}).files))
		Equal(t, slices.IsSorted(paths(last.files)), true)
	}
	Equal(t, len(last.files) > 5, true)
}

func TestAPartialSweepChecksEachFileOnlyInActiveFolders(t *testing.T) {
	w := Make(t, "-- open/a.go --\n-- open/b.go --\n-- far/c.go --\n")
	backdate(t, w.Root, yesterday(0))
	last := swept(t.Context(), w.View(), &listing{})
	w.Write("open/b.go", "needle")
	w.Write("far/c.go", "needle")
	view := workspace.NewView(w.Editor().Open(workspace.Document{URI: w.URI("open/a.go")}), w.Root, w.Home, nil)

	last = new(Index).partialSweep(t.Context(), view, last)
	Equal(t, paths(Mentioning(last.files, "needle")), []string{"open/b.go"})
	Equal(t, paths(Mentioning(swept(t.Context(), view, last).files, "needle")), []string{"far/c.go", "open/b.go"})
}

// countdown ends once it has been asked so many times.
type countdown struct {
	context.Context
	left *int
}

func (c countdown) Err() error {
	*c.left--
	if *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestASweepThatIsStoppedKeepsWhatWasKnownAndTheNextGoesOn(t *testing.T) {
	w := Make(t, "-- a.go --\nneedle\n-- deep/b.go --\nneedle\n")
	backdate(t, w.Root, yesterday(0))
	summary := func(l *listing) string {
		return fmt.Sprint(paths(l.files), paths(Mentioning(l.files, "needle")), l.partial)
	}
	first := swept(countdown{t.Context(), new(3)}, w.View(), &listing{})
	Equal(t, summary(first), "[a.go deep/b.go] [a.go] true")

	whole := swept(t.Context(), w.View(), first)
	Equal(t, summary(whole), "[a.go deep/b.go] [a.go deep/b.go] false")
	Equal(t, whole.files[0] == first.files[0], true)

	w.Write("a.go", "other")
	Equal(t, summary(swept(countdown{t.Context(), new(2)}, w.View(), whole)), "[a.go deep/b.go] [deep/b.go] true")
}

func TestASweepSeesAFileThatIsReplacedWithTheSameSizeAndTime(t *testing.T) {
	w, moment := Make(t, "-- a.go --\nold_aaaa\n"), yesterday(0)
	backdate(t, w.Root, moment)
	last := swept(t.Context(), w.View(), &listing{})
	Eventually(t, "the clock's next tick", func() bool {
		w.Write("a.go", "new_bbbb\n")
		backdate(t, w.Root, moment)
		return len(Mentioning(swept(t.Context(), w.View(), last).files, "new_bbbb")) == 1
	})
}

func TestAPartialSweepSeesAWriteInAnyWatchedFolder(t *testing.T) {
	w := Make(t, "")
	for i := range 150 {
		w.Write(fmt.Sprint(i, "/a.go"), "")
	}
	backdate(t, w.Root, yesterday(0))
	view := w.Views()
	swept(t.Context(), view(), &listing{})
	view().Folders.Watch()
	last := swept(t.Context(), view(), &listing{})
	if view().Folders.Version() == 0 {
		t.Skip("folders cannot be watched here")
	}
	w.Write("7/a.go", "needle")
	Equal(t, paths(Mentioning(new(Index).partialSweep(t.Context(), view(), last).files, "needle")), []string{"7/a.go"})
}
