package redact

import (
	"bytes"
	"strings"
)

const (
	// shortestMatch is the length of the shortest value that a matcher can hold.
	shortestMatch = 7
	// shortestInWord is the length from which a value also counts inside a longer word.
	shortestInWord = 16
	filterBits     = 20
)

// matcher finds any of a growing set of values in a text, in time that does not depend on the
// size of the set. It is a radix tree, because Aho-Corasick would be rebuilt for every new value.
type matcher struct {
	root radixNode
	// filter has a bit for the first bytes of each value, so most positions need no walk of the tree.
	filter []uint64
}

type radixNode struct {
	label    string // the bytes between its parent and it
	terminal bool   // a value ends here
	initials []byte // the first byte of each child's label
	children []*radixNode
}

// filterBit locates the bit for the last shortestMatch bytes that were shifted into window.
func filterBit(window uint64) (word, bit uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := window << (64 - 8*shortestMatch) >> 8 * goldenRatio >> (64 - filterBits)
	return hash / 64, 1 << (hash % 64)
}

func (m *matcher) add(value string) {
	if m.filter == nil {
		m.filter = make([]uint64, 1<<filterBits/64)
	}
	var window uint64
	for i := range shortestMatch {
		window = window<<8 | uint64(value[i])
	}
	word, bit := filterBit(window)
	m.filter[word] |= bit

	node := &m.root
	for value != "" {
		node = node.descend(value)
		value = value[len(node.label):]
	}
	node.terminal = true
}

// descend returns the child whose label starts value. It adds or splits a child if there is none.
func (n *radixNode) descend(value string) *radixNode {
	i := bytes.IndexByte(n.initials, value[0])
	if i < 0 {
		leaf := &radixNode{label: value}
		n.initials, n.children = append(n.initials, value[0]), append(n.children, leaf)
		return leaf
	}
	child, shared := n.children[i], 0
	for shared < min(len(child.label), len(value)) && child.label[shared] == value[shared] {
		shared++
	}
	if shared < len(child.label) {
		n.children[i] = &radixNode{label: child.label[:shared], initials: []byte{child.label[shared]}, children: []*radixNode{child}}
		child.label = child.label[shared:]
	}
	return n.children[i]
}

func (m *matcher) appendMatches(found []secret, text string) []secret {
	// Two values may overlap, but a search from every byte of a long, repetitive value would be quadratic.
	const longestOverlap = 64
	if m.filter == nil {
		return found
	}
	var window uint64
	resume := 0
	for i := range len(text) {
		window = window<<8 | uint64(text[i])
		start := i + 1 - shortestMatch
		if word, bit := filterBit(window); m.filter[word]&bit == 0 || start < resume {
			continue
		}
		if end := m.longestAt(text, start); end > start {
			found, resume = append(found, secret{span: span{start, end}}), max(start, end-longestOverlap)
		}
	}
	return found
}

// longestAt returns the end of the longest value that stands at start, or start.
func (m *matcher) longestAt(text string, start int) int {
	longest := start
	for node, end := &m.root, start; end < len(text); {
		i := bytes.IndexByte(node.initials, text[end])
		if i < 0 || !strings.HasPrefix(text[end:], node.children[i].label) {
			break
		}
		node = node.children[i]
		end += len(node.label)
		if node.terminal && (end-start >= shortestInWord || standsAlone(text, span{start, end})) {
			longest = end
		}
	}
	return longest
}

// standsAlone reports whether a span is no part of a longer word. An escape or mysql's -p may stand before it.
func standsAlone(text string, s span) bool {
	if s.end < len(text) && isWord(text[s.end]) {
		return false
	}
	const longestEscape = 3
	before := s.start
	for before > max(0, s.start-longestEscape) && isWord(text[before-1]) {
		before--
	}
	lead := text[before:s.start]
	return lead == "" || lead == "-" || lead == "-p" || escapeEnd(text[:before], text[before:s.end]) == len(lead)
}
