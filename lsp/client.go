package lsp

import (
	"crypto/rand"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
	"aiserve/rpc/conn"
)

// client makes the requests that go to the editor. Editors under-report what they can do, so
// most are simply tried.
type client struct {
	conn                                                             *conn.Conn
	showsProgress, appliesEdits, createsFiles, checksVersions, saves bool
}

const (
	quickLimit = 2 * time.Second  // for what needs no work of the editor's
	editLimit  = 30 * time.Second // an editor may be busy, or waiting for the user
)

// newProgress returns a token for work-done progress, or nil.
func (c client) newProgress() any {
	token := "aiserve-" + rand.Text()
	if !c.showsProgress ||
		c.conn.Call(quickLimit, "window/workDoneProgress/create", &protocol.WorkDoneProgressCreateParams{Token: protocol.String(token)}, nil) != nil {
		return nil
	}
	return token
}

// show opens a document beside the user's, with its cursor at a position.
func (c client) show(document string, at workspace.Position) bool {
	var result protocol.ShowDocumentResult
	params := &protocol.ShowDocumentParams{URI: uri.URI(document), TakeFocus: new(false), Selection: new(wireRange(workspace.Range{Start: at, End: at}))}
	return c.conn.Call(quickLimit, "window/showDocument", params, &result) == nil && result.Success
}

// replace makes one edit with no label and no version: Neovim prints labels, and reports a
// version behind. With create, the editor is first told to create the file, which Zed answers with a tab.
func (c client) replace(document string, where workspace.Range, text string, create bool) bool {
	only := protocol.TextEdit{Range: wireRange(where), NewText: text}
	params := &protocol.ApplyWorkspaceEditParams{Edit: protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{uri.URI(document): {only}}}}
	if create {
		change := &protocol.TextDocumentEdit{Edits: []protocol.TextDocumentEditElement{&only}}
		change.TextDocument.URI = uri.URI(document)
		params.Edit = protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{
			&protocol.CreateFile{Kind: "create", URI: uri.URI(document), Options: &protocol.CreateFileOptions{IgnoreIfExists: new(true)}}, change,
		}}
	}
	return c.apply(params)
}

// rewrite changes the user's code in one step of undo, if it is still this version. Each document
// gets a request of its own, since Neovim checks only the first version in one.
func (c client) rewrite(document *workspace.Document, splices []edit.Splice, encoding workspace.Encoding) bool {
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = uri.URI(document.URI), &document.Version
	var edits []protocol.TextEdit
	for i, where := range spliceRanges(document.Text, splices, encoding) {
		one := protocol.TextEdit{Range: wireRange(where), NewText: splices[i].Text}
		edits, change.Edits = append(edits, one), append(change.Edits, &one)
	}
	if !c.checksVersions {
		return c.apply(&protocol.ApplyWorkspaceEditParams{Edit: protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{uri.URI(document.URI): edits}}})
	}
	return c.apply(&protocol.ApplyWorkspaceEditParams{Edit: protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}}})
}

// spliceRanges measures each splice from the one before, so that the text is read only once.
func spliceRanges(text string, splices []edit.Splice, encoding workspace.Encoding) (ranges []workspace.Range) {
	var at workspace.Position
	done := 0
	advance := func(offset int) workspace.Position {
		moved := encoding.Position(text[done:offset], offset-done)
		if moved.Line == 0 {
			moved.Character += at.Character
		}
		at, done = workspace.Position{Line: at.Line + moved.Line, Character: moved.Character}, offset
		return at
	}
	for _, splice := range splices {
		ranges = append(ranges, workspace.Range{Start: advance(splice.Start), End: advance(splice.End)})
	}
	return ranges
}

func (c client) apply(params *protocol.ApplyWorkspaceEditParams) bool {
	var result protocol.ApplyWorkspaceEditResult
	return c.conn.Call(editLimit, "workspace/applyEdit", params, &result) == nil && result.Applied
}

// save has a plugin write a buffer to its file. LSP has no request for that.
func (c client) save(document *workspace.Document) bool {
	var result struct {
		Saved bool `json:"saved"`
	}
	return c.saves && c.conn.Call(editLimit, "aiserve/save", map[string]any{"uri": document.URI, "version": document.Version}, &result) == nil && result.Saved
}

// say shows a message on one line, since several make Neovim wait for Enter.
func (c client) say(kind protocol.MessageType, text string) {
	c.conn.Notify("window/showMessage", &protocol.ShowMessageParams{Type: kind, Message: "aiserve: " + strings.Join(strings.Fields(text), " ")})
}

func wireRange(r workspace.Range) protocol.Range {
	return protocol.Range{
		Start: protocol.Position{Line: uint32(r.Start.Line), Character: uint32(r.Start.Character)},
		End:   protocol.Position{Line: uint32(r.End.Line), Character: uint32(r.End.Character)},
	}
}
