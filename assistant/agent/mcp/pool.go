package mcp

import (
	"context"
	"maps"
	"sync"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/config"
	"aiserve/assistant/gate"
	"aiserve/assistant/session"
)

// Pool holds the connections of each workspace, and those that front ends have added to conversations. Its zero value is ready.
type Pool struct {
	byRoot, byConversation sync.Map // to *group
}

// Servers are the servers of one turn.
type Servers struct {
	pool    *Pool
	session *session.Session
	added   map[string]config.Server
}

// For returns the servers of a session's settings, with those that its front end adds. It starts none.
func (p *Pool) For(s *session.Session, added map[string]config.Server) *Servers {
	literal := map[string]config.Server{}
	for name, server := range added {
		literal[name] = server.Literal()
	}
	s.Projects.Secrets.LearnServers(literal)
	return &Servers{pool: p, session: s, added: literal}
}

// Tools connects to the servers that are not running yet, and returns their tools.
func (s *Servers) Tools(ctx context.Context) ([]tool.Tool, []error) {
	root, environment := s.session.Home.Root, func() []string { return gate.Environment(s.session) }
	configured := maps.Clone(s.session.Settings().MCP)
	maps.DeleteFunc(configured, func(name string, _ config.Server) bool { _, replaced := s.added[name]; return replaced })
	tools, problems := groupAt(&s.pool.byRoot, root).Tools(ctx, configured, root, environment)
	if len(s.added) == 0 {
		return tools, problems
	}
	more, moreProblems := groupAt(&s.pool.byConversation, s.session.ID).Tools(ctx, s.added, root, environment)
	return withUniqueNames(append(tools, more...)), append(problems, moreProblems...)
}

func groupAt(groups *sync.Map, key string) *group {
	found, _ := groups.LoadOrStore(key, &group{})
	return found.(*group)
}

// CloseAdded ends the servers that were added to a conversation.
func (p *Pool) CloseAdded(conversation string) {
	if found, ok := p.byConversation.LoadAndDelete(conversation); ok {
		found.(*group).Close()
	}
}

// Close ends every server.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, groups := range []*sync.Map{&p.byRoot, &p.byConversation} {
		for _, each := range groups.Range {
			closing.Go(each.(*group).Close)
		}
	}
	closing.Wait()
}
