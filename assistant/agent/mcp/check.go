package mcp

import (
	"context"

	"aiserve/assistant/config"
	"aiserve/assistant/session"
)

// Health is how a server has fared when it was started for a check.
type Health struct {
	Name    string
	Tools   int
	Notices []string
	Err     error
}

// Check starts a root's servers side by side, just as a question would, and ends them again.
func Check(ctx context.Context, projects *session.Projects, root string, servers map[string]config.Server) (all []Health) {
	wanted := map[string]launch{}
	for name, server := range servers {
		wanted[name] = launchOf(projects, root, name, server)
	}
	var started group
	defer started.close()
	connections := inOrder(started.update(wanted))
	for _, c := range connections {
		c.start()
	}
	for _, c := range connections {
		l, err := c.await(ctx)
		health := Health{Name: c.name, Err: err}
		if err == nil {
			listed := l.tools.known()
			health.Tools, health.Notices = len(listed), c.unmatched(listed)
		}
		all = append(all, health)
	}
	return all
}
