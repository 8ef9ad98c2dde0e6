package rpc

import (
	"context"

	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
)

// Effects is how a connection asks its user, and changes their buffers.
type Effects interface {
	Approve(ctx context.Context, approval event.Approval) event.Decision
	Apply(ctx context.Context, document *workspace.Document, text string) error
}

// Host joins one turn's outbox to the connection's effects.
type Host struct {
	*event.Outbox
	Effects Effects
}

// Approve asks once the user can see what the question is about.
func (h Host) Approve(ctx context.Context, approval event.Approval) event.Decision {
	h.Flush()
	return h.Effects.Approve(ctx, approval)
}

// Apply edits a buffer once the user can see why.
func (h Host) Apply(ctx context.Context, document *workspace.Document, text string) error {
	h.Flush()
	return h.Effects.Apply(ctx, document, text)
}
