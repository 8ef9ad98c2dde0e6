package acp

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/rpc/conn"
)

// pageSize is how many sessions one response lists.
const pageSize = 200

// session is a conversation that the client has open. Its ID is that of the conversation.
type session struct {
	folder
	id        sdk.SessionId
	assistant *assistant.Assistant
	peer      *conn.Conn
	buffers   *buffers
	queue     turnQueue
	servers   map[string]config.Server

	mu           sync.Mutex
	conversation string  // differs from id after a command such as /switch
	cost         float64 // in US dollars, of the turns whose price is known

	announcing sync.Mutex // guards what the client was last told
	options    options
	commands   []sdk.AvailableCommand
}

func (s *server) session(id sdk.SessionId) (*session, error) {
	found, ok := s.sessions.Load(id)
	if !ok {
		return nil, event.BadRequest("there is no open session %.40q: start one with session/new or session/load", id)
	}
	return found.(*session), nil
}

// open makes a conversation ready for prompts.
func (s *server) open(ctx context.Context, place folder, conversation string, servers map[string]config.Server) (*session, options) {
	opened := &session{
		folder: place, id: sdk.SessionId(conversation), assistant: s.assistant, peer: s.peer, servers: servers, conversation: conversation,
	}
	opened.buffers = newBuffers(opened, *s.files.Load())
	s.assistant.Index(place.editor())
	offered := opened.readOptions(ctx, nil)
	opened.options = offered
	if old, ok := s.sessions.Swap(opened.id, opened); ok {
		old.(*session).close()
	}
	return opened, offered
}

func (s *session) current() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conversation
}

func (s *session) update(update sdk.SessionUpdate) {
	s.peer.Notify("session/update", sdk.SessionNotification{SessionId: s.id, Update: update})
}

// close stops the session's turns, waits for them, and ends its MCP servers.
func (s *session) close() {
	<-s.queue.cancelAll()
	s.assistant.CloseServers(s.current())
}

func (s *server) newSession(ctx context.Context, params sdk.NewSessionRequest) (any, error) {
	place, err := s.folderAt(params.Cwd)
	if err != nil {
		return nil, err
	}
	servers, err := serversOf(params.McpServers)
	if err != nil {
		return nil, err
	}
	if !s.cannotAuthenticate.Load() { // Otherwise each prompt looks for a model, and says how to get one.
		if err := s.requireModel(ctx, place); err != nil {
			return nil, err
		}
	}
	// It has no title yet, so no list shows it until something has been asked.
	opened, offered := s.open(ctx, place, s.assistant.Project(place.root).Create(""), servers)
	return sdk.NewSessionResponse{SessionId: opened.id, Modes: offered.modes(), ConfigOptions: offered.selectors()}, nil
}

func (s *server) loadSession(ctx context.Context, params sdk.LoadSessionRequest) (any, error) {
	return s.reopen(ctx, params, (*session).update)
}

// resumeSession is loadSession for a client that still shows the turns.
func (s *server) resumeSession(ctx context.Context, params sdk.ResumeSessionRequest) (any, error) {
	return s.reopen(ctx, sdk.LoadSessionRequest{SessionId: params.SessionId, Cwd: params.Cwd, McpServers: params.McpServers}, func(*session, sdk.SessionUpdate) {})
}

// reopen opens a stored conversation, and gives its turns to show.
func (s *server) reopen(ctx context.Context, params sdk.LoadSessionRequest, show func(*session, sdk.SessionUpdate)) (any, error) {
	place, err := s.folderAt(params.Cwd)
	if err != nil {
		return nil, err
	}
	servers, err := serversOf(params.McpServers)
	if err != nil {
		return nil, err
	}
	transcript, err := s.assistant.Transcript(place.editor(), nil, string(params.SessionId))
	if err != nil {
		return nil, err
	}
	opened, offered := s.open(ctx, place, transcript.Conversation, servers)
	for _, turn := range transcript.Turns {
		show(opened, sdk.UpdateUserMessageText(turn.Text))
		replay := newRenderer(opened, func(update sdk.SessionUpdate) { show(opened, update) })
		for _, each := range turn.Events {
			replay.render(each)
		}
		replay.endOpenCalls()
		if turn.Error != nil {
			replay.render(event.Notice{Text: turn.Error.Text})
		}
	}
	opened.announceUsage()
	opened.announceCommands()
	return sdk.LoadSessionResponse{Modes: offered.modes(), ConfigOptions: offered.selectors()}, nil
}

func serversOf(given []sdk.McpServer) (map[string]config.Server, error) {
	servers := map[string]config.Server{}
	for _, each := range given {
		values := map[string]string{}
		switch {
		case each.Stdio != nil:
			for _, variable := range each.Stdio.Env {
				values[variable.Name] = variable.Value
			}
			servers[each.Stdio.Name] = config.Server{Command: append([]string{each.Stdio.Command}, each.Stdio.Args...), Env: values}
		case each.Http != nil:
			for _, header := range each.Http.Headers {
				values[header.Name] = header.Value
			}
			servers[each.Http.Name] = config.Server{URL: each.Http.Url, Headers: values}
		default:
			return nil, event.BadRequest("an MCP server must be a program, or use streamable HTTP")
		}
	}
	return servers, nil
}

func (s *server) listSessions(_ context.Context, params sdk.ListSessionsRequest) (_ any, err error) {
	places, skipped := s.knownFolders(), 0
	if params.Cwd != nil {
		place, err := s.folderAt(*params.Cwd)
		if err != nil {
			return nil, err
		}
		places = []folder{place}
	}
	if params.Cursor != nil {
		if skipped, err = strconv.Atoi(*params.Cursor); err != nil || skipped < 0 || skipped > 1<<30 {
			return nil, event.BadRequest("%.40q is not a cursor that session/list gave", *params.Cursor)
		}
	}
	all, updated := []sdk.SessionInfo{}, map[sdk.SessionId]time.Time{}
	for _, place := range places {
		found, err := s.assistant.Conversations(place.editor(), nil, "", skipped+pageSize+1)
		if err != nil {
			return nil, err
		}
		for _, each := range found {
			id := sdk.SessionId(each.ID)
			updated[id] = each.Updated
			all = append(all, sdk.SessionInfo{SessionId: id, Cwd: place.cwd, Title: &each.Title, UpdatedAt: new(each.Updated.Format(time.RFC3339))})
		}
	}
	slices.SortStableFunc(all, func(a, b sdk.SessionInfo) int { return updated[b.SessionId].Compare(updated[a.SessionId]) })
	page := sdk.ListSessionsResponse{Sessions: all[min(skipped, len(all)):]}
	if len(page.Sessions) > pageSize {
		page.Sessions, page.NextCursor = page.Sessions[:pageSize], new(strconv.Itoa(skipped+pageSize))
	}
	return page, nil
}

func (s *server) closeSession(_ context.Context, params sdk.CloseSessionRequest) (any, error) {
	opened, err := s.session(params.SessionId)
	if err != nil {
		return nil, err
	}
	s.sessions.Delete(opened.id)
	opened.close()
	jobs, conversation := s.assistant.Jobs(), opened.current()
	for _, job := range jobs.List(conversation) {
		_ = jobs.Stop(conversation, job.ID) // It may have ended already.
	}
	return sdk.CloseSessionResponse{}, nil
}

// deleteSession succeeds for a session that does not exist, as the protocol asks.
func (s *server) deleteSession(_ context.Context, params sdk.DeleteSessionRequest) (any, error) {
	if opened, ok := s.sessions.LoadAndDelete(params.SessionId); ok {
		opened.(*session).close()
	}
	for _, place := range s.knownFolders() {
		if err := s.assistant.Delete(place.editor(), nil, string(params.SessionId)); !errors.Is(err, event.ErrBadRequest) {
			return sdk.DeleteSessionResponse{}, err
		}
	}
	return sdk.DeleteSessionResponse{}, nil
}
