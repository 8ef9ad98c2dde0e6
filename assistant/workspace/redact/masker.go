// Package redact replaces keys and passwords in text with placeholders, and puts them back.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
)

// Masker gives each secret the same placeholder every time, and remembers the secret in
// memory only. It is safe for concurrent use.
type Masker struct {
	vault  *vault
	learnt [4096]atomic.Uint64 // hashes of recent texts and blocks, since each question learns the same files
}

// New returns a masker. The salt keeps a weak password from being guessed from its placeholder.
func New(salt []byte) *Masker { return &Masker{vault: newVault(salt)} }

// Mask replaces the secrets in text. It keeps every line where it was, takes time in proportion
// to the text, and leaves text that it has masked before as it is.
func (m *Masker) Mask(text string) string {
	// A placeholder can bring a value within a rule's reach, so the result is checked again.
	// The limit keeps a chain of such values from costing a pass each.
	const maxPasses = 8
	bulk := false
	for range maxPasses {
		found, placeholders := find(text), findPlaceholders(text)
		bulk = bulk || len(found)+len(placeholders) > bulkSecrets
		if !bulk {
			m.vault.retain(text, placeholders)
		}
		found = outside(found, placeholders)
		m.vault.add(text, found, bulk)
		if found = append(found, outside(m.vault.search(text), placeholders)...); len(found) == 0 {
			break
		}
		bulk = bulk || len(found) > 2*bulkSecrets // most have been counted twice by now
		text = m.replace(text, merge(found), bulk)
	}
	return text
}

// replace puts a placeholder in the place of each secret. The secrets are in order and do not overlap.
func (m *Masker) replace(text string, secrets []secret, bulk bool) string {
	masked, done := make([]byte, 0, len(text)), 0
	for i, id := range m.vault.add(text, secrets, bulk) {
		masked = id.appendPlaceholder(append(masked, text[done:secrets[i].start]...))
		done = secrets[i].end
	}
	return string(append(masked, text[done:]...))
}

// merge sorts secrets and joins those that overlap.
func merge(secrets []secret) []secret {
	slices.SortFunc(secrets, func(a, b secret) int { return cmp.Compare(a.start, b.start) })
	merged := secrets[:0]
	for _, next := range secrets {
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// outside drops the secrets that overlap a placeholder, since a placeholder must never be masked again.
func outside(secrets []secret, placeholders []span) []secret {
	return slices.DeleteFunc(secrets, func(s secret) bool {
		next, _ := slices.BinarySearchFunc(placeholders, s.start+1, func(p span, end int) int { return cmp.Compare(p.end, end) })
		return next < len(placeholders) && placeholders[next].start < s.end
	})
}

// LearnValues remembers those of some settings' values that look generated.
func (m *Masker) LearnValues(values ...string) {
	for _, value := range values {
		if generated(value) {
			m.Remember(value)
		}
	}
}

// Remember makes value a known secret, and returns its placeholder.
func (m *Masker) Remember(value string) string {
	ids := m.vault.add(value, []secret{{span: span{0, len(value)}}}, false)
	return string(ids[0].appendPlaceholder(nil))
}

// Restore puts back the values of the placeholders in text, and lists those that it
// does not know, such as one that has been cut short.
func (m *Masker) Restore(text string) (restored string, unknown []string) {
	var out strings.Builder
	done := 0
	for _, placeholder := range findPlaceholders(text) {
		value, known := m.vault.value(placeholder.in(text))
		if !known {
			unknown = append(unknown, placeholder.in(text))
			continue
		}
		out.WriteString(text[done:placeholder.start])
		out.WriteString(value)
		done = placeholder.end
	}
	return out.String() + text[done:], unknown
}
