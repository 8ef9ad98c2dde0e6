// Package rpc holds the aiserve/* methods, for any front end that speaks JSON-RPC.
package rpc

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/workspace"
	"aiserve/rpc/conn"
)

// MergeInterval is the least time between two text events after the first, unless a client asks for another.
const MergeInterval = 30 * time.Millisecond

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
		"aiserve/steer":                  conn.Immediate(s.steer),
		"aiserve/jobs":                   request(s, s.jobs),
		"aiserve/jobOutput":              request(s, s.jobOutput),
		"aiserve/stopJob":                request(s, s.stopJob),
		"aiserve/status":                 request(s, s.status),
		"aiserve/state":                  request(s, s.state),
		"aiserve/switch":                 request(s, s.switchState),
		"aiserve/setup":                  request(s, s.setup),
		"aiserve/connect":                request(s, s.connect),
		"aiserve/markup":                 request(s, s.markup),
		"aiserve/complete":               request(s, s.complete),
		"aiserve/conversations":          request(s, s.conversations),
		"aiserve/transcript":             request(s, s.transcript),
		"aiserve/rename":                 request(s, s.rename),
		"aiserve/delete":                 request(s, s.delete),
		"aiserve/models":                 request(s, s.models),
		"window/workDoneProgress/cancel": conn.Notification(s.cancelProgress),
	}
}

// locationParam is the optional parameter that picks a place in the code, and so a workspace folder.
type locationParam struct {
	Location *workspace.Location `json:"location"`
}

type located interface{ checkLocation() error }

// checkLocation refuses a relative path, which would be looked for in "/".
func (p locationParam) checkLocation() error {
	if at := p.Location; at != nil && at.URI != "" && !strings.Contains(at.URI, ":") && at.URI[0] != '/' {
		return conn.InvalidParams("%.80q is no URI: write file:// and the file's whole path", at.URI)
	}
	return nil
}

// request runs a handler beside later messages, on the editor as it was at its own.
func request[P located](s *Service, handle func(context.Context, workspace.Editor, P) (any, error)) conn.Method {
	return conn.Concurrent(func(params P) conn.Work {
		editor := s.Editor()
		return func(ctx context.Context) (any, error) {
			if err := params.checkLocation(); err != nil {
				return nil, err
			}
			result, err := handle(ctx, editor, params)
			return result, wireError(err)
		}
	})
}

// wireError gives an error its code, and its description for a panel if it has one.
func wireError(err error) error {
	explained, hasFailure := errors.AsType[*event.FailureError](err)
	if errors.Is(err, event.ErrBadRequest) {
		err = conn.InvalidParams("%v", err)
	}
	if hasFailure {
		return conn.WithData(err, explained.Failure)
	}
	return err
}

type chatParams struct {
	locationParam
	Text               string              `json:"text"`
	LocationText       *string             `json:"locationText"`
	Conversation       string              `json:"conversation"`
	From               string              `json:"from"`
	Model              string              `json:"model"`
	Images             []session.Image     `json:"images"`
	Approvals          bool                `json:"approvals"`
	Diagnostics        []gather.Diagnostic `json:"diagnostics"`
	MergeMillis        uint16              `json:"mergeMillis"`
	PartialResultToken any                 `json:"partialResultToken"`
	WorkDoneToken      any                 `json:"workDoneToken"`
}

func (s *Service) chat(ctx context.Context, editor workspace.Editor, params chatParams) (_ any, err error) {
	if params.Location != nil && params.LocationText != nil {
		if params.Location, err = followEdits(editor, *params.Location, *params.LocationText); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.BeginProgress(params.WorkDoneToken, cancel)()
	interval := cmp.Or(time.Duration(params.MergeMillis)*time.Millisecond, MergeInterval)
	outbox := event.NewOutbox(interval, func(e event.Event) { s.progress(params.PartialResultToken, event.JSON(e)) })
	defer outbox.Close()

	host := Host{outbox, s.Effects}
	if params.Approvals {
		host.Effects = drawnApprovals{s.Effects, s.Approvals, outbox}
	}
	message := command.Message{
		Text: params.Text, Location: params.Location, Diagnostics: params.Diagnostics, From: params.From, Model: params.Model, Images: params.Images,
	}
	return s.Assistant.Run(ctx, assistant.Turn{Message: message, Conversation: params.Conversation, Editor: editor, Now: s.Editor}, host)
}

type steerParams struct {
	Conversation string `json:"conversation"`
	Text         string `json:"text"`
}

func (s *Service) steer(params steerParams) (any, error) {
	return map[string]bool{"taken": s.Assistant.Steer(params.Conversation, params.Text)}, nil
}

func (s *Service) status(_ context.Context, editor workspace.Editor, _ locationParam) (any, error) {
	return s.Assistant.Status(editor), nil
}

type completeParams struct {
	locationParam
	Text         string `json:"text"`
	Conversation string `json:"conversation"`
}

func (s *Service) complete(ctx context.Context, editor workspace.Editor, params completeParams) (any, error) {
	items, err := s.Assistant.Complete(ctx, editor, params.Location, params.Conversation, params.Text)
	return map[string]any{"word": command.LastWord(params.Text), "items": items}, err
}
