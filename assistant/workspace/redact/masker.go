// Package redact replaces keys and passwords in text with placeholders, and puts them back.
package redact

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Prefix starts every placeholder. A placeholder is a valid name, so masked code still parses.
const Prefix = "MASKED_"

// Masker gives each secret the same placeholder every time, and remembers the secret in
// memory only. It is safe for concurrent use.
type Masker struct {
	salt []byte

	mu          sync.RWMutex
	values      map[string]string // by placeholder
	distinctive []string          // masked wherever they appear, not only where they were found

	learnt [1024]atomic.Uint64 // hashes of recent texts, since each question learns the same files
}

// New returns a masker. The salt keeps a weak password from being guessed from its placeholder.
func New(salt []byte) *Masker { return &Masker{salt: salt, values: map[string]string{}} }

type span struct{ start, end int }

// Mask replaces the secrets in text. It keeps every line where it was.
func (m *Masker) Mask(text string) string {
	found := find(text)
	m.rememberAll(text, found)
	found = append(found, m.recurrences(text)...)
	slices.SortFunc(found, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })

	var masked strings.Builder
	done := 0
	for i, secret := range found {
		if secret.start < done {
			continue
		}
		for _, next := range found[i+1:] {
			if next.start >= secret.end {
				break
			}
			secret.end = max(secret.end, next.end)
		}
		masked.WriteString(text[done:secret.start])
		masked.WriteString(m.Remember(text[secret.start:secret.end]))
		done = secret.end
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

var textSeed = maphash.MakeSeed()

// Learn remembers a file's secrets that only an earlier line announces, so that they are still
// known after that line has been cut away.
func (m *Masker) Learn(text string) {
	hash := maphash.String(textSeed, text)
	recent := &m.learnt[hash%uint64(len(m.learnt))]
	if recent.Load() == hash {
		return
	}
	defer recent.Store(hash)
	m.rememberAll(text, privateKeyLines(text))
	previous, start := 0, 0
	for line := range strings.Lines(text) {
		if pair := text[previous : start+len(line)]; onlyAValue(strings.TrimSpace(line)) {
			m.rememberAll(pair, find(pair))
		}
		previous, start = start, start+len(line)
	}
}

func onlyAValue(line string) bool {
	if label := strings.TrimLeft(line, `"'`); strings.HasPrefix(label, "value") || strings.HasPrefix(label, "Value") {
		return true
	}
	return len(line) >= shortestRandom && (line[0] == '"' || line[0] == '\'' || !strings.ContainsAny(line, " ({"))
}

func (m *Masker) rememberAll(text string, secrets []span) {
	for _, secret := range secrets {
		m.Remember(text[secret.start:secret.end])
	}
}

// LearnEnv remembers the secrets in a .env file, where any generated value counts, whatever its name.
func (m *Masker) LearnEnv(text string) {
	m.rememberAll(text, find(text))
	for line := range strings.Lines(text) {
		_, value, _ := strings.Cut(line, "=")
		value, _, _ = strings.Cut(strings.TrimSpace(value), " ")
		m.LearnValues(strings.Trim(value, `"'`))
	}
}

// LearnValues remembers those of some settings' values that look generated.
func (m *Masker) LearnValues(values ...string) {
	for _, value := range values {
		if random(value) && !notCredential(value) {
			m.Remember(value)
		}
	}
}

// Remember makes value a known secret, and returns its placeholder.
func (m *Masker) Remember(value string) string {
	mac := hmac.New(sha256.New, m.salt)
	mac.Write([]byte(value))
	placeholder := fmt.Sprintf("%s%x", Prefix, mac.Sum(nil)[:5])

	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.values[placeholder]; !known {
		value = strings.Clone(value)
		m.values[placeholder] = value
		if len(value) >= 16 || len(value) >= 7 && wordShare(value) < 1 && strings.Trim(value, "0123456789") != "" {
			m.distinctive = append(m.distinctive, value)
		}
	}
	return placeholder
}

func (m *Masker) recurrences(text string) (found []span) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, value := range m.distinctive {
		for end := 0; ; {
			i := strings.Index(text[end:], value)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(value)
			if len(value) >= 16 || (start == 0 || !isWord(text[start-1])) && (end == len(text) || !isWord(text[end])) {
				found = append(found, span{start, end})
			}
		}
	}
	return found
}

var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(Prefix + "[0-9a-f]{4,10}") })

// Restore puts back the values of the placeholders in text, and lists those that it
// does not know, such as one that has been cut short.
func (m *Masker) Restore(text string) (restored string, unknown []string) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return placeholders().ReplaceAllStringFunc(text, func(placeholder string) string {
		if value, ok := m.values[placeholder]; ok {
			return value
		}
		unknown = append(unknown, placeholder)
		return placeholder
	}), unknown
}
