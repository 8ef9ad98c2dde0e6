package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/rpc/conn"
)

const maxBodyBytes = 16 << 20

// HTTP answers one JSON-RPC message in each POST.
type HTTP struct {
	*Server
	Token    string
	MaxTurns int           // at once
	Patience time.Duration // with a client that has stopped sending or reading

	turns chan struct{}
}

// Serve returns when ctx has ended, and the turns that were running have said so.
func (h *HTTP) Serve(ctx context.Context, listener net.Listener) error {
	h.turns = make(chan struct{}, h.MaxTurns)
	server := &http.Server{
		Handler: http.HandlerFunc(h.handle), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: h.Patience, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // Close ends those that outlast it
	return server.Close()
}

// refusal is the answer to a request that gets to no method.
type refusal struct {
	status int
	reason string
}

func (h *HTTP) handle(w http.ResponseWriter, r *http.Request) {
	refused := h.admit(r)
	if refused == nil {
		refused = h.answer(w, r)
	}
	if refused == nil {
		return
	}
	switch refused.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Connection", "close") // so that the refusal waits for no body
	w.Header().Set("Content-Type", plainJSON)
	w.WriteHeader(refused.status)
	reason, _ := json.Marshal(refused.reason)
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":%s}}`+"\n", reason)
}

func (h *HTTP) answer(w http.ResponseWriter, r *http.Request) *refusal {
	message, refused := messageIn(w, r)
	if refused != nil {
		return refused
	}
	out := newResponse(w, r.Header.Get("Accept"), h.Patience)
	script := conn.Script{In: bytes.NewReader(message), Out: out, Amend: withEvents, Ended: func() {}}
	if gjson.GetBytes(message, "method").Str == chatMethod {
		if out.format == plainJSON && gjson.GetBytes(message, "params.approvals").Bool() {
			return &refusal{http.StatusNotAcceptable, "approvals are events, so they need Accept: " + jsonLines + " or " + eventStream}
		}
		select {
		case h.turns <- struct{}{}:
			defer func() { <-h.turns }()
		default:
			return &refusal{http.StatusTooManyRequests, fmt.Sprintf("%d turns are running, which is the limit (--max-turns)", h.MaxTurns)}
		}
	}
	defer out.close()
	peer := conn.ForScript(r.Context(), script)
	h.serve(peer, func(method string, params any) {
		if out.format != plainJSON {
			peer.Notify(method, params)
		}
	})
	return nil
}

// messageIn returns the body on one line.
func messageIn(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	tooLarge := &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may hold %d MB at most", maxBodyBytes>>20)}
	if r.ContentLength > maxBodyBytes {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	var line bytes.Buffer
	if err == nil {
		err = json.Compact(&line, bytes.TrimPrefix(body, []byte("\uFEFF")))
	}
	switch {
	case err != nil:
		return nil, &refusal{http.StatusBadRequest, "the body is not one JSON value: " + err.Error()}
	case gjson.GetBytes(line.Bytes(), "id").Type == gjson.Null || !gjson.GetBytes(line.Bytes(), "method").Exists():
		return nil, &refusal{http.StatusBadRequest, `the body must be one request, such as {"jsonrpc":"2.0","id":1,"method":"aiserve/status"}`}
	}
	return line.Bytes(), nil
}
