package model

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"

	maxHeldBytes = 100 // of white space that may yet be followed by the tag
)

// ThinkSplitter moves a leading <think> block out of a reply's text, for servers that do
// not separate reasoning themselves.
type ThinkSplitter struct {
	held  string
	state int
}

const (
	undecided = iota
	thinking
	thought
	answering
)

// Split takes the next text, and returns what is now certain.
func (s *ThinkSplitter) Split(text string) (delta Delta) {
	text, s.held = s.held+text, ""
	if s.state == undecided {
		start := strings.TrimLeft(text, " \r\n")
		switch {
		case strings.HasPrefix(start, thinkOpen):
			s.state, text = thinking, start[len(thinkOpen):]
		case strings.HasPrefix(thinkOpen, start) && len(text) < maxHeldBytes:
			s.held = text
			return delta
		default:
			s.state = answering
		}
	}
	if s.state == thinking {
		reasoning, rest, closed := strings.Cut(text, thinkClose)
		if i := strings.LastIndexByte(text, '<'); !closed && i >= 0 && strings.HasPrefix(thinkClose, text[i:]) {
			reasoning, s.held = text[:i], text[i:]
		}
		if delta.Reasoning, text = reasoning, rest; closed {
			s.state = thought
		}
	}
	if s.state == thought {
		if text = strings.TrimLeft(text, "\r\n"); text != "" {
			s.state = answering
		}
	}
	delta.Text = text
	return delta
}

// Rest returns what was still held when the reply ended.
func (s *ThinkSplitter) Rest() Delta {
	if s.state == thinking {
		return Delta{Reasoning: s.held}
	}
	return Delta{Text: s.held}
}
