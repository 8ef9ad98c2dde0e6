// Package mcp offers the tools of Model Context Protocol servers. It is the only owner of that SDK.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/config"
	"aiserve/assistant/model"
	"aiserve/assistant/tool"
)

const (
	startLimit = 30 * time.Second
	callLimit  = 5 * time.Minute
	retryAfter = 5 * time.Minute // so that a broken server does not delay every question
)

// Servers holds one workspace's connections. Its zero value is ready, and starts nothing.
type Servers struct {
	mu     sync.Mutex
	byName map[string]*connection
}

type connection struct {
	settings string
	ready    chan struct{} // closed when the fields below are set
	stop     context.CancelFunc

	tools []tool.Tool
	err   error
	began time.Time
	ended chan struct{}
}

// Tools connects to the servers that are not running yet, and returns their tools. dir and
// environment are for the programs that it starts.
func (s *Servers) Tools(ctx context.Context, wanted map[string]config.Server, dir string, environment func() []string) (tools []tool.Tool, problems []error) {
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
	return tools, problems
}

func (s *Servers) connect(wanted map[string]config.Server, dir string, environment func() []string) map[string]*connection {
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
			go kept[name].run(ctx, name, transportFor(ctx, server, dir, environment()))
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
func (s *Servers) Close() {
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
	c.err = err
	close(c.ready)
	if err == nil {
		_ = session.Wait() // however it ended, the next turn starts it again
	}
}

func transportFor(ctx context.Context, server config.Server, dir string, environment []string) sdk.Transport {
	if server.URL != "" {
		client := &http.Client{CheckRedirect: model.Client.CheckRedirect, Transport: withHeaders(server.Headers)}
		return &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
	}
	program := exec.CommandContext(ctx, server.Command[0], server.Command[1:]...)
	program.Dir, program.Env = dir, environment
	for name, value := range server.Env {
		program.Env = append(program.Env, name+"="+os.ExpandEnv(value))
	}
	return &sdk.CommandTransport{Command: program}
}

type withHeaders map[string]string

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, os.ExpandEnv(value))
	}
	return http.DefaultTransport.RoundTrip(request)
}

func toolsOf(ctx context.Context, session *sdk.ClientSession, server string) (tools []tool.Tool, err error) {
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		parameters, _ := offered.InputSchema.(map[string]any)
		tools = append(tools, tool.Tool{
			Tool: model.Tool{Name: functionName(server + "__" + offered.Name), Description: offered.Description, Parameters: parameters},
			// A server's word that a tool only reads cannot be checked, so each counts as an effect.
			Effect: true,
			Prepare: func(_ context.Context, _ tool.Env, arguments string) (tool.Plan, error) {
				var parsed map[string]json.RawMessage
				if err := json.Unmarshal([]byte(arguments), &parsed); err != nil {
					return tool.Plan{}, fmt.Errorf("the arguments are not a JSON object: %w", err)
				}
				shown, _ := json.Marshal(parsed) // exactly what will be sent
				return tool.Plan{Foreign: &tool.Foreign{
					Title: fmt.Sprintf("Call %s on the MCP server %s", offered.Name, server), Detail: string(shown),
					Do: func(ctx context.Context) (string, error) { return call(ctx, session, offered.Name, parsed) },
				}}, nil
			},
		})
	}
	return tools, nil
}

// functionName keeps to what every model server accepts.
func functionName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), 64)]
}

func call(ctx context.Context, session *sdk.ClientSession, name string, arguments any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			parts = append(parts, text.Text)
		} else if resource, ok := content.(*sdk.EmbeddedResource); ok && resource.Resource != nil {
			parts = append(parts, resource.Resource.Text)
		} else {
			parts = append(parts, "(something that is not text)")
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it came from JSON
		parts = []string{string(encoded)}
	}
	if result.IsError {
		return "", errors.New(strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}
