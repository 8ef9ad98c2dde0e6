// Package rpc holds the aiserve/* methods, for any front end that speaks JSON-RPC.
package rpc

import (
	"context"
	"errors"
	"sync"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/gather"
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
		"aiserve/chat":                   conn.Concurrent(s.chat),
		"aiserve/approve":                conn.Immediate(s.approve),
		"aiserve/status":                 conn.Concurrent(s.status),
		"aiserve/complete":               conn.Concurrent(s.complete),
		"window/workDoneProgress/cancel": conn.Notification(s.cancelProgress),
	}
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

func (s *Service) chat(params chatParams) conn.Work {
	turn := assistant.Turn{
		Text: params.Text, Conversation: params.Conversation, Location: params.Location, Diagnostics: params.Diagnostics,
		From: params.From, Model: params.Model, Images: params.Images, Editor: s.Editor(), Now: s.Editor,
	}
	return func(ctx context.Context) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer s.BeginProgress(params.WorkDoneToken, cancel)()
		outbox := assistant.NewOutbox(mergeInterval, func(event assistant.Event) { s.progress(params.PartialResultToken, event) })
		defer outbox.Close()

		host := Host{outbox, s.Effects}
		if params.Approvals {
			host.Effects = drawnApprovals{s.Effects, s.Approvals, outbox}
		}
		outcome, err := s.Assistant.Run(ctx, turn, host)
		if errors.Is(err, assistant.ErrBadTurn) {
			return nil, conn.InvalidParams("%v", err)
		}
		return outcome, err
	}
}

func (s *Service) status(struct{}) conn.Work {
	editor := s.Editor()
	return func(context.Context) (any, error) { return s.Assistant.Status(editor), nil }
}

type completeParams struct {
	Text string `json:"text"`
}

type completeResult struct {
	Items []gather.Completion `json:"items"`
}

func (s *Service) complete(params completeParams) conn.Work {
	editor := s.Editor()
	return func(ctx context.Context) (any, error) {
		items, err := s.Assistant.Complete(ctx, editor, params.Text)
		return completeResult{items}, err
	}
}
