package lsp

import (
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestLeavingReadOnlyModeGivesARunningTurnItsTools(t *testing.T) {
	t.Parallel()
	asked, release := make(chan struct{}), make(chan struct{})
	slowRead := func(w *modeltest.Writer) {
		close(asked)
		<-release
		modeltest.Call("read_file", `{"path":"a.py"}`)(w)
	}
	p := &panel{editor: launch(t, twoFiles, quirks{}, slowRead, editBoth, modeltest.Say("Done."))}
	p.conversation = p.ask("aiserve/switch", object{"mode": "read-only"}).Get("conversation").Str
	turn := p.begin(object{"text": "raise both"})
	<-asked
	p.ask("aiserve/switch", object{"mode": "auto"})
	close(release)
	p.response(turn)

	Lacks(t, p.model.Requests()[0].Body, `"name":"edit"`)
	Contains(t, p.model.Requests()[1].Body, `"name":"edit"`)
	Equal(t, p.Read("b.py"), "B = 2\n")
}
