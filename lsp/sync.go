package lsp

import (
	"context"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/workspace"
)

// documentParams serves every textDocument/did* message. The library's own types respell
// URIs, and read a range with a negative line as a replacement of the whole document.
type documentParams struct {
	TextDocument struct {
		URI        string `json:"uri"`
		LanguageID string `json:"languageId"`
		Version    int32  `json:"version"`
		Text       string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []workspace.Change `json:"contentChanges"`
}

func (s *server) didOpen(params documentParams) {
	opened := params.TextDocument
	s.setEditor(s.editor().Open(workspace.Document{URI: opened.URI, LanguageID: opened.LanguageID, Version: opened.Version, Text: opened.Text}))
	s.warm(workspace.Location{URI: opened.URI})
	if path := workspace.KeyOf(opened.URI); s.isAnswer(path) {
		document := s.answers.at(s, path)
		s.watchDeletions()
		s.conn.Go(func(context.Context) { document.opened() })
	}
}

func (s *server) didChange(params documentParams) {
	if params.TextDocument.URI == s.suggesting.uri {
		s.suggesting.stop()
	}
	s.setEditor(s.editor().Change(params.TextDocument.URI, params.TextDocument.Version, params.ContentChanges))
}

func (s *server) didSave(params documentParams) {
	s.setEditor(s.editor().Save(params.TextDocument.URI))
	s.index()
}

// merged tells a plugin whether it may save a buffer over a newer file without asking.
func (s *server) merged(params documentParams) (any, error) {
	document := s.editor().Document(params.TextDocument.URI)
	return map[string]bool{"merged": document != nil && hasMerged(document)}, nil
}

// hasMerged reports whether a buffer's file has changed on disk, and the buffer holds all of that change.
func hasMerged(document *workspace.Document) bool {
	loaded, onDisk, changed := document.ChangeSinceLoad()
	if !changed {
		return false
	}
	buffer := workspace.Decode(document.Text)
	again, err := edit.Change{Before: loaded, After: onDisk}.Onto(buffer)
	return err == nil && again.After == buffer
}

func (s *server) didClose(params documentParams) {
	s.setEditor(s.editor().Close(params.TextDocument.URI))
	if document := s.answers.known(workspace.KeyOf(params.TextDocument.URI)); document != nil {
		document.buffered.Store(false) // an edit would open it again
		document.claim.interrupt()
		s.conn.Go(func(context.Context) { document.closed() })
	}
}

func (s *server) warm(location workspace.Location) {
	editor := s.editor()
	s.conn.Go(func(context.Context) { s.assistant.Warm(editor, location) })
}
