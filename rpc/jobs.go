package rpc

import (
	"context"

	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
)

type jobParams struct {
	locationParam
	Conversation string `json:"conversation"`
	Job          int    `json:"job"`
}

// AnnounceJobs notifies the client of each change to a background job, until stop is called.
func (s *Service) AnnounceJobs() (stop func()) {
	return s.Assistant.Jobs().Listen(func(jobs event.Jobs) { s.Notify("aiserve/jobsChanged", jobs) })
}

func (s *Service) jobs(_ context.Context, _ workspace.Editor, p jobParams) (any, error) {
	return map[string]any{"jobs": s.Assistant.Jobs().List(p.Conversation)}, nil
}

func (s *Service) jobOutput(_ context.Context, _ workspace.Editor, p jobParams) (any, error) {
	text, err := s.Assistant.Jobs().Output(p.Conversation, p.Job)
	return map[string]string{"text": text}, err
}

func (s *Service) stopJob(ctx context.Context, editor workspace.Editor, p jobParams) (any, error) {
	if err := s.Assistant.Jobs().Stop(p.Conversation, p.Job); err != nil {
		return nil, err
	}
	return s.jobs(ctx, editor, p)
}
