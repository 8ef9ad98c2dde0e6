package index

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"sync"
)

// filter is a Bloom filter over what one scan of a file saw, in any letter case. The scan
// knows no language: it only says which files are worth parsing, and in which order.
type filter []byte // slots of 64 bits

var little = binary.LittleEndian

// sight is how a word was seen.
type sight uint64

const (
	anywhere  sight = iota * 0x9E3779B97F4A7C15 % (1 << 64)
	declaring       // after a keyword such as "class", or between a type and "("
	leading         // first on a line that is hardly indented
	inName          // as the stem of a part of a declaring word
)

const (
	bytesPerSlot = 128 // half a bit of filter for each byte of text
	hashStart    = 14695981039346656037
	hashPrime    = 1099511628211
)

func hash[T string | []byte](word T) uint64 {
	h := uint64(hashStart)
	for i := range len(word) {
		h = (h ^ uint64(word[i]|0x20)) * hashPrime
	}
	return h
}

func (f filter) slots() int { return len(f) / 8 }

// probe is where a word, seen in one way, goes in a filter of any size.
type probe struct{ place, mask uint64 }

func probeOf(h uint64, how sight) probe {
	high, low := bits.Mul64(h^uint64(how), 0xD6E8FEB86659FD93)
	h = high ^ low
	return probe{h >> 32, 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)}
}

func (f filter) slot(p probe) []byte { return f[p.place*uint64(f.slots())>>32*8:] }

func (f filter) add(p probe) {
	slot := f.slot(p)
	little.PutUint64(slot, little.Uint64(slot)|p.mask)
}

func (f filter) has(p probe) bool { return len(f) > 0 && little.Uint64(f.slot(p))&p.mask == p.mask }

type keyword struct {
	hash     uint64
	declares bool // else it stands before a call, where a type would stand before a declaration
}

var keywords = sync.OnceValue(func() *[1024]keyword {
	var table [1024]keyword
	for i, list := range []string{
		"return new await if else go defer in not and or yield raise throw case range with assert the",
		"func function def fn class struct enum union interface trait type module mod record const var static define namespace let",
	} {
		for word := range strings.FieldsSeq(list) {
			table[hash(word)>>20%1024] = keyword{hash(word), i == 1}
		}
	}
	return &table
})

var wordBytes = sync.OnceValue(func() *[256]bool {
	var table [256]bool
	for c := range table {
		table[c] = c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 && c < ideographStart
	}
	return &table
})

// ideographStart is the least first byte of a Chinese, Japanese or Korean character.
const ideographStart = 0xE3

func scan(text []byte) filter {
	f := make(filter, 8*(len(text)/bytesPerSlot+8))
	isWord, known := wordBytes(), keywords()
	lineStart, previousEnd, previous := 0, -1, keyword{}
	for i := 0; i < len(text); {
		c := text[i]
		if !isWord[c] {
			if c == '\n' {
				lineStart = i + 1
			} else if c >= ideographStart {
				f.add(probeOf(hash(text[i:min(i+6, len(text))]), anywhere)) // these scripts have no spaces: take pairs
				i += 2
			}
			i++
			continue
		}
		start, h := i, uint64(hashStart)
		for ; i < len(text) && isWord[text[i]]; i++ {
			h = (h ^ uint64(text[i]|0x20)) * hashPrime
		}
		if c <= '9' {
			continue
		}
		f.add(probeOf(h, anywhere))
		called := i < len(text) && (text[i] == '(' || text[i] == '<')
		switch first := previousEnd < lineStart; {
		case first && start-lineStart > 4, first && start > lineStart && text[start-1] > ' ':
		case first && (start > lineStart || !called):
			if start-lineStart < 2 || text[lineStart] == ' ' {
				f.add(probeOf(h, leading))
			}
		case !first && start-previousEnd == 1 && previous.hash != 0 && !previous.declares:
		case first, previous.declares && start-previousEnd == 1, called && afterType(text[previousEnd:start], text[lineStart] > ' '):
			f.add(probeOf(h, declaring))
			for _, part := range Parts(string(text[start:i])) {
				f.add(probeOf(hash(part), inName))
			}
		}
		if previousEnd, previous = i, known[h>>20%1024]; previous.hash != h {
			previous = keyword{}
		}
	}
	return f
}

// afterType reports whether gap can lie between a type or a receiver and a function's name.
func afterType(gap []byte, unindented bool) bool {
	if unindented {
		return len(gap) <= 4
	}
	last := gap[len(gap)-1]
	return len(gap) == 1 && last == ' ' || len(gap) <= 3 && (gap[0] == '>' || gap[0] == '[') && last == ' ' || len(gap) == 2 && last == '*'
}
