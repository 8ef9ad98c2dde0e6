package index

import (
	"os"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAWatchOutlastsOnlyAFolderThatHasComeAndGone(t *testing.T) {
	t.Parallel()
	for steps, want := range map[string]folderChange{
		"+new -new":      unchanged,
		"+new":           foldersChanged,
		"+new -new +new": foldersChanged,
		"-old +old":      foldersChanged,
		"+sub/old -old":  foldersChanged,
	} {
		t.Run(steps, func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- sub/file --\n")
			OK(t, os.Mkdir(w.Path("old"), 0o700))
			watch := newFolderWatch(2)
			if watch == nil {
				t.Skip("no folder can be watched here")
			}
			defer watch.close()
			watch.add(w.Root)
			watch.add(w.Path("sub"))
			if watch.changes() == unwatchable {
				t.Skip("this file system cannot be watched")
			}
			for step := range strings.FieldsSeq(steps) {
				if step[0] == '+' {
					OK(t, os.Mkdir(w.Path(step[1:]), 0o700))
				} else {
					OK(t, os.Remove(w.Path(step[1:])))
				}
			}
			Equal(t, watch.changes(), want)
		})
	}
}
