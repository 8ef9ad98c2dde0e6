package assistant

import "sync"

// once remembers what has been said, within a bound: past that it forgets, and something may be said twice.
type once struct {
	mu   sync.Mutex
	said map[string]bool
}

// first reports whether this is the first time for key.
func (o *once) first(key string) bool {
	const most = 1000
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.said[key] {
		return false
	} else if o.said == nil || len(o.said) == most {
		o.said = map[string]bool{}
	}
	o.said[key] = true
	return true
}
