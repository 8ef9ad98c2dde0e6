// Package lsp is the language server: document sync, code actions, and the answer document
// for editors that have no plugin. It is the only owner of the LSP types.
package lsp

import (
	"context"
	"io"
	"maps"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"aiserve/assistant"
	"aiserve/assistant/workspace"
	"aiserve/rpc"
	"aiserve/rpc/conn"
)

type server struct {
	assistant *assistant.Assistant
	conn      *conn.Conn
	service   *rpc.Service
	version   string
	methods   map[string]conn.Method

	// Written only on the reader.
	phase      atomic.Int32
	state      atomic.Pointer[workspace.Editor]
	client     client
	suggesting suggesting

	answers   answers
	approvals rpc.Approvals // of turns that no panel draws
}

const (
	starting = iota
	serving
	shutDown
	exitedEarly
)

// Serve speaks LSP until the editor leaves. It reports whether that was orderly: an exit
// with no shutdown before it is not.
func Serve(ctx context.Context, in io.Reader, out io.Writer, a *assistant.Assistant, version string) (orderly bool) {
	s := &server{assistant: a, conn: conn.New(ctx, in, out, codec{}), version: version, suggesting: suggesting{stop: func() {}}}
	s.state.Store(&workspace.Editor{Encoding: workspace.UTF16})
	s.service = &rpc.Service{Assistant: a, Notify: s.conn.Notify, Editor: s.editor, Effects: s, Approvals: new(rpc.Approvals)}
	s.methods = map[string]conn.Method{
		"initialize":                          conn.Immediate(s.initialize),
		"initialized":                         conn.Notification(s.initialized),
		"shutdown":                            conn.Notification(s.shutdown),
		"exit":                                conn.Notification(s.exit),
		"textDocument/didOpen":                conn.Notification(s.didOpen),
		"textDocument/didChange":              conn.Notification(s.didChange),
		"textDocument/didClose":               conn.Notification(s.didClose),
		"textDocument/didSave":                conn.Notification(s.didSave),
		"textDocument/codeAction":             conn.Immediate(s.codeActions),
		"textDocument/inlineCompletion":       conn.Concurrent(s.inlineCompletion),
		"aiserve/diagnostics":                 conn.Notification(s.didChangeDiagnostics),
		"aiserve/merged":                      conn.Immediate(s.merged),
		"workspace/executeCommand":            conn.Immediate(s.executeCommand),
		"workspace/didChangeConfiguration":    conn.Notification(s.didChangeConfiguration),
		"workspace/didChangeWorkspaceFolders": conn.Notification(s.didChangeFolders),
	}
	maps.Copy(s.methods, s.service.Methods())
	defer s.service.AnnounceJobs()()
	s.conn.Serve(s.route)
	for _, document := range s.answers.all() {
		document.closed()
	}
	return s.phase.Load() != exitedEarly
}

func (s *server) route(method string) (conn.Method, error) {
	switch phase := s.phase.Load(); {
	case method == "exit":
	case phase == starting && method != "initialize":
		return nil, conn.ErrNotInitialized
	case phase == serving && method == "initialize", phase > serving:
		return nil, conn.ErrOutOfTurn
	}
	return s.methods[method], nil
}

func (s *server) editor() workspace.Editor { return *s.state.Load() }

func (s *server) setEditor(editor workspace.Editor) { s.state.Store(&editor) }

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
