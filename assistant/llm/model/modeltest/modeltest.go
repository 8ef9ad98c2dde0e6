// Package modeltest is a scripted Chat Completions server on loopback, for tests.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Server answers each call with the next script, or with "ok" when there is none.
type Server struct {
	URL string // ends in /v1

	t        testing.TB
	mu       sync.Mutex
	scripts  []Script
	pages    map[string]string
	requests []Request
	traffic  strings.Builder
}

// Script writes one response.
type Script func(w *Writer)

// Request is one call as the server saw it.
type Request struct {
	Header   http.Header
	Body     string
	Messages []Message
}

// Message is one message of a request.
type Message struct {
	Role, Content string
	Calls         []struct{ ID string } `json:"tool_calls"`
	CallID        string                `json:"tool_call_id"`
}

// UnmarshalJSON takes a message's text from its parts, if it has any.
func (m *Message) UnmarshalJSON(data []byte) error {
	type fields Message
	message := struct {
		*fields
		Content json.RawMessage
	}{fields: (*fields)(m)}
	err := json.Unmarshal(data, &message)
	content := gjson.ParseBytes(message.Content)
	m.Content = content.Str
	for _, text := range content.Get("#.text").Array() {
		m.Content += text.Str
	}
	return err
}

// Prompt is all of the request's messages.
func (r Request) Prompt() (text string) {
	for _, message := range r.Messages {
		text += message.Content + "\n"
	}
	return text
}

// Question is the request's last message.
func (r Request) Question() string { return r.Messages[len(r.Messages)-1].Content }

// New starts a server that offers one model, named "scripted".
func New(t testing.TB, scripts ...Script) *Server {
	s := &Server{t: t, scripts: scripts, pages: map[string]string{}}
	s.SetWindow(131072)
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Then queues more scripts.
func (s *Server) Then(scripts ...Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts = append(s.scripts, scripts...)
}

// SetPage sets the answer to a GET.
func (s *Server) SetPage(path, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = body
}

// SetWindow sets the window that the server reports.
func (s *Server) SetWindow(tokens int) {
	s.SetPage("/v1/models", fmt.Sprintf(`{"data":[{"id":"scripted","max_model_len":%d}]}`, tokens))
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest call.
func (s *Server) Last() Request {
	s.t.Helper()
	requests := s.Requests()
	if len(requests) == 0 {
		s.t.Fatal("the model was not called")
	}
	return requests[len(requests)-1]
}

// Forget drops what has been recorded, for tests that make very many calls.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.scripts = nil, nil
	s.traffic.Reset()
}

// Traffic is every path, header and body that the server has received.
func (s *Server) Traffic() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.traffic.String()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	arrived := time.Now()
	s.mu.Lock()
	fmt.Fprintln(&s.traffic, r.URL, r.Header, string(body))
	script := Fail(http.StatusNotFound, `{"error":{"message":"no such page"}}`)
	if page, ok := s.pages[r.URL.Path]; ok {
		script = Fail(http.StatusOK, page)
	} else if r.URL.Path == "/v1/chat/completions" {
		request := Request{Header: r.Header, Body: string(body)}
		if err := json.Unmarshal(body, &request); err != nil {
			s.t.Errorf("the request is not JSON: %v", err)
		}
		s.checkOrder(request.Messages)
		s.requests, script = append(s.requests, request), Say("ok")
		if len(s.scripts) > 0 {
			script, s.scripts = s.scripts[0], s.scripts[1:]
		}
	}
	s.mu.Unlock()
	script(&Writer{w, r, arrived})
}

// checkOrder is as strict as the strictest server, so that every test checks every request.
func (s *Server) checkOrder(messages []Message) {
	if len(messages) > 0 && messages[0].Role == "system" {
		messages = messages[1:]
	}
	var awaited []string // calls that have no result yet
	previous := "assistant"
	for i, message := range messages {
		want := map[string]string{"user": "assistant", "assistant": "user", "tool": "assistant"}[previous]
		if len(awaited) > 0 {
			want = "tool"
			if message.CallID != awaited[0] {
				s.t.Errorf("message %d is not the result of %s", i, awaited[0])
			}
			awaited = awaited[1:]
		} else if previous == "tool" && message.Role == "user" {
			want = "user" // Only Mistral's models refuse this.
		}
		if message.Role != want || strings.TrimSpace(message.Content) == "" && len(message.Calls) == 0 {
			s.t.Errorf("message %d is from %q and says %q; want text from %q", i, message.Role, message.Content, want)
		}
		for _, call := range message.Calls {
			awaited = append(awaited, call.ID)
		}
		previous = message.Role
	}
	if previous == "assistant" || len(awaited) > 0 {
		s.t.Errorf("the request leaves nothing to answer, or a call with no result")
	}
}
