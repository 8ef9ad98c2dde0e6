package model

import "strings"

// markdownPosition follows a text as it arrives, to tell a model's own tags from those that it only quotes.
type markdownPosition struct {
	fence    string // the fence of the open code block, or ""
	head     []byte // the start of the current line
	ticks    int    // the backticks in the current line
	previous byte
}

// maxLineHead is enough of a line to see whether it is a fence.
const maxLineHead = 64

func (p *markdownPosition) advance(next byte) {
	p.previous = next
	if next == '\n' {
		p.endLine()
		return
	}
	if len(p.head) < maxLineHead {
		p.head = append(p.head, next)
	}
	if next == '`' {
		p.ticks++
	}
}

func (p *markdownPosition) endLine() {
	line := strings.TrimSpace(string(p.head))
	var fence string
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	}
	switch {
	case p.fence == "" && fence != "" && p.ticks <= len(fence):
		p.fence = fence
	case p.fence != "" && fence == line && strings.HasPrefix(fence, p.fence):
		p.fence = ""
	}
	p.head, p.ticks = p.head[:0], 0
}

// quoted reports whether a tag that starts here is code, a quotation or a word in a sentence.
func (p *markdownPosition) quoted() bool {
	return p.fence != "" || p.ticks%2 == 1 || len(p.head) > 0 && strings.IndexByte(" \t\"'([*>", p.previous) >= 0
}

// findTag advances to the first of the tags that is not quoted, and returns its index in text. If text
// ends in what may become one, it returns that index and false. Otherwise it returns len(text) and false.
func (p *markdownPosition) findTag(text string, tags ...string) (index int, whole bool) {
	for i := range len(text) {
		for _, tag := range tags {
			if text[i] != tag[0] || p.quoted() {
				continue
			}
			if whole = strings.HasPrefix(text[i:], tag); whole || strings.HasPrefix(tag, text[i:]) {
				return i, whole
			}
		}
		p.advance(text[i])
	}
	return len(text), false
}
