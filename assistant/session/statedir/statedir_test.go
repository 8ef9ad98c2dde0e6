package statedir

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

// use stores a root's state in the state folder with this name.
func use(w *Workspace, root, name string) *Dir {
	d := Open(root, w.Path("~/"+name), w.Home)
	d.MarkUsed()
	d.Close()
	return d
}

func TestWindowsThatOpenAMovedProjectAtOnceMoveItsStateOnce(t *testing.T) {
	w := Make(t, "-- a/file --\n-- b/other --\n")
	use(w, w.Path("a"), "a")
	use(w, w.Path("b"), "b")
	w.Write("~/a/history", "a's")
	OK(t, os.RemoveAll(w.Path("b")))
	OK(t, os.Rename(w.Path("a"), w.Path("b")))

	var windows sync.WaitGroup
	for range 8 {
		windows.Go(func() {
			if err := use(w, w.Path("b"), "b").Err(); err != nil {
				t.Error(err)
			}
		})
	}
	windows.Wait()
	Equal(t, w.Read("~/b/history"), "a's")
	aside, _ := filepath.Glob(w.Path("~/b-until-*"))
	Equal(t, len(aside), 1)
}

func TestOnlyPathsFromBeforeAMoveAreMapped(t *testing.T) {
	w := Make(t, "-- a/file --\n")
	use(w, w.Path("a"), "a")
	OK(t, os.Rename(w.Path("a"), w.Path("b")))
	d := use(w, w.Path("b"), "b")
	before, after := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	for name, c := range map[string]struct {
		path     string
		storedAt time.Time
		want     string
	}{
		"the root":                {"a", before, "b"},
		"a file":                  {"a/file", before, "b/file"},
		"a sibling":               {"ab/file", before, "ab/file"},
		"a later project's file":  {"a/file", after, "a/file"},
		"a file at the new place": {"b/file", after, "b/file"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := d.CurrentPath(w.Path(c.path), c.storedAt)
			Equal(t, got, w.Path(c.want))
		})
	}
}

func TestARootThatStoresNothingGetsNoStateFolder(t *testing.T) {
	w := Make(t, "")
	Open(w.Root, w.Path("~/state"), w.Home).Close()
	Equal(t, stampOf(w.Path("~/state")).exists, false)
}

func BenchmarkAmongAThousandProjects(b *testing.B) {
	w := Make(b, "-- known/file --\n-- new/other --\n")
	known := use(w, w.Path("known"), "known")
	for i := range 1000 {
		w.Write(fmt.Sprintf("~/%d/%s", i, recordFile), w.Read("~/known/"+recordFile))
	}
	for name, step := range map[string]func(){
		"check":      func() { known.Check() },
		"open known": func() { Open(w.Path("known"), w.Path("~/known"), w.Home) },
		"open new":   func() { Open(w.Path("new"), w.Path("~/new"), w.Home) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
}
