package session

import (
	"context"
	"errors"

	"aiserve/assistant/event"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// Temporary returns an empty session in the same workspace, for a sub-agent. It stores nothing,
// can ask nothing, and shows the user only its tool calls and notices.
func (s *Session) Temporary() *Session {
	child := &Session{Scope: s.Scope, ID: s.ID, temporary: true, complete: true, lastAnswer: &history.Answer{}}
	child.UI = &UI{host: stepsOnly{s.UI}, secrets: s.UI.secrets, conversation: s.ID, noticed: s.UI.noticed}
	if name := s.ModelName(); name != "" {
		child.Append(&history.Model{Header: child.Header(name)})
	}
	return child
}

// stepsOnly is the host of a sub-agent.
type stepsOnly struct{ parent *UI }

func (h stepsOnly) Emit(e event.Event) {
	switch e.(type) {
	case event.ToolStart, event.ToolUpdate, event.Notice:
		h.parent.Emit(e)
	}
}

func (stepsOnly) Approve(context.Context, event.Approval) event.Decision { return event.Decision{} }

func (stepsOnly) Apply(context.Context, *workspace.Document, string) error {
	return errors.ErrUnsupported
}
