package index

import (
	"os"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAChangeAfterGitWasAskedEarlyIsListed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		change func(t *testing.T, w *Workspace)
		want   []string
	}{
		"none":      {func(*testing.T, *Workspace) {}, []string{"a.go"}},
		"an edit":   {func(_ *testing.T, w *Workspace) { w.Write("sub/b.go", "pear") }, []string{"a.go", "sub/b.go"}},
		"a removal": {func(t *testing.T, w *Workspace) { OK(t, os.Remove(w.Path("sub/b.go"))) }, []string{"a.go", "sub/b.go"}},
		"a commit":  {func(_ *testing.T, w *Workspace) { w.Git("commit", "-qam", "work") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- a.go --\napple\n-- sub/b.go --\napple\n")
			w.Commit(".")
			w.Write("a.go", "melon")
			backdate(t, w.Root, yesterday(0))
			var x Index
			defer x.Close()
			x.changes.askEarly(t.Context(), w.View())
			x.changes.wait()

			test.change(t, w)
			<-x.start(w.View()).ended
			Equal(t, x.changes.stale, name != "none")
			<-x.changes.update(t.Context(), w.View())
			Equal(t, x.changes.list(), test.want)
		})
	}
}
