package rpc

import (
	"context"

	"aiserve/assistant/command/setup"
	"aiserve/assistant/workspace"
)

func (s *Service) setup(ctx context.Context, editor workspace.Editor, p locationParam) (any, error) {
	models, err := s.Assistant.Models(ctx, editor, p.Location, "")
	return map[string]any{"models": models, "providers": setup.Providers()}, err
}

type connectParams struct {
	locationParam
	setup.Choice
	Conversation string `json:"conversation"`
}

func (s *Service) connect(ctx context.Context, editor workspace.Editor, p connectParams) (any, error) {
	return s.Assistant.Connect(ctx, editor, p.Location, p.Conversation, p.Choice)
}
