// Package mcp offers the tools of Model Context Protocol servers. It is the only owner of that SDK.
package mcp

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model"
)

const (
	startLimit = 30 * time.Second
	retryAfter = 5 * time.Minute // so that a broken server does not delay every question
)

// group holds the connections of a workspace or of a conversation. Its zero value is ready, and starts nothing.
type group struct {
	mu     sync.Mutex
	byName map[string]*connection
}

type connection struct {
	settings string
	ready    chan struct{} // closed when the fields below are set
	stop     context.CancelFunc

	tools []tool.Tool
	err   error
	said  lastWords
	began time.Time
	ended chan struct{}
}

// Tools connects to the servers that are not running yet, and returns their tools. dir and
// environment are for the programs that it starts.
func (s *group) Tools(ctx context.Context, wanted map[string]config.Server, dir string, environment func() []string) (tools []tool.Tool, problems []error) {
	connections := s.connect(wanted, dir, environment)
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		select {
		case <-connections[name].ready:
		case <-ctx.Done():
			return nil, nil
		}
		if tools = append(tools, connections[name].tools...); connections[name].err != nil {
			problems = append(problems, fmt.Errorf("the MCP server %q is not available: %w", name, connections[name].err))
		}
	}
	return withUniqueNames(tools), problems
}

func (s *group) connect(wanted map[string]config.Server, dir string, environment func() []string) map[string]*connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := map[string]*connection{}
	for name, c := range s.byName {
		if fmt.Sprint(wanted[name]) == c.settings && c.usable() {
			kept[name] = c
		} else {
			c.stop()
		}
	}
	for name, server := range wanted {
		if kept[name] == nil {
			ctx, stop := context.WithCancel(context.Background())
			kept[name] = &connection{settings: fmt.Sprint(server), ready: make(chan struct{}), ended: make(chan struct{}), stop: stop, began: time.Now()}
			if kept[name].err = server.Validate(); kept[name].err != nil {
				close(kept[name].ready)
				close(kept[name].ended)
				continue
			}
			go kept[name].run(ctx, name, transportFor(ctx, server, dir, environment(), &kept[name].said))
		}
	}
	s.byName = kept
	return kept
}

func (c *connection) usable() bool {
	select {
	case <-c.ended:
		return c.err != nil && time.Since(c.began) < retryAfter
	default:
		return true
	}
}

// Close ends every server.
func (s *group) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	patience := time.After(500 * time.Millisecond)
	for _, c := range s.byName {
		c.stop()
	}
	for _, c := range s.byName {
		select {
		case <-c.ended:
		case <-patience:
			return
		}
	}
}

func (c *connection) run(ctx context.Context, name string, transport sdk.Transport) {
	defer close(c.ended)
	defer c.stop()
	slow := time.AfterFunc(startLimit, c.stop)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "aiserve"}, nil).Connect(ctx, transport, nil)
	if err == nil {
		defer context.AfterFunc(ctx, func() { _ = session.Close() })()
		c.tools, err = toolsOf(ctx, session, name)
	}
	slow.Stop()
	if said := c.said.String(); err != nil && said != "" {
		err = fmt.Errorf("%w. It said: %s", err, said)
	}
	c.err = err
	close(c.ready)
	if err == nil {
		_ = session.Wait() // however it ended, the next turn starts it again
	}
}

func transportFor(ctx context.Context, server config.Server, dir string, environment []string, stderr io.Writer) sdk.Transport {
	if server.URL != "" {
		client := &http.Client{CheckRedirect: model.Client.CheckRedirect, Transport: withHeaders{server}}
		return &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
	}
	program := exec.CommandContext(ctx, server.Command[0], server.Command[1:]...)
	program.Dir, program.Env, program.Stderr = dir, environment, stderr
	program.WaitDelay = 100 * time.Millisecond // for a child of its own that keeps standard error open
	for name, value := range server.Env {
		program.Env = append(program.Env, name+"="+server.Value(value))
	}
	return &sdk.CommandTransport{Command: program}
}

// lastWords keeps the end of a program's standard error, which says why it did not start.
type lastWords struct {
	mu   sync.Mutex
	text string
}

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 600
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text += string(p)
	if len(w.text) > kept { // it is cut between words, since half of a key would not be masked
		w.text = strings.TrimLeftFunc(w.text[len(w.text)-kept:], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(w.text, ""))
}

type withHeaders struct{ config.Server }

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h.Headers {
		request.Header.Set(name, h.Value(value))
	}
	return http.DefaultTransport.RoundTrip(request)
}
