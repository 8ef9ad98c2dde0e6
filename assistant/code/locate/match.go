package locate

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"aiserve/assistant/code/index"
	"aiserve/extractors"
)

// partial is the strength of a match between a word and its start, as in "config" and "configuration".
const partial = 0.5

// occurrence is one place where a text has a term.
type occurrence struct {
	at, term int
	strength float64 // 1 or partial
}

// occurrences are in the order of the text.
type occurrences []occurrence

func (all occurrences) within(span extractors.Span) occurrences {
	all = all[sort.Search(len(all), func(i int) bool { return all[i].at >= span.Start }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].at >= span.End })]
}

// matches is where a text has the question's words, its pairs of words, and its literals.
type matches struct{ words, pairs, literals occurrences }

func (m matches) within(span extractors.Span) matches {
	return matches{m.words.within(span), m.pairs.within(span), m.literals.within(span)}
}

// matcher finds a question's terms in a text. It is safe for concurrent use.
type matcher struct {
	question Question
	byStart  [1 << 10]uint64 // a bit for each stem that may start with two bytes
}

func newMatcher(q Question) *matcher {
	m := &matcher{question: q}
	for i, stem := range q.stems {
		m.byStart[startOf(stem)] |= 1 << i
	}
	return m
}

// startOf hashes a word's first two bytes, in any letter case.
func startOf(word string) int { return int(word[0]&31)<<5 | int(word[1]&31) }

func (m *matcher) match(text string) matches {
	words := m.findWords(text)
	return matches{words, m.pairsAmong(words), m.literalsIn(text)}
}

func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }

// findWords finds the stems at the start of each part of a name. Outside ASCII, any character may start one.
func (m *matcher) findWords(text string) (found occurrences) {
	for at := 0; at+1 < len(text); {
		end := partEnd(text, at)
		if end == at {
			at++
			continue
		}
		for candidates := m.candidates(text[at:]); candidates != 0; candidates &= candidates - 1 {
			term := bits.TrailingZeros64(candidates)
			if strength := strengthOf(m.question.stems[term], text[at:], end-at); strength > 0 {
				found = append(found, occurrence{at, term, strength})
			}
		}
		at = end
	}
	return found
}

func (m *matcher) candidates(rest string) uint64 {
	if rest[0] >= 0x80 { // another letter case has other bytes
		return 1<<len(m.question.stems) - 1
	}
	return m.byStart[startOf(rest)]
}

// partEnd is the end of the part of a name that starts at an offset, or that offset if none does.
func partEnd(text string, start int) int {
	end := start
	if text[start] >= 0xC0 {
		return start + 1
	}
	for end < len(text) && isUpper(text[end]) {
		end++
	}
	if end-start > 2 && end < len(text) && isLower(text[end]) {
		return end - 1 // the last capital starts the next part, as in HTTPServer
	}
	for end < len(text) && isLower(text[end]) {
		end++
	}
	return end
}

// strengthOf compares a stem with a text whose first part has this length. The stem may span
// several parts, as "websocket" does in WebSocket.
func strengthOf(stem, text string, length int) float64 {
	const shortestStart = 4
	switch {
	case len(text) < len(stem) || !strings.EqualFold(text[:len(stem)], stem):
		if length >= shortestStart && length < len(stem) && strings.EqualFold(text[:length], stem[:length]) {
			return partial
		}
	case length <= len(stem) || index.Stem(text[:length]) == stem:
		return 1
	case len(stem) >= shortestStart:
		return partial
	}
	return 0
}

// pairsAmong finds the words that stand next to each other, in either order, as they do in the question.
func (m *matcher) pairsAmong(words occurrences) (found occurrences) {
	const maxGap = 8 // bytes, for an ending and a short word between the two
	for i := 1; i < len(words); i++ {
		first, second := words[i-1], words[i]
		if first.term == second.term || second.at-first.at > len(m.question.stems[first.term])+maxGap {
			continue
		}
		if term := slices.Index(m.question.pairs, [2]int{first.term, second.term}); term >= 0 {
			found = append(found, occurrence{first.at, term, 1})
		} else if term := slices.Index(m.question.pairs, [2]int{second.term, first.term}); term >= 0 {
			found = append(found, occurrence{first.at, term, partial})
		}
	}
	return found
}

func (m *matcher) literalsIn(text string) (found occurrences) {
	for term, literal := range m.question.literals {
		for at := 0; ; at += len(literal) {
			next := strings.Index(text[at:], literal)
			if next < 0 {
				break
			}
			at += next
			strength := 1.0
			if end := at + len(literal); end < len(text) && isLower(text[end]|0x20) || at > 0 && isLower(text[at-1]|0x20) {
				strength = partial
			}
			found = append(found, occurrence{at, term, strength})
		}
	}
	slices.SortFunc(found, func(a, b occurrence) int { return cmp.Compare(a.at, b.at) })
	return found
}

// coverage adds up the weights of the terms that occur, each once.
func (all occurrences) coverage(weights []float64) (total float64) {
	var full, seen uint64
	for _, each := range all {
		seen |= 1 << each.term
		if each.strength == 1 {
			full |= 1 << each.term
		}
	}
	for ; seen != 0; seen &= seen - 1 {
		term := bits.TrailingZeros64(seen)
		if full&(1<<term) != 0 {
			total += weights[term]
		} else {
			total += partial * weights[term]
		}
	}
	return total
}

// countOnce adds one to the count of each term that occurs.
func (all occurrences) countOnce(counts []float64) {
	var seen uint64
	for _, each := range all {
		if seen&(1<<each.term) == 0 {
			seen |= 1 << each.term
			counts[each.term]++
		}
	}
}

// bm25 adds up the weights of the terms, with repetition counting for less and less. A term that
// occurs half times gets half of its weight.
func (all occurrences) bm25(weights []float64, half float64) (total float64) {
	if len(all) == 0 {
		return 0
	}
	var counts [64]float64
	for _, each := range all {
		counts[each.term] += each.strength
	}
	for term, weight := range weights {
		total += weight * counts[term] / (counts[term] + half)
	}
	return total
}
