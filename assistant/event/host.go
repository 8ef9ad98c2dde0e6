package event

import (
	"context"
	"errors"
	"fmt"

	"aiserve/assistant/workspace"
)

// Host is a front end, as a turn sees it.
type Host interface {
	Emit(Event)
	// Approve shows all that was emitted, then asks the user. The zero Decision is no.
	Approve(ctx context.Context, approval Approval) Decision
	// Apply makes an open document hold text. It returns workspace.ErrMoved, and changes nothing,
	// if the document is no longer this version.
	Apply(ctx context.Context, document *workspace.Document, text string) error
}

// ErrBadRequest marks an error as the fault of what was asked, so that a front end can give it the right code.
var ErrBadRequest = errors.New("bad request")

// BadRequest formats an error that matches ErrBadRequest.
func BadRequest(format string, args ...any) error {
	return badRequestError{fmt.Errorf(format, args...)}
}

type badRequestError struct{ error }

func (e badRequestError) Unwrap() []error { return []error{ErrBadRequest, e.error} }
