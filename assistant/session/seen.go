package session

import "sync"

// SeenSet remembers keys, up to a limit. At the limit it forgets them all, so a notice may be repeated.
// Its zero value is ready.
type SeenSet struct {
	mu   sync.Mutex
	keys map[string]bool
}

// Add adds a key, and reports whether the key is new.
func (s *SeenSet) Add(key string) bool {
	const limit = 1000
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keys[key] {
		return false
	}
	if s.keys == nil || len(s.keys) == limit {
		s.keys = map[string]bool{}
	}
	s.keys[key] = true
	return true
}

// Has reports whether a key has been added.
func (s *SeenSet) Has(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keys[key]
}
