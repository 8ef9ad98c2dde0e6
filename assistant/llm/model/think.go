package model

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"

	maxHeldBytes = 100 // how much leading white space is held back in case the tag follows
)

// ThinkSplitter moves a leading <think> block out of a reply's text, for servers that do
// not separate reasoning themselves.
type ThinkSplitter struct {
	pending string
	state   int
}

const (
	undecided     = iota // the text so far may still become the opening tag
	thinking             // inside the block
	afterThinking        // after the block, where blank lines are dropped
	answering
)

// Split takes the next text, and returns what is now certain.
func (s *ThinkSplitter) Split(text string) (delta Delta) {
	text, s.pending = s.pending+text, ""
	if s.state == undecided {
		start := strings.TrimLeft(text, " \r\n")
		switch {
		case strings.HasPrefix(start, thinkOpen):
			s.state, text = thinking, start[len(thinkOpen):]
		case strings.HasPrefix(thinkOpen, start) && len(text) < maxHeldBytes:
			s.pending = text
			return delta
		default:
			s.state = answering
		}
	}
	if s.state == thinking {
		reasoning, rest, closed := strings.Cut(text, thinkClose)
		if i := strings.LastIndexByte(text, '<'); !closed && i >= 0 && strings.HasPrefix(thinkClose, text[i:]) {
			reasoning, s.pending = text[:i], text[i:]
		}
		delta.Reasoning, text = reasoning, rest
		if closed {
			s.state = afterThinking
		}
	}
	if s.state == afterThinking {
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
		return Delta{Reasoning: s.pending}
	}
	return Delta{Text: s.pending}
}
