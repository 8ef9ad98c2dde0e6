package library

import "sync"

// memoKey names one result of a Set.
type memoKey struct{ topic, subject string }

// memo computes a result once for each question.
func memo[T any](s *Set, topic, subject string, compute func() T) T {
	key := memoKey{topic, subject}
	if known, ok := s.memos[key]; ok {
		return known.(T)
	}
	result := compute()
	s.memos[key] = result
	return result
}

// cache keeps results between questions. A key holds all that its result depends on, such as a
// manifest's text, so nothing goes stale. The zero value is ready, and safe for concurrent use.
type cache[T any] struct {
	mu      sync.Mutex
	results map[string]T
}

func (c *cache[T]) get(key string, compute func() T) T {
	const maxEntries = 512
	c.mu.Lock()
	result, known := c.results[key]
	c.mu.Unlock()
	if known {
		return result
	}
	result = compute()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.results == nil || len(c.results) == maxEntries {
		c.results = map[string]T{}
	}
	c.results[key] = result
	return result
}
