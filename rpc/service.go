// Package rpc holds the aiserve/* methods, for any front end that speaks JSON-RPC.
package rpc

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/workspace"
	"aiserve/rpc/conn"
)

// mergeInterval is the least time between two text events after the first.
const mergeInterval = 30 * time.Millisecond

// Service serves one connection.
type Service struct {
	Assistant *assistant.Assistant
	Notify    func(method string, params any)
	Editor    func() workspace.Editor // the state at this point in the wire order
	Effects   Effects
	Approvals *Approvals // that were sent as events

	cancels sync.Map // progress token to context.CancelFunc
}

// Methods returns the table to mount.
func (s *Service) Methods() map[string]conn.Method {
	return map[string]conn.Method{
		"aiserve/chat":                   request(s, s.chat),
		"aiserve/approve":                conn.Immediate(s.approve),
		"aiserve/status":                 request(s, s.status),
		"aiserve/complete":               request(s, s.complete),
		"aiserve/conversations":          request(s, s.conversations),
		"aiserve/transcript":             request(s, s.transcript),
		"aiserve/rename":                 request(s, s.rename),
		"aiserve/delete":                 request(s, s.delete),
		"aiserve/models":                 request(s, s.models),
		"window/workDoneProgress/cancel": conn.Notification(s.cancelProgress),
	}
}

// request runs a handler beside later messages, on the editor as it was at its own.
func request[P any](s *Service, handle func(context.Context, workspace.Editor, P) (any, error)) conn.Method {
	return conn.Concurrent(func(params P) conn.Work {
		editor := s.Editor()
		return func(ctx context.Context) (any, error) {
			result, err := handle(ctx, editor, params)
			if errors.Is(err, assistant.ErrBadTurn) {
				return nil, conn.InvalidParams("%v", err)
			}
			return result, err
		}
	})
}

type chatParams struct {
	Text               string              `json:"text"`
	Conversation       string              `json:"conversation"`
	From               string              `json:"from"`
	Model              string              `json:"model"`
	Images             []assistant.Image   `json:"images"`
	Approvals          bool                `json:"approvals"`
	Location           *workspace.Location `json:"location"`
	Diagnostics        []gather.Diagnostic `json:"diagnostics"`
	PartialResultToken any                 `json:"partialResultToken"`
	WorkDoneToken      any                 `json:"workDoneToken"`
}

func (s *Service) chat(ctx context.Context, editor workspace.Editor, params chatParams) (any, error) {
	if at := params.Location; at != nil && at.URI != "" && !strings.Contains(at.URI, ":") && at.URI[0] != '/' { // it would be sought in /
		return nil, conn.InvalidParams("%.80q is no URI: write file:// and the file's whole path", at.URI)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.BeginProgress(params.WorkDoneToken, cancel)()
	outbox := assistant.NewOutbox(mergeInterval, func(event assistant.Event) { s.progress(params.PartialResultToken, event) })
	defer outbox.Close()

	host := Host{outbox, s.Effects}
	if params.Approvals {
		host.Effects = drawnApprovals{s.Effects, s.Approvals, outbox}
	}
	return s.Assistant.Run(ctx, assistant.Turn{
		Text: params.Text, Conversation: params.Conversation, Location: params.Location, Diagnostics: params.Diagnostics,
		From: params.From, Model: params.Model, Images: params.Images, Editor: editor, Now: s.Editor,
	}, host)
}

func (s *Service) status(_ context.Context, editor workspace.Editor, _ struct{}) (any, error) {
	return s.Assistant.Status(editor), nil
}

type completeParams struct {
	Text         string              `json:"text"`
	Conversation string              `json:"conversation"`
	Location     *workspace.Location `json:"location"`
}

func (s *Service) complete(ctx context.Context, editor workspace.Editor, params completeParams) (any, error) {
	items, err := s.Assistant.Complete(ctx, editor, params.Location, params.Conversation, params.Text)
	return map[string]any{"items": items}, err
}
