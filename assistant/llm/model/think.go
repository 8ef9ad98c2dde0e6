package model

import (
	"slices"
	"strings"
)

const maxHeldBytes = 100 // how much leading white space is held back in case a tag follows

// The tags around reasoning, pair by pair. The second is Mistral's, and the last is Gemma's.
var (
	thinkOpeners = []string{"<think>", "[THINK]", "<thinking>", "<|channel>thought"}
	thinkClosers = []string{"</think>", "[/THINK]", "</thinking>", "<channel|>"}
	thinkTags    = slices.Concat(thinkOpeners, thinkClosers)
)

// ThinkSplitter moves a leading block of reasoning out of a reply's text, for servers that do
// not separate reasoning themselves.
type ThinkSplitter struct {
	pending string
	state   int
	closer  string // the tag that ends the open block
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
		switch pair := slices.IndexFunc(thinkOpeners, func(tag string) bool { return strings.HasPrefix(start, tag) }); {
		case pair >= 0:
			s.state, s.closer, text = thinking, thinkClosers[pair], start[len(thinkOpeners[pair]):]
		case mayStartWith(start, thinkOpeners...) && len(text) < maxHeldBytes:
			s.pending = text
			return delta
		default:
			s.state = answering
		}
	}
	if s.state == thinking {
		reasoning, rest, closed := strings.Cut(text, s.closer)
		if i := strings.LastIndexByte(text, s.closer[0]); !closed && i >= 0 && strings.HasPrefix(s.closer, text[i:]) {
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
