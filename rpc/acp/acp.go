// Package acp speaks version 1 of the Agent Client Protocol, which gives aiserve a panel in Zed,
// the JetBrains IDEs and others.
//
// It uses the SDK's types over aiserve's own connection. The SDK's connection leaves a malformed
// message unanswered, and ends at a message of 10 MB, which two images can reach.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/provider"
	"aiserve/rpc/conn"
)

// The error codes that the protocol adds to those of JSON-RPC, and its code for any other failure.
const (
	codeAuthRequired = -32000
	codeInternal     = -32603
)

// setUpMethod is the one way to authenticate: the user sets a model up, and aiserve looks for it again.
const setUpMethod = "model"

// server serves one client.
type server struct {
	assistant *assistant.Assistant
	peer      *conn.Conn
	version   string
	start     folder // the workspace around the process, for requests that name none

	cannotAuthenticate atomic.Bool // the client is stuck for good if session/new asks it to

	files    atomic.Pointer[sdk.FileSystemCapabilities] // nil before initialize
	sessions sync.Map                                   // sdk.SessionId to *session
	folders  sync.Map                                   // the root of each folder that the client has named, to the folder
}

// Serve answers a client until in or ctx ends. root is the workspace for requests that name none.
func Serve(ctx context.Context, in io.Reader, out io.Writer, a *assistant.Assistant, root, version string) {
	s := &server{assistant: a, version: version, start: folder{root: root, cwd: root}}
	s.peer = conn.ForScript(ctx, conn.Script{
		In: in, Out: responseWatcher{out, s}, Codec: standardJSON{},
		Amend: func(message []byte) []byte { return message },
		Ended: func() { s.peer.Stop() },
	})
	methods := map[string]conn.Method{
		"initialize":                conn.Immediate(s.initialize),
		"authenticate":              request(s.authenticate),
		"session/new":               request(s.newSession),
		"session/load":              request(s.loadSession),
		"session/resume":            request(s.resumeSession),
		"session/list":              request(s.listSessions),
		"session/close":             request(s.closeSession),
		"session/delete":            request(s.deleteSession),
		"session/set_mode":          request(s.setMode),
		"session/set_config_option": request(s.setOption),
		"session/prompt":            conn.Concurrent(s.prompt),
		"session/cancel":            conn.Notification(s.cancel),
		"$/cancel_request":          conn.Notification(s.cancelRequest),
	}
	s.peer.Serve(func(name string) (conn.Method, error) {
		if name != "initialize" && s.files.Load() == nil {
			return nil, conn.InvalidParams("initialize must come first")
		}
		return methods[name], nil
	})
}

// request runs a handler beside later messages.
func request[P any](handle func(context.Context, P) (any, error)) conn.Method {
	return conn.Concurrent(func(params P) conn.Work {
		return func(ctx context.Context) (any, error) { return withCode(handle(ctx, params)) }
	})
}

// withCode gives an error the code by which a client knows what to do.
func withCode(result any, err error) (any, error) {
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, provider.ErrNoModel):
		return nil, conn.Error(codeAuthRequired, err.Error())
	case errors.Is(err, event.ErrBadRequest):
		return nil, conn.InvalidParams("%v", err)
	}
	return nil, conn.Error(codeInternal, err.Error())
}

// initialize answers every version with version 1. A client that cannot speak it then leaves.
func (s *server) initialize(params sdk.InitializeRequest) (any, error) {
	s.cannotAuthenticate.Store(params.ClientInfo != nil && params.ClientInfo.Name == "agent-shell") // No capability says so.
	s.files.Store(&params.ClientCapabilities.Fs)
	return sdk.InitializeResponse{
		ProtocolVersion: 1,
		AgentInfo:       &sdk.Implementation{Name: "aiserve", Version: s.version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Delete: &sdk.SessionDeleteCapabilities{},
				Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
		AuthMethods: []sdk.AuthMethod{{Agent: &sdk.AuthMethodAgent{
			Id: setUpMethod, Name: "Look for a model again", Description: new(provider.ErrNoModel.Error()),
		}}},
	}, nil
}

func (s *server) authenticate(ctx context.Context, params sdk.AuthenticateRequest) (any, error) {
	if params.MethodId != setUpMethod {
		return nil, event.BadRequest("there is no method %.40q: the only one is %q", params.MethodId, setUpMethod)
	}
	var err error
	for _, each := range s.knownFolders() {
		if err = s.requireModel(ctx, each); err == nil {
			break
		}
	}
	return sdk.AuthenticateResponse{}, err
}

type cancelRequestParams struct {
	RequestID any `json:"requestId"`
}

func (s *server) cancelRequest(params cancelRequestParams) { s.peer.Cancel(params.RequestID) }

// responseWatcher announces a new session's commands once the response that names the session has
// been written. A client drops an update for a session that it does not know yet.
type responseWatcher struct {
	io.Writer
	server *server
}

func (w responseWatcher) Write(line []byte) (int, error) {
	n, err := w.Writer.Write(line)
	if id := gjson.GetBytes(line, "result.sessionId").Str; id != "" {
		if created, err := w.server.session(sdk.SessionId(id)); err == nil {
			w.server.peer.Go(func(context.Context) { created.announceCommands() })
		}
	}
	return n, err
}

// standardJSON is the encoding that the SDK's types are written for.
type standardJSON struct{}

func (standardJSON) Marshal(value any) ([]byte, error)      { return json.Marshal(value) }
func (standardJSON) Unmarshal(data []byte, value any) error { return json.Unmarshal(data, value) }
