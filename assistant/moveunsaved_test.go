package assistant_test

import (
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestUndoingTheRemovalOfAnUnsavedFile(t *testing.T) {
	t.Parallel()
	const saved, typed = "one\n", "one\ntyped\n"
	s := start(t, "-- a.txt --\n"+saved)
	for _, call := range [][]string{{"delete", `{"path":"a.txt"}`}, {"move", `{"from":"a.txt","to":"b.txt"}`}} {
		for _, undo := range []string{"/undo", "/undo turn"} {
			s.Write("a.txt", saved)
			s.editor = s.editor.Open(workspace.Document{URI: s.URI("a.txt"), Text: typed})
			s.step(undo+" of "+call[0]+" leaves the text to a buffer that has it", func(t *testing.T) {
				s.use(call...)
				s.ask(undo)
				Equal(t, s.Read("a.txt"), saved)
			})
			s.step(undo+" of "+call[0]+" saves the text of a closed buffer", func(t *testing.T) {
				s.use(call...)
				s.editor = s.editor.Close(s.URI("a.txt"))
				s.restart()
				s.ask(undo)
				Equal(t, s.Read("a.txt"), typed)
			})
		}
	}
}
