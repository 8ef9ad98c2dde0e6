package rpc

import (
	"context"

	"aiserve/assistant/workspace"
)

type stateParams struct {
	locationParam
	Conversation string `json:"conversation"`
	Model        string `json:"model"`
	Mode         string `json:"mode"`
}

func (s *Service) state(ctx context.Context, editor workspace.Editor, p stateParams) (any, error) {
	return s.Assistant.State(ctx, editor, p.Location, p.Conversation), nil
}

func (s *Service) switchState(ctx context.Context, editor workspace.Editor, p stateParams) (any, error) {
	return s.Assistant.Switch(ctx, editor, p.Location, p.Conversation, p.Model, p.Mode)
}
