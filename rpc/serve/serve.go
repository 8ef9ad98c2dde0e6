// Package serve offers the aiserve/* methods to scripts, without LSP: on a pair of streams, or over HTTP.
package serve

import (
	"context"
	"encoding/json"
	"io"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
	"aiserve/rpc"
	"aiserve/rpc/conn"
)

const chatMethod = "aiserve/chat"

// Server serves one workspace, as it is on disk.
type Server struct {
	Assistant *assistant.Assistant
	Root      string

	approvals rpc.Approvals
}

// Lines reads a message from each line of in, and returns when in has ended and all are answered.
func (s *Server) Lines(ctx context.Context, in io.Reader, out io.Writer) {
	// Once the input has ended, nobody can approve anything.
	var ended atomic.Bool
	dismiss := func() {
		for _, waiting := range s.approvals.All() {
			s.approvals.Decide(waiting.ID, rpc.Answer{Unasked: true})
		}
	}
	peer := conn.ForScript(ctx, conn.Script{In: in, Out: out, Amend: withEvents, Ended: func() {
		ended.Store(true)
		dismiss()
	}})
	s.serve(peer, func(method string, params any) {
		if peer.Notify(method, params); ended.Load() {
			dismiss()
		}
	})
}

func (s *Server) serve(peer *conn.Conn, notify func(method string, params any)) {
	service := &rpc.Service{Assistant: s.Assistant, Notify: notify, Editor: s.editor, Effects: event.Unattended{}, Approvals: &s.approvals}
	methods := service.Methods()
	peer.Serve(func(name string) (conn.Method, error) { return methods[name], nil })
}

func (s *Server) editor() workspace.Editor {
	return workspace.Editor{Roots: []string{s.Root}, Encoding: workspace.UTF16}
}

// withEvents has a turn's events sent under the id of its request, unless it names another token.
func withEvents(message []byte) []byte {
	const token = "params.partialResultToken"
	fields := gjson.GetManyBytes(message, "method", "id", "params", token)
	if fields[0].Str == chatMethod && fields[1].Exists() && fields[2].IsObject() && !fields[3].Exists() && json.Valid(message) {
		if amended, err := sjson.SetRawBytes(message, token, []byte(fields[1].Raw)); err == nil {
			return amended
		}
	}
	return message
}
