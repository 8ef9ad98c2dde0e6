package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
)

const (
	// maxPolls is high because a call's own time limit ends its polling. maxFailedPolls ends it sooner if the server has gone.
	maxPolls, maxFailedPolls = 1000, 3

	eventStream = "text/event-stream"
)

// newHTTPTransport returns the transport for a server's address. Its streams end with ctx.
func newHTTPTransport(ctx context.Context, server launch, signIn auth.OAuthHandler, observe func(method string)) sdk.Transport {
	if hasAuthorization(server.settings) {
		signIn = nil
	}
	client := &http.Client{CheckRedirect: model.Client.CheckRedirect, Transport: roundTripper{ctx, server.settings, observe}}
	return &sdk.StreamableClientTransport{Endpoint: server.settings.URL, HTTPClient: client, MaxRetries: maxPolls, OAuthHandler: signIn}
}

func hasAuthorization(server config.Server) bool {
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

// delivery follows one request of the protocol through its HTTP requests.
type delivery struct {
	delivered   atomic.Bool // the server may have acted on it
	failedPolls atomic.Int32
	abort       context.CancelCauseFunc
}

type deliveryKey struct{}

func trackDelivery(ctx context.Context) (context.Context, *delivery) {
	ctx, abort := context.WithCancelCause(ctx)
	tracked := &delivery{abort: abort}
	return context.WithValue(ctx, deliveryKey{}, tracked), tracked
}

// roundTripper adds the user's headers, and evens out the ways in which servers depart from the protocol.
type roundTripper struct {
	ctx     context.Context
	server  config.Server
	observe func(method string)
}

func (t roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range t.server.Headers {
		request.Header.Set(name, t.server.Value(value))
	}
	tracked, _ := request.Context().Value(deliveryKey{}).(*delivery)
	switch {
	case tracked == nil && request.Method == http.MethodGet:
		return t.listen(request), nil
	case tracked == nil:
		return t.exchange(request)
	case request.Method == http.MethodGet:
		return t.poll(request, tracked)
	}
	response, err := t.exchange(request)
	if err != nil || !refusesSession(request, response) {
		tracked.delivered.Store(true)
	}
	return response, err
}

// refusesSession reports whether the server no longer knows the session. The protocol says 404, and many servers say 400.
func refusesSession(request *http.Request, response *http.Response) bool {
	if request.Header.Get("Mcp-Session-Id") == "" {
		return false
	}
	if response.StatusCode != http.StatusBadRequest {
		return response.StatusCode == http.StatusNotFound
	}
	body, _ := readBody(response) // What cannot be read names no session.
	return bytes.Contains(bytes.ToLower(body), []byte("session"))
}

// exchange sends a request, and repairs the messages in the response.
func (t roundTripper) exchange(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if isEventStream(response) {
		response.Body = filterLines(response.Body, t.repairEvent)
		return response, nil
	}
	body, err := readBody(response)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(repairMessage(body, t.observe)))
	return response, nil
}

func (t roundTripper) repairEvent(line []byte) []byte {
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok && isMessage(data) {
		return append([]byte("data:"), repairMessage(data, t.observe)...)
	}
	return line
}

// poll asks for the rest of a call's stream, which the server has closed. The SDK gives the call up
// if a poll brings no event, so the stream is made to begin with the last event's ID.
func (t roundTripper) poll(request *http.Request, tracked *delivery) (*http.Response, error) {
	response, err := t.exchange(request)
	if err != nil {
		if tracked.failedPolls.Add(1) == maxFailedPolls {
			tracked.abort(fmt.Errorf("the server went away before it answered: %w", err))
		}
		return nil, err
	}
	tracked.failedPolls.Store(0)
	if events, ok := response.Body.(*lineFilter); ok {
		fmt.Fprintf(&events.pending, "id: %s\n\n", request.Header.Get("Last-Event-ID"))
	}
	return response, nil
}

// listen opens the stream on which a server asks for roots and reports changes. That stream is optional,
// yet the SDK waits for it and ends the session if it fails. So the SDK gets a stream that is always
// there, and that carries the server's events if there are any.
func (t roundTripper) listen(request *http.Request) *http.Response {
	const patience, shortestLife = time.Second, 15 * time.Second
	ctx, cancel := context.WithCancel(request.Context())
	events, eventsEnd := io.Pipe()
	context.AfterFunc(ctx, func() { _ = eventsEnd.Close() })
	opened := make(chan struct{})
	go func() {
		defer cancel()
		defer context.AfterFunc(t.ctx, cancel)()
		reopen := time.After(shortestLife)
		response, err := t.exchange(request.WithContext(ctx))
		close(opened)
		if err == nil {
			if response.StatusCode == http.StatusOK && isEventStream(response) {
				_, _ = io.Copy(eventsEnd, response.Body) // However it ends, the SDK opens another.
			} else if response.StatusCode < http.StatusInternalServerError {
				reopen = nil // The server has no such stream.
			}
			_ = response.Body.Close()
		}
		select {
		case <-reopen:
		case <-ctx.Done():
		}
	}()
	select {
	case <-opened:
	case <-time.After(patience):
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {eventStream}}, Body: events, Request: request}
}

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), eventStream)
}

// readBody returns a response's body, and leaves it there to be read again.
func readBody(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMessageBytes+1))
	_ = response.Body.Close() // It has been read.
	if len(body) > maxMessageBytes {
		return nil, errTooLarge
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}
