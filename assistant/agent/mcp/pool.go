// Package mcp is the client of Model Context Protocol servers. It offers their tools, resources and
// prompts, and treats all that they send as untrusted text.
package mcp

import (
	"maps"
	"reflect"
	"sync"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/session"
)

// Pool holds the connections of each workspace, and those that front ends have added to conversations. Its zero value is ready.
type Pool struct {
	byRoot, byConversation sync.Map // to *group
	refusals               refusals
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

// Known returns the prompts and resources that running servers have listed. It neither starts nor asks
// a server, so it is quick enough for completion. conversation may be "".
func (p *Pool) Known(root, conversation string) (known Catalog) {
	running := groupIn(&p.byRoot, root).running()
	maps.Copy(running, groupIn(&p.byConversation, conversation).running())
	for _, c := range inOrder(running) {
		if l := c.readyLink(); l != nil {
			known.Prompts = append(known.Prompts, l.prompts.known()...)
			known.Resources = append(known.Resources, l.resources.known()...)
		}
	}
	return known
}

// CloseAdded ends the servers that were added to a conversation.
func (p *Pool) CloseAdded(conversation string) {
	if found, ok := p.byConversation.LoadAndDelete(conversation); ok {
		found.(*group).close()
	}
}

// Close ends every server.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, groups := range []*sync.Map{&p.byRoot, &p.byConversation} {
		for _, each := range groups.Range {
			closing.Go(each.(*group).close)
		}
	}
	closing.Wait()
}

// groupIn returns the group under a key, or else an empty one that is not stored.
func groupIn(groups *sync.Map, key string) *group {
	if found, ok := groups.Load(key); ok {
		return found.(*group)
	}
	return &group{}
}

// updateGroup makes the group under a key hold the wanted connections, and returns them.
func updateGroup(groups *sync.Map, key string, wanted map[string]launch) map[string]*connection {
	if len(wanted) > 0 {
		groups.LoadOrStore(key, &group{})
	}
	return groupIn(groups, key).update(wanted)
}

// group holds the connections of a workspace or of a conversation.
type group struct {
	mu     sync.Mutex
	byName map[string]*connection
}

// update keeps the connections whose settings are still wanted, and stops the others. It starts none.
func (g *group) update(wanted map[string]launch) map[string]*connection {
	g.mu.Lock()
	defer g.mu.Unlock()
	kept := map[string]*connection{}
	for name, c := range g.byName {
		if now, ok := wanted[name]; ok && now.dir == c.dir && reflect.DeepEqual(now.settings, c.settings) {
			kept[name] = c
		} else {
			c.stop()
		}
	}
	for name, each := range wanted {
		if kept[name] == nil {
			kept[name] = newConnection(each)
		}
	}
	g.byName = kept
	return maps.Clone(kept)
}

func (g *group) running() map[string]*connection {
	g.mu.Lock()
	defer g.mu.Unlock()
	running := map[string]*connection{}
	maps.Copy(running, g.byName)
	return running
}

func (g *group) close() {
	patience := time.After(500 * time.Millisecond)
	running := g.running()
	g.update(nil)
	for _, c := range running {
		select {
		case <-c.ended():
		case <-patience:
			return
		}
	}
}
