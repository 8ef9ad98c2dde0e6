package lsp

import (
	"os"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// twoTurns returns an editor whose answer document has been saved with two turns.
func twoTurns(t *testing.T, q quirks) (e *editor, uri string) {
	e = launch(t, cart, q, modeltest.Say("It adds up."), modeltest.Say("A heron\nwades."), modeltest.Say("Still here."))
	e.pick(e.open("cart.py"), 4, "Explain")
	e.ended(1)
	uri, _ = e.answer("It adds up.")
	e.sendDraft(uri, "What is a heron?")
	e.ended(2)
	e.typeIn(uri, "wades.", "My note.\n")
	e.save(uri)
	return e, uri
}

func (e *editor) sendDraft(uri, text string) {
	e.typeIn(uri, "", text)
	e.pick(uri, 1, "Send")
}

func (e *editor) save(uri string) {
	_, text := e.answer("")
	OK(e.t, os.WriteFile(workspace.PathOf(uri), []byte(text), 0o600))
}

// elsewhere returns another process for the same workspace.
func (e *editor) elsewhere() *editor {
	other := connect(e.t, e.Workspace, e.model, quirks{})
	other.initialize(e.URI(""))
	return other
}

func (e *editor) command(uri, text string) {
	e.call("aiserve/chat", object{"text": text, "conversation": conversationOf(uri)})
}

// loses waits until neither a document's buffer nor its file holds text, and returns both.
func (e *editor) loses(uri, text string) (buffer, file string) {
	e.t.Helper()
	Eventually(e.t, "the removal of "+text, func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		buffer = e.buffers[uri]
		file, _ = workspace.ReadText(workspace.PathOf(uri))
		return !strings.Contains(buffer+file, text)
	})
	return buffer, file
}

func TestForgetTakesTheTurnOutOfTheDocument(t *testing.T) {
	t.Parallel()
	inDocument := func(e *editor, uri string) {
		e.sendDraft(uri, "/forget")
		e.ended(3)
	}
	for name, c := range map[string]struct {
		quirks quirks
		forget func(e *editor, uri string)
	}{
		"in the document":                {forget: inDocument},
		"in an editor that reports late": {quirks{lagging: true}, inDocument},
		"in a panel":                     {forget: func(e *editor, uri string) { e.command(uri, "/forget") }},
		"in another process":             {forget: func(e *editor, uri string) { e.elsewhere().command(uri, "/forget") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, uri := twoTurns(t, c.quirks)
			c.forget(e, uri)
			buffer, file := e.loses(uri, "heron")
			for _, text := range []string{buffer, file} {
				Contains(t, text, "It adds up."+usage+"\nMy note.")
				Lacks(t, text, "wades")
			}
			e.sendDraft(uri, "And now?")
			e.answer("Still here." + usage + answerdoc.Footer)
		})
	}
}

func TestForgetReachesADocumentThatThisServerHasNotWritten(t *testing.T) {
	t.Parallel()
	t.Run("closed", func(t *testing.T) {
		e, uri := twoTurns(t, quirks{})
		e.leave()
		other := e.elsewhere()
		other.command(uri, "/forget")
		_, file := other.loses(uri, "heron")
		Contains(t, file, "It adds up."+usage+"\nMy note."+answerdoc.Footer)
	})
	t.Run("opened by hand", func(t *testing.T) {
		e, uri := twoTurns(t, quirks{})
		e.leave()
		other := e.elsewhere()
		other.mu.Lock()
		other.load(uri)
		other.mu.Unlock()
		other.sendDraft(uri, "/forget")
		buffer, _ := other.loses(uri, "heron")
		Contains(t, buffer, "It adds up.", "My note.")
	})
}

func TestForgetInAnEditorThatDoesNotReportTheDocument(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T) (*editor, string) {
		e := launch(t, cart, quirks{unattached: true}, modeltest.Say("A heron."))
		e.pick(e.open("cart.py"), 4, "Explain")
		e.ended(1)
		uri, _ := e.answer("heron")
		return e, uri
	}
	t.Run("edits the buffer", func(t *testing.T) {
		e, uri := begin(t)
		e.command(uri, "/forget")
		buffer, _ := e.loses(uri, "heron")
		Equal(t, buffer, answerdoc.Footer)
	})
	t.Run("leaves a buffer with notes to the user", func(t *testing.T) {
		e, uri := begin(t)
		_, text := e.answer("")
		OK(t, os.WriteFile(workspace.PathOf(uri), []byte("My note.\n"+text), 0o600))
		e.command(uri, "/forget")
		Eventually(t, "a warning", func() bool { return len(e.seen("window/showMessage", "message")) > 0 })
		file, _ := workspace.ReadText(workspace.PathOf(uri))
		Equal(t, file, "My note."+answerdoc.Footer)
	})
}

func TestDeleteEmptiesAnOpenDocument(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(e *editor, uri string){
		"in the document":    func(e *editor, uri string) { e.sendDraft(uri, "/delete") },
		"by aiserve/delete":  func(e *editor, uri string) { e.call("aiserve/delete", object{"conversation": conversationOf(uri)}) },
		"in another process": func(e *editor, uri string) { e.elsewhere().command(uri, "/delete "+conversationOf(uri)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, uri := twoTurns(t, quirks{})
			remove(e, uri)
			buffer, _ := e.loses(uri, "It adds up.")
			Equal(t, strings.TrimSpace(buffer), strings.TrimSpace(answerdoc.Footer))

			OK(t, os.WriteFile(workspace.PathOf(uri), []byte(buffer), 0o600))
			e.leave()
			_, err := os.Stat(workspace.PathOf(uri))
			Equal(t, os.IsNotExist(err), true)
		})
	}
}
