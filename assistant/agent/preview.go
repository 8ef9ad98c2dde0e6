package agent

import (
	"context"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session"
)

// Preview is what a request would send before its question.
type Preview struct {
	Slices []slice.Slice `json:"slices"`
	Tokens int           `json:"tokens"`
	Text   string        `json:"text"`
}

// PreviewOf gathers a request's context. It calls no model, and stores nothing.
func PreviewOf(ctx context.Context, s *session.Session, request Request, endpoint provider.Endpoint) (Preview, error) {
	if err := s.SettingsError(); err != nil {
		return Preview{}, err
	}
	composed, err := composer{session: s, request: request, log: s.Log()}.compose(ctx, endpoint, nil)
	if err != nil {
		return Preview{}, err
	}
	return Preview{Slices: composed.slices, Tokens: slice.Total(composed.slices), Text: composed.question.Context}, nil
}
