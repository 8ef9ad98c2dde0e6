package model

import (
	"slices"
	"strings"
)

// The tokens of gpt-oss's format, in which a reply is a series of messages, each on a channel.
const (
	messageStart = "<|start|>"
	channelStart = "<|channel|>"
	bodyStart    = "<|message|>"

	maxHeaderBytes = 300
)

var messageEnds = []string{"<|end|>", "<|return|>"}

// channelSplitter reads gpt-oss's channels, for servers that pass them on as text. A message
// to a tool is left as it is, for TextCalls.
type channelSplitter struct {
	pending string
	state   channelState
}

type channelState int

const (
	beforeMessage channelState = iota
	inAnalysis
	inAnswer
	outsideChannels // all further text is left as it is
)

// split takes the next text, and passes on what is now certain.
func (s *channelSplitter) split(text string, pass func(Delta)) {
	s.pending += text
	for progress := true; progress && s.pending != ""; {
		if s.state == beforeMessage {
			progress = s.readHeader()
		} else {
			progress = s.readBody(pass)
		}
	}
}

func (s *channelSplitter) readHeader() (progress bool) {
	header, body, whole := strings.Cut(s.pending, bodyStart)
	switch {
	case !mayStartWith(header, messageStart, channelStart) || len(header) > maxHeaderBytes || whole && strings.Contains(header, "to="):
		s.state = outsideChannels
	case !whole:
		return false
	case strings.Contains(header, "analysis"):
		s.state, s.pending = inAnalysis, body
	default:
		s.state, s.pending = inAnswer, body
	}
	return true
}

func (s *channelSplitter) readBody(pass func(Delta)) (progress bool) {
	for i := 0; i < len(s.pending) && s.state != outsideChannels; i++ {
		if rest := s.pending[i:]; rest[0] == '<' && mayStartWith(rest, messageEnds...) {
			s.pending = s.pending[:i]
			pass(s.rest())
			if s.pending, progress = cutAnyPrefix(rest, messageEnds...); progress {
				s.state = beforeMessage
			}
			return progress
		}
	}
	pass(s.rest())
	return false
}

// rest gives up what is held.
func (s *channelSplitter) rest() (delta Delta) {
	if s.state == inAnalysis {
		delta.Reasoning, s.pending = s.pending, ""
	} else {
		delta.Text, s.pending = s.pending, ""
	}
	return delta
}

// mayStartWith reports whether text starts with one of the prefixes, or may once it is longer.
func mayStartWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) || strings.HasPrefix(prefix, text) })
}

func cutAnyPrefix(text string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found = strings.CutPrefix(text, prefix); found {
			return rest, true
		}
	}
	return text, false
}
