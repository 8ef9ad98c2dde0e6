package redact

import (
	"hash/maphash"
	"iter"
	"strings"
	"sync/atomic"
)

var textSeed, blockSeed, envSeed = maphash.MakeSeed(), maphash.MakeSeed(), maphash.MakeSeed()

// Learn remembers a file's secrets, so that they are still known in an excerpt that lacks the
// lines which announce them.
func (m *Masker) Learn(text string) { m.unlessRecent(textSeed, text, m.learn) }

// unlessRecent calls learn, unless it has lately been called with this text and seed.
func (m *Masker) unlessRecent(seed maphash.Seed, text string, learn func(string)) {
	if hash := m.hash(seed, text); m.slot(hash).Load() != hash {
		learn(text)
		m.slot(hash).Store(hash)
	}
}

// hash changes once the vault has dropped values, so that the text is learnt again.
func (m *Masker) hash(seed maphash.Seed, text string) uint64 {
	return maphash.String(seed, text) + m.vault.evictions.Load()
}

func (m *Masker) slot(hash uint64) *atomic.Uint64 { return &m.learnt[hash%uint64(len(m.learnt))] }

// learn passes over the blocks of text that it has lately scanned, so that a keystroke in a large file costs little.
func (m *Masker) learn(text string) {
	found := multilineSecrets(text)
	var scanned []uint64
	for block := range blocks(text) {
		hash := m.hash(blockSeed, surroundings(text, block)) + maphash.String(textSeed, block.in(text))
		if m.slot(hash).Load() != hash {
			found, scanned = append(found, secretsAtWords(text, block)...), append(scanned, hash)
		}
	}
	found = outside(found, findPlaceholders(text))
	bulk := len(found) > bulkSecrets
	m.vault.add(text, found, bulk)
	if !bulk { // A part of a dump would not be known as bulk.
		for _, hash := range scanned {
			m.slot(hash).Store(hash)
		}
	}
}

// blocks cuts text between lines. The lines' content decides where, so that an edit moves no other cut.
func blocks(text string) iter.Seq[span] {
	const minBytes, linesPerCut = 4 << 10, 32
	return func(yield func(span) bool) {
		var block span
		for line := range strings.Lines(text) {
			block.end += len(line)
			if block.end == len(text) || block.end-block.start >= minBytes && maphash.String(blockSeed, line)%linesPerCut == 0 {
				if !yield(block) {
					return
				}
				block.start = block.end
			}
		}
	}
}

// surroundings returns a block with the whole lines around it that a rule may read.
func surroundings(text string, block span) string {
	const margin = 2 * (neighbourhood + reach)
	start := strings.LastIndexByte(text[:max(0, block.start-margin)], '\n') + 1
	end := min(len(text), block.end+margin)
	rest, _, _ := strings.Cut(text[end:], "\n")
	return text[start : end+len(rest)]
}
