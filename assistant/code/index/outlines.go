package index

import (
	"cmp"
	"sync"

	"aiserve/extractors"
)

// maxCachedBytes is how much text each of the cache's two generations holds outlines for.
const maxCachedBytes = 8 << 20

// outlineCache caches the latest outline of each recently used file. When the young generation is full,
// it replaces the old one.
type outlineCache struct {
	mu         sync.Mutex
	young, old map[string]*outline
	youngBytes int
}

type outline struct {
	mu   sync.Mutex
	file *extractors.File
}

// of returns the outline of text, parsing only what differs from last time.
func (c *outlineCache) of(key string, language *extractors.Language, text string) *extractors.File {
	entry := c.entry(key, len(text))
	entry.mu.Lock()
	defer entry.mu.Unlock()
	entry.file = entry.file.Reparse(language, text)
	return entry.file
}

// ready returns the outline of text if the cache has it. It does not wait for a parse that is running.
func (c *outlineCache) ready(key, text string) *extractors.File {
	entry := c.entry(key, len(text))
	if !entry.mu.TryLock() {
		return nil
	}
	defer entry.mu.Unlock()
	if entry.file.Text != text {
		return nil
	}
	return entry.file
}

// text returns what the cached outline was made from, or "".
func (c *outlineCache) text(key string) string {
	c.mu.Lock()
	entry := cmp.Or(c.young[key], c.old[key])
	c.mu.Unlock()
	if entry == nil {
		return ""
	}
	entry.mu.Lock()
	defer entry.mu.Unlock()
	return entry.file.Text
}

func (c *outlineCache) entry(key string, size int) *outline {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.young[key]; entry != nil {
		return entry
	}
	entry := c.old[key]
	if entry == nil {
		entry = &outline{file: &extractors.File{}}
	}
	c.youngBytes += size
	if c.young == nil || c.youngBytes > maxCachedBytes {
		c.old, c.young, c.youngBytes = c.young, map[string]*outline{}, size
	}
	c.young[key] = entry
	return entry
}
