package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"aiserve/assistant/workspace"
	"aiserve/rpc/conn"
)

type inlineParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
	Position workspace.Position `json:"position"`
}

type inlineItem struct {
	InsertText string          `json:"insertText"`
	Range      workspace.Range `json:"range"`
}

// suggesting is the latest request for a suggestion.
type suggesting struct {
	uri  string
	stop func()
}

// inlineCompletion asks for one suggestion. The next keystroke or request ends it.
func (s *server) inlineCompletion(params inlineParams) conn.Work {
	editor := s.editor()
	location := workspace.Location{URI: params.TextDocument.URI, Range: workspace.Range{Start: params.Position, End: params.Position}}
	s.suggesting.stop()
	wanted, stop := context.WithCancel(context.Background())
	s.suggesting = suggesting{location.URI, stop}
	return func(ctx context.Context) (any, error) {
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		items := []inlineItem{}
		if document := editor.Document(location.URI); document != nil && !s.isAnswer(document.Key) {
			offer := s.assistant.Suggest(wanted, editor, location, func(notice string) { s.client.say(protocol.MessageTypeWarning, notice) })
			if offer.Text != "" {
				at := editor.Encoding.Offset(document.Text, params.Position)
				items = append(items, inlineItem{offer.Text, editor.Encoding.Range(document.Text, at, at+offer.Replaces)})
			}
		}
		return map[string]any{"items": items}, nil
	}
}
