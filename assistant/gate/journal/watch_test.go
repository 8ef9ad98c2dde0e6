package journal

import (
	"fmt"
	"os"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAWriteThatNoWatchReportsIsTheCommandsOnlyIfItCameDuringIt(t *testing.T) {
	t.Parallel()
	w := Make(t, "")
	for i := range 150 {
		w.Write(fmt.Sprint(i, "/a.txt"), "old")
	}
	view, j, commands := w.Views(), Journal{Dir: w.Path("~/state/workspace/journal")}, 0
	changedBy := func(command func()) (paths []string) {
		commands++
		watch, err := j.Watch(t.Context(), view(), Header{ID: fmt.Sprint(commands), Conversation: "c"})
		OK(t, err)
		defer watch.Close()
		command()
		found, err := watch.Compare(t.Context(), view())
		OK(t, err)
		for _, change := range found.Changes {
			paths = append(paths, change.Path)
		}
		return paths
	}
	writeThroughNewLink := func(name string) {
		OK(t, os.Link(w.Path(name), w.Path("~/link")))
		w.Write("~/link", "new")
		OK(t, os.Remove(w.Path("~/link")))
	}
	changedBy(view().Folders.Watch)
	changedBy(func() {})
	writeThroughNewLink("1/a.txt")
	Equal(t, changedBy(func() { writeThroughNewLink("2/a.txt") }), []string{"2/a.txt"})
}
