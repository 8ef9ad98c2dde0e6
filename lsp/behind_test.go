package lsp

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTypingInABufferThatIsBehindTheDisk(t *testing.T) {
	t.Parallel()
	const old, formatted = "one\ntwo\nthree\nfour\n", "ONE\ntwo\nthree\nfour\n"
	replace := func(old, text string) modeltest.Script {
		return modeltest.Call("edit", fmt.Sprintf(`{"edits":[{"path":"a.txt","old":%q,"new":%q}]}`, old, text))
	}
	done := modeltest.Say("Done.")
	behind := func(t *testing.T, scripts ...modeltest.Script) (e *editor, uri string, say func(string) string) {
		e = launch(t, "-- a.txt --\n"+old, quirks{}, scripts...)
		uri = e.open("a.txt")
		conversation := ""
		say = func(text string) string {
			response := e.call("aiserve/chat", object{"text": text, "conversation": conversation, "partialResultToken": 1})
			conversation = response.Get("conversation").Str
			return response.Raw
		}
		say("/run sed -i s/one/ONE/ a.txt")
		Equal(t, e.Read("a.txt"), formatted)
		e.typeIn(uri, "", "typed\n")
		return e, uri, say
	}

	t.Run("edits keep both changes", func(t *testing.T) {
		e, uri, say := behind(t, replace("three", "3"), done, replace("ONE", "one"), done, replace("two", "2"), done)
		say("Go on.")
		Equal(t, e.buffer(uri), "ONE\ntwo\n3\nfour\ntyped\n")
		say("Go on.")
		say("Go on.") // The disk's change must not be merged again.
		Equal(t, e.buffer(uri), "one\n2\n3\nfour\ntyped\n")
	})
	t.Run("a save is safe only while the buffer holds the change", func(t *testing.T) {
		e, uri, say := behind(t, replace("four", "4"), done)
		merged := func() string {
			return e.call("aiserve/merged", object{"textDocument": object{"uri": uri}}).Get("merged").Raw
		}
		Equal(t, merged(), "false")
		say("Go on.")
		Equal(t, merged(), "true")
		e.mu.Lock()
		e.splice(uri, 0, len("ONE"), "one") // The editor's undo takes the merge back.
		e.mu.Unlock()
		Equal(t, merged(), "false")
	})
	t.Run("a save is never safe if the buffer was opened with unsaved text", func(t *testing.T) {
		e, uri, _ := behind(t)
		restored := object{"uri": uri, "version": 1, "text": "one\ntwo\nthree\n4\ntyped\n"} // It lacks the first change, and has the next.
		e.notify("textDocument/didClose", object{"textDocument": restored})
		e.notify("textDocument/didOpen", object{"textDocument": restored})
		Equal(t, e.call("aiserve/merged", object{"textDocument": restored}).Get("merged").Raw, "false")
		e.Write("a.txt", "ONE\ntwo\nthree\n4\n")
		Equal(t, e.call("aiserve/merged", object{"textDocument": restored}).Get("merged").Raw, "false")
	})
	t.Run("a search finds the change", func(t *testing.T) {
		e, _, say := behind(t, modeltest.Call("search", `{"query":"fifth"}`), done)
		e.Write("a.txt", strings.Replace(old, "two", "fifth", 1))
		say("Go on.")
		Contains(t, e.model.Last().Question(), "a.txt", "fifth")
	})
	t.Run("a moved file has both changes", func(t *testing.T) {
		e, _, say := behind(t, modeltest.Call("move", `{"from":"a.txt","to":"b.txt"}`), done)
		say("Go on.")
		Equal(t, e.Read("b.txt"), formatted+"typed\n")
	})
	t.Run("the command is undone on disk", func(t *testing.T) {
		e, uri, say := behind(t)
		say("/undo")
		Equal(t, e.Read("a.txt")+e.buffer(uri), old+old+"typed\n")
	})
	t.Run("a conflict stops an edit", func(t *testing.T) {
		e, uri, say := behind(t, replace("three", "3"), done)
		e.typeIn(uri, "one", "n")
		say("Go on.")
		Equal(t, e.buffer(uri), "n"+old+"typed\n")
		Contains(t, e.seen("$/progress", "value.text"), "save or reload it first")
	})
	t.Run("what is typed after a reload stays", func(t *testing.T) {
		e, uri, say := behind(t, replace("three", "3"), done)
		e.mu.Lock()
		e.splice(uri, 0, len(e.buffers[uri]), formatted)
		e.splice(uri, 0, len("ONE"), "one")
		e.mu.Unlock()
		say("Go on.")
		Equal(t, e.buffer(uri), "one\ntwo\n3\nfour\n")
	})
}
