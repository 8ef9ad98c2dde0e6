package rpc

import (
	"cmp"
	"context"

	"aiserve/assistant/workspace"
)

// defaultLimit is how many conversations are listed unless the client says.
const defaultLimit = 200

// conversationParams serves every method about conversations.
type conversationParams struct {
	locationParam
	Conversation string `json:"conversation"`
	Title        string `json:"title"`
	Query        string `json:"query"`
	Limit        int    `json:"limit"`
	Last         int    `json:"last"`
}

func (s *Service) conversations(_ context.Context, editor workspace.Editor, p conversationParams) (any, error) {
	found, err := s.Assistant.Conversations(editor, p.Location, p.Query, cmp.Or(max(p.Limit, 0), defaultLimit))
	return map[string]any{"conversations": found}, err
}

func (s *Service) transcript(_ context.Context, editor workspace.Editor, p conversationParams) (any, error) {
	return s.Assistant.LastTurns(editor, p.Location, p.Conversation, p.Last)
}

func (s *Service) rename(_ context.Context, editor workspace.Editor, p conversationParams) (any, error) {
	return nil, s.Assistant.Rename(editor, p.Location, p.Conversation, p.Title)
}

func (s *Service) delete(_ context.Context, editor workspace.Editor, p conversationParams) (any, error) {
	return nil, s.Assistant.Delete(editor, p.Location, p.Conversation)
}

func (s *Service) models(ctx context.Context, editor workspace.Editor, p conversationParams) (any, error) {
	models, err := s.Assistant.Models(ctx, editor, p.Location, p.Conversation)
	return map[string]any{"models": models}, err
}
