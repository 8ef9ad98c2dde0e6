package lsp

import (
	"fmt"
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOldAnswerDocumentsAreForgottenUnlessTheyAreInUse(t *testing.T) {
	t.Parallel()
	w, s := Make(t, ""), new(server)
	s.setEditor(w.Editor().Open(workspace.Document{URI: w.URI("open.md")}))
	open, busy := s.answers.at(s, w.Path("open.md")), s.answers.at(s, w.Path("busy.md"))
	busy.claim.take(func() {}, nil)
	for i := range 5 * keptAnswers {
		s.answers.at(s, w.Path(fmt.Sprint(i, ".md")))
	}
	Equal(t, len(s.answers.all()), keptAnswers+3)
	Equal(t, s.answers.known(w.Path("open.md")) == open && s.answers.known(w.Path("busy.md")) == busy, true)
}
