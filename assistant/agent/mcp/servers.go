package mcp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/session"
	"aiserve/assistant/support/spelling"
)

// Servers are the servers of one turn: those of the settings, and those that the front end adds.
type Servers struct {
	pool    *Pool
	session *session.Session
	added   map[string]config.Server
	failed  []*connection // these are not waited for again in this turn
}

// Catalog holds what the user can name in a message.
type Catalog struct {
	Prompts   []Prompt
	Resources []Resource
}

// Names lists the servers. It starts none. A nil Servers has none.
func (s *Servers) Names() []string {
	if s == nil {
		return nil
	}
	names := slices.Concat(slices.Collect(maps.Keys(s.session.Settings().MCP)), slices.Collect(maps.Keys(s.added)))
	slices.Sort(names)
	return slices.Compact(names)
}

// Known returns the prompts and resources that running servers have listed. It starts none.
func (s *Servers) Known() Catalog { return s.pool.Known(s.session.Home.Root, s.session.ID) }

// Restart ends a server's connection, and forgets any failure. The server starts again when it is next needed.
func (s *Servers) Restart(name string) error {
	c, err := s.named(name)
	if err == nil {
		c.restart()
	}
	return err
}

// Status describes one server.
type Status struct {
	Catalog
	Tools    []ToolSummary // the selected ones
	Excluded int           // how many tools the settings leave out
	Protocol string
}

// ToolSummary names a tool as its server does.
type ToolSummary struct{ Name, Description string }

// Status starts a server if it is not running, and says what it offers.
func (s *Servers) Status(ctx context.Context, name string) (status Status, err error) {
	c, l, err := s.await(ctx, name)
	if err != nil {
		return status, err
	}
	listed, _ := l.tools.get(ctx) // After a failure, each list is the last that the server gave.
	status.Prompts, _ = l.prompts.get(ctx)
	status.Resources, _ = l.resources.get(ctx)
	for _, each := range s.selected(c, listed) {
		status.Tools = append(status.Tools, ToolSummary{c.clean(each.name), each.description})
	}
	status.Excluded, status.Protocol = len(listed)-len(status.Tools), l.session.InitializeResult().ProtocolVersion
	return status, nil
}

// Start has all the servers start side by side, without waiting for them.
func (s *Servers) Start() {
	for _, c := range s.connections() {
		c.start()
	}
}

// await returns a server once it is ready.
func (s *Servers) await(ctx context.Context, name string) (*connection, *link, error) {
	c, err := s.named(name)
	if err != nil {
		return nil, nil, err
	}
	l, err := c.await(ctx)
	return c, l, err
}

func (s *Servers) named(name string) (*connection, error) {
	all := s.connections()
	if len(all) == 0 {
		return nil, event.BadRequest("there are no MCP servers in the settings")
	} else if all[name] == nil {
		return nil, event.BadRequest("there is no MCP server %.40q%s", name, spelling.Hint(name, s.Names()))
	}
	return all[name], nil
}

// connections brings the pool in line with the settings as they are now.
func (s *Servers) connections() map[string]*connection {
	root := s.session.Home.Root
	configured, added := map[string]launch{}, map[string]launch{}
	for name, server := range s.session.Settings().MCP {
		configured[name] = launchOf(s.session.Projects, root, name, server)
	}
	for name, server := range s.added {
		each := launchOf(s.session.Projects, root, name, server)
		each.dir = root
		added[name] = each
	}
	all := updateGroup(&s.pool.byRoot, root, configured)
	maps.Copy(all, updateGroup(&s.pool.byConversation, s.session.ID, added))
	return all
}

func launchOf(projects *session.Projects, root, name string, server config.Server) launch {
	roots := []string{root}
	if server.Roots != nil {
		roots = nil
		for _, written := range server.Roots {
			roots = append(roots, session.UserPath(written, root, projects.UserHome()))
		}
	}
	return launch{
		name: name, settings: server, dir: startFolder(projects.Sources(), root, server), workspace: root, secrets: projects.Secrets,
		roots:       slices.DeleteFunc(roots, func(root string) bool { return !filepath.IsAbs(root) }),
		environment: func() []string { return gate.Environment(projects.Secrets) },
		tokens:      newTokenStore(projects.Sources().StateDir(), server.URL, projects.Secrets),
	}
}

func inOrder(connections map[string]*connection) (ordered []*connection) {
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		ordered = append(ordered, connections[name])
	}
	return ordered
}

func errUnavailable(name string, cause error) error {
	return fmt.Errorf("the MCP server %q is not available: %w", name, cause)
}
