package model

import (
	"context"
	"strings"
)

// UnopenedThinking separates reasoning that ends in </think> but has no opening tag. Many chat templates
// put that tag into the prompt, so the reasoning looks like the answer until it ends.
type UnopenedThinking struct {
	Model
	// Expected is whether the model's last reply began so. The next is then passed on as reasoning from its start.
	Expected Flag
}

// Flag is a fact that outlasts a call.
type Flag interface {
	Load() bool
	Store(bool)
}

// Stream implements Model.
func (u UnopenedThinking) Stream(ctx context.Context, request Request, receive func(Delta)) (Reply, error) {
	splitter := &unopenedSplitter{receive: receive, expected: u.Expected.Load() && request.Effort != NoEffort}
	reply, err := u.Model.Stream(ctx, request, splitter.add)
	splitter.end(reply.Finish == Stop)
	if reply.Finish == Stop && request.Effort != NoEffort {
		u.Expected.Store(splitter.closed)
	}
	return reply, err
}

type unopenedSplitter struct {
	receive  func(Delta)
	expected bool

	position markdownPosition
	doubtful strings.Builder // what has been passed on, and may prove to be the other kind
	pending  string          // what may become the closing tag
	closed   bool            // the closing tag has come
	settled  bool            // all further text is the answer
}

func (s *unopenedSplitter) add(delta Delta) {
	if delta.Reasoning != "" && !s.closed { // The server separates reasoning itself.
		s.end(true)
	}
	if s.settled || delta.Text == "" {
		s.receive(delta)
		return
	}
	text := delta.Text
	if !s.closed {
		text = s.beforeClose(s.pending + text)
	}
	if text = strings.TrimLeft(text, "\r\n"); text != "" {
		s.settled = true
		s.receive(Delta{Text: text})
	}
}

// beforeClose passes on what comes before the closing tag, and returns what follows it.
func (s *unopenedSplitter) beforeClose(text string) (rest string) {
	at, whole := s.position.findTag(text, thinkTags...)
	s.pass(text[:at])
	s.pending = text[at:]
	if !whole {
		return ""
	}
	rest, s.closed = cutAnyPrefix(s.pending, thinkClosers...)
	if !s.closed { // A pair of tags within the answer is part of the answer.
		s.end(true)
		return ""
	}
	if s.pending = ""; !s.expected && s.doubtful.Len() > 0 {
		s.receive(Delta{WasReasoning: true})
	}
	return rest
}

func (s *unopenedSplitter) pass(text string) {
	s.doubtful.WriteString(text)
	switch {
	case text == "":
	case s.expected:
		s.receive(Delta{Reasoning: text})
	default:
		s.receive(Delta{Text: text})
	}
}

// end stops the search for the tag. If what came was the answer after all, it is passed on as such.
func (s *unopenedSplitter) end(wasAnswer bool) {
	if s.settled || s.closed {
		return
	}
	s.settled = true
	s.pass(s.pending)
	if s.expected && wasAnswer && s.doubtful.Len() > 0 {
		s.receive(Delta{Text: s.doubtful.String()})
	}
}
