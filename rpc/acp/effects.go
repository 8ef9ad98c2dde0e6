package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// effects asks the user and changes their buffers, for one turn. Its methods run only when the outbox has been flushed.
type effects struct {
	shown    *renderer
	filesCtx context.Context
}

// permissionKinds has the choices that are offered. The protocol has no way to choose among files or hunks.
var permissionKinds = map[event.Choice]sdk.PermissionOptionKind{
	event.Yes:        sdk.PermissionOptionKindAllowOnce,
	event.Always:     sdk.PermissionOptionKindAllowAlways,
	event.YesAndAuto: sdk.PermissionOptionKindAllowAlways,
	event.No:         sdk.PermissionOptionKindRejectOnce,
}

// Approve asks with a permission request. Any answer but one of its options is no.
func (e effects) Approve(ctx context.Context, approval event.Approval) event.Decision {
	s := e.shown.session
	heading, _, _ := strings.Cut(approval.Question, "\n")
	subject := e.shown.subjectOfQuestion(heading)

	// A client may cut a title or read it as Markdown, so the question is also given whole, as code.
	asking := subject
	asking.status = sdk.ToolCallStatusPending
	asking.content = append([]sdk.ToolCallContent{textContent(textutil.Fenced("text", approval.Question))}, subject.content...)
	request := sdk.RequestPermissionRequest{SessionId: s.id, ToolCall: asking.asUpdate()}
	for _, option := range approval.Options {
		if kind, offered := permissionKinds[option.Choice]; offered {
			request.Options = append(request.Options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(option.Label), Name: option.Label, Kind: kind})
		}
	}
	var response sdk.RequestPermissionResponse
	var decision event.Decision
	err := s.peer.Ask(ctx, "session/request_permission", request, &response)
	if selected := response.Outcome.Selected; err != nil {
		decision.Unasked = ctx.Err() == nil
	} else if selected != nil && slices.ContainsFunc(request.Options, func(option sdk.PermissionOption) bool { return option.OptionId == selected.OptionId }) {
		decision.Choice = approval.ChoiceFor(string(selected.OptionId))
	}
	if subject.kind == sdk.ToolKindMove || subject.kind == sdk.ToolKindDelete {
		s.buffers.askAgain() // No write follows that would notice what has been typed meanwhile.
	}
	e.shown.answered(subject.id, decision.Choice != event.No)
	return decision
}

// Apply writes a buffer through the client.
func (e effects) Apply(_ context.Context, document *workspace.Document, text string) error {
	return e.shown.session.buffers.write(e.filesCtx, document, text)
}
