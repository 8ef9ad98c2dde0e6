package event

import (
	"context"
	"errors"

	"aiserve/assistant/workspace"
)

// Unattended is a host with nobody to show events to or to ask, and with no buffers.
type Unattended struct{}

// Emit drops the event.
func (Unattended) Emit(Event) {}

// Approve refuses.
func (Unattended) Approve(context.Context, Approval) Decision { return Decision{Unasked: true} }

// Apply fails.
func (Unattended) Apply(context.Context, *workspace.Document, string) error {
	return errors.ErrUnsupported
}
