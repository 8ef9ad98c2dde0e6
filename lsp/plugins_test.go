package lsp

import (
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAPromptFileBecomesACodeActionAtOnce(t *testing.T) {
	t.Parallel()
	e := launch(t, priced, quirks{})
	uri := e.open("a.py")
	Lacks(t, e.actions(uri, 1, object{}), "Name it")
	e.Write(".aiserve/prompts/name.md", "---\naction: Name it\n---\nSuggest a better name.\n")
	Contains(t, e.actions(uri, 1, object{}), "Ask AI: Name it")
	Equal(t, e.model.Traffic(), "")
	e.pick(uri, 1, "Name it")
	e.ended(1)
	Contains(t, e.model.Last().Question(), "def price():", "Suggest a better name.")
}
