package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"aiserve/extractors"
)

// bloomFilter is a Bloom filter over what one scan of a file saw, in any letter case. The scan
// knows only a language's keywords: it says which files are worth parsing, and in which order.
type bloomFilter []byte // slots of 64 bits

var byteOrder = binary.LittleEndian

// wordContext is the kind of place in which a word was seen. It is mixed into the word's hash.
type wordContext uint64

const (
	anywhere  wordContext = iota * 0x9E3779B97F4A7C15 % (1 << 64)
	declaring             // after a keyword such as "class", or between a type and "("
	leading               // first on a line with little or no indentation
	inName                // as the stem of a part of a declaring word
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

func (f bloomFilter) slots() int { return len(f) / 8 }

// probe is the slot and the bits that stand for one word in one kind of place, in a filter of any size.
type probe struct{ position, mask uint64 }

func probeOf(h uint64, where wordContext) probe {
	high, low := bits.Mul64(h^uint64(where), 0xD6E8FEB86659FD93)
	h = high ^ low
	return probe{h >> 32, 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)}
}

func (f bloomFilter) slot(p probe) []byte { return f[p.position*uint64(f.slots())>>32*8:] }

func (f bloomFilter) add(p probe) {
	slot := f.slot(p)
	byteOrder.PutUint64(slot, byteOrder.Uint64(slot)|p.mask)
}

func (f bloomFilter) has(p probe) bool {
	return len(f) > 0 && byteOrder.Uint64(f.slot(p))&p.mask == p.mask
}

var wordBytes = sync.OnceValue(func() *[256]bool {
	var table [256]bool
	for c := range table {
		table[c] = c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 && c < ideographStart
	}
	return &table
})

// ideographStart is the lowest first byte, in UTF-8, of a Chinese, Japanese or Korean character.
const ideographStart = 0xE3

// scan builds the filter of a text, in one pass.
func scan(text []byte, language *extractors.Language) bloomFilter {
	f := make(bloomFilter, 8*(len(text)/bytesPerSlot+8))
	isWord, known := wordBytes(), keywordsOf(language)
	lineStart, previousEnd, previous := 0, -1, keyword{}
	for i := 0; i < len(text); {
		c := text[i]
		if !isWord[c] {
			if c == '\n' {
				lineStart = i + 1
			} else if c >= ideographStart {
				f.add(probeOf(hash(text[i:min(i+6, len(text))]), anywhere)) // these scripts have no spaces: take pairs
				_, size := utf8.DecodeRune(text[i:])
				i += min(size, 3) - 1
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
		called := i < len(text) && (text[i] == '(' || text[i] == '<') || text[lineStart] > ' ' && spacedParameters(text[i:])
		switch first := previousEnd < lineStart; {
		case first && start-lineStart > 4, first && start > lineStart && text[start-1] > ' ':
		case first && (start > lineStart || !called):
			if start-lineStart < 2 || text[lineStart] == ' ' {
				f.add(probeOf(h, leading))
			}
		case !first && start-previousEnd == 1 && previous.hash != 0 && !previous.declares:
		case first, previous.declares && afterKeyword(text[previousEnd:start]), called && afterType(text[previousEnd:start], text[lineStart] > ' '):
			f.add(probeOf(h, declaring))
			for _, part := range Parts(string(text[start:i])) {
				f.add(probeOf(hash(part), inName))
			}
		}
		if !previous.declares || start-previousEnd != 1 || !precedesName(text[start:i], text[i:]) {
			previous = *known.slot(h)
		}
		previousEnd = i
	}
	return f
}

// spacedParameters reports whether rest goes on as "int name (void)" or "int (name) (void)" does after the name.
func spacedParameters(rest []byte) bool {
	rest = bytes.TrimPrefix(rest, []byte(")"))
	return bytes.HasPrefix(bytes.TrimPrefix(rest, []byte(" ")), []byte("("))
}

// precedesName reports whether the declared name is still to come after word, as in "class API Name" and "val Cart.total".
func precedesName(word, rest []byte) bool {
	isLower := func(c byte) bool { return c >= 'a' && c <= 'z' }
	return len(rest) > 0 && (rest[0] == '.' || rest[0] == ' ' && !slices.ContainsFunc(word, isLower))
}

// afterKeyword reports whether gap can lie between a keyword and the name that it declares.
func afterKeyword(gap []byte) bool { return len(gap) == 1 || string(gap) == " $" }

// afterType reports whether gap can lie between a type or a receiver and a function's name.
func afterType(gap []byte, unindented bool) bool {
	if unindented {
		return len(gap) <= 4 || len(bytes.TrimSpace(gap)) <= 2 // names may be aligned in a column
	}
	last := gap[len(gap)-1]
	return len(gap) == 1 && last == ' ' || len(gap) <= 3 && (gap[0] == '>' || gap[0] == '[') && last == ' ' || len(gap) == 2 && last == '*'
}
