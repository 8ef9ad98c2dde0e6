package acp

import (
	"context"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
	"aiserve/rpc"
	"aiserve/rpc/conn"
)

// cancelGrace is how long the client's files can still be reached after a cancel, so that an edit is not left half made.
const cancelGrace = time.Second

func (s *server) prompt(params sdk.PromptRequest) conn.Work {
	opened, err := s.session(params.SessionId)
	if err != nil {
		return func(context.Context) (any, error) { return withCode(nil, err) }
	}
	own := opened.queue.join()
	return func(ctx context.Context) (any, error) {
		response := sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}
		own.run(ctx, func(ctx context.Context) { response.StopReason, err = opened.runTurn(ctx, params.Prompt) })
		return withCode(response, err)
	}
}

func (s *server) cancel(params sdk.CancelNotification) {
	if opened, err := s.session(params.SessionId); err == nil {
		opened.queue.cancelAll()
	}
}

func (s *session) runTurn(ctx context.Context, blocks []sdk.ContentBlock) (sdk.StopReason, error) {
	filesCtx, stopFiles := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFiles()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelGrace, stopFiles) })()
	s.buffers.beginTurn()
	now := func() workspace.Editor { return s.buffers.editor(filesCtx) }

	message, err := s.messageOf(blocks, now())
	if err != nil {
		return "", err
	}
	shown := newRenderer(s, s.update)
	outbox := event.NewOutbox(rpc.MergeInterval, func(e event.Event) {
		shown.render(e)
		if _, notice := e.(event.Notice); notice { // An approval that switches the mode is followed by one.
			s.announceOptions(ctx)
		}
	})
	turn := assistant.Turn{Message: message, Conversation: s.current(), Editor: now(), Now: now, Servers: s.servers}
	outcome, err := s.assistant.Run(ctx, turn, rpc.Host{Outbox: outbox, Effects: effects{shown, filesCtx}})
	outbox.Close()
	shown.endOpenCalls()
	for _, key := range s.buffers.endTurn() {
		name, _ := workspace.Relative(s.root, key)
		shown.render(event.Notice{Text: name + " was changed on disk, and not through the editor. If it is open, reload it before you type in it."})
	}
	s.follow(outcome.Conversation)
	s.announceUsage()
	if ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	s.announceOptions(ctx)
	s.announceCommands()
	if outcome.Finish == model.Length {
		return sdk.StopReasonMaxTokens, err
	}
	return sdk.StopReasonEndTurn, err // A notice has said so if the answer was interrupted.
}

// follow goes on with the conversation that a command such as /switch has chosen.
func (s *session) follow(conversation string) {
	if old := s.current(); conversation != "" && conversation != old {
		s.assistant.CloseServers(old)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.conversation, s.cost = conversation, 0
	}
}

func (s *session) addCost(dollars float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cost += dollars
}

// announceUsage gives the conversation's title, how full its window is, and what it has cost.
func (s *session) announceUsage() {
	overview := s.assistant.Overview(s.editor(), s.current())
	if overview.Title != "" {
		s.update(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(overview.Title)}})
	}
	if overview.Window == 0 {
		return
	}
	usage := &sdk.SessionUsageUpdate{Used: int64(overview.Tokens), Size: int64(overview.Window)}
	s.mu.Lock()
	if s.cost > 0 {
		usage.Cost = &sdk.Cost{Amount: s.cost, Currency: "USD"}
	}
	s.mu.Unlock()
	s.update(sdk.SessionUpdate{UsageUpdate: usage})
}
