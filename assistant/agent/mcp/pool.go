package mcp

import "sync"

// Pool holds the servers of each workspace. Its zero value is ready.
type Pool struct {
	byRoot sync.Map // root to *Servers
}

// For returns the servers of the workspace at root.
func (p *Pool) For(root string) *Servers {
	servers, _ := p.byRoot.LoadOrStore(root, &Servers{})
	return servers.(*Servers)
}

// Close ends every server.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, servers := range p.byRoot.Range {
		closing.Go(servers.(*Servers).Close)
	}
	closing.Wait()
}
