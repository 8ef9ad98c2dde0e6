package model

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// TextCalls reads the calls of tools that a model has written into its text, and that its server has
// not understood. Calls in a model's own tags count if nothing but calls follows them. Bare JSON and
// a code block count only as the whole reply. Anything else explains a call, and stays text.
type TextCalls struct{ Model }

// Stream implements Model.
func (t TextCalls) Stream(ctx context.Context, request Request, receive func(Delta)) (Reply, error) {
	if len(request.Tools) == 0 {
		return t.Model.Stream(ctx, request, receive)
	}
	filter := &callFilter{request: request, receive: receive}
	reply, err := t.Model.Stream(ctx, request, filter.add)
	if reply.Finish == Stop && len(reply.Calls) == 0 {
		reply.Calls = filter.takeCalls()
		reply.UnreadCall = len(reply.Calls) == 0 && !request.WantsCode && mentionsCall(filter.text.String(), request.Tools)
	}
	filter.release(filter.text.Len())
	return reply, err
}

// callFilter passes text on at once, up to the place where calls may begin.
type callFilter struct {
	request Request
	receive func(Delta)

	text     strings.Builder
	released int // how much of the text has been passed on
	position markdownPosition
	state    filterState
}

type filterState int

const (
	atReplyStart filterState = iota // the whole reply may be calls with no tags
	beforeTag
	holdingCalls
	passingAll
)

// untaggedLookahead is how much of a reply may be held back before it must have named a tool.
const untaggedLookahead = 160

var untaggedStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^\\s*(?:`{0,2}$|```\\w*\\s*$|```(?:json|xml|tool\\w*)?\\s*[\\[{<]|\\[?\\s*(?:$|\\{))")
})

func (f *callFilter) add(delta Delta) {
	if delta.WasReasoning {
		f.release(f.text.Len())
		*f = callFilter{request: f.request, receive: f.receive}
	}
	f.text.WriteString(delta.Text)
	if delta.Text = ""; delta != (Delta{}) {
		f.receive(delta)
	}
	text := f.text.String()
	if f.state == atReplyStart {
		f.state = f.classifyStart(text)
	}
	if f.state == beforeTag {
		at, whole := f.position.findTag(text[f.released:], callTags...)
		if f.release(f.released + at); whole {
			f.state = holdingCalls
		}
	}
	if f.state == passingAll || len(text)-f.released > maxArgumentBytes {
		f.state = passingAll
		f.release(len(text))
	}
}

func (f *callFilter) classifyStart(text string) filterState {
	start := text[:min(len(text), untaggedLookahead)]
	switch {
	case !untaggedStart().MatchString(start):
		return beforeTag
	case len(start) < untaggedLookahead:
		return atReplyStart
	case slices.ContainsFunc(f.request.Tools, func(tool Tool) bool { return strings.Contains(start, tool.Name) }):
		return holdingCalls
	}
	return beforeTag
}

// release passes the text on up to an index.
func (f *callFilter) release(end int) {
	if text := f.text.String()[f.released:end]; text != "" {
		f.released = end
		f.receive(Delta{Text: text})
	}
}

// takeCalls returns the calls that the held text consists of. That text is then never passed on.
func (f *callFilter) takeCalls() []Call {
	held := strings.TrimSpace(f.text.String()[f.released:])
	_, tagged := cutAnyPrefix(held, callTags...)
	if f.state != holdingCalls && f.state != atReplyStart || !tagged && f.request.WantsCode {
		return nil
	}
	calls := parseCalls(withoutFences(held), f.request.Tools)
	unknown := func(call Call) bool { return !offers(f.request.Tools, call.Name) }
	if len(calls) == 0 || !tagged && slices.ContainsFunc(calls, unknown) || f.repeatsInput(withoutFences(held)) {
		return nil
	}
	f.released = f.text.Len()
	return withIDs(calls)
}

// repeatsInput reports whether text was in a question or a result. A model that shows a file has not chosen the calls in it.
func (f *callFilter) repeatsInput(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	text = squeeze(text)
	return slices.ContainsFunc(f.request.Messages, func(message Message) bool {
		return (message.Role == User || message.Role == ToolResult) && strings.Contains(squeeze(message.Text), text)
	})
}

var fenceLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^```\\w*") })

// withoutFences unwraps a text that is one code block.
func withoutFences(text string) string {
	if opening := fenceLine().FindString(text); opening != "" {
		return strings.TrimSuffix(text[len(opening):], "```")
	}
	return text
}

var namedCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters)"|<function=([\w.-]+)>|to=functions\.([\w.-]+)|<tool_call>\s*([\w.-]+)`)
})

// mentionsCall reports whether a call of one of the tools is anywhere in text.
func mentionsCall(text string, tools []Tool) bool {
	return slices.ContainsFunc(namedCall().FindAllStringSubmatch(text, maxCalls), func(match []string) bool {
		return offers(tools, strings.Join(match[1:], ""))
	})
}

func offers(tools []Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name })
}

// callReminder follows every question, and not only the last, so that a request still extends the one before.
// Without it, a small model tells the user how to call a tool.
const callReminder = "\n\n(If this needs a tool, call it yourself: reply with only <tool_call>{\"name\": ..., \"arguments\": ...}</tool_call>, with no explanation and no code block.)"

// WithCallsAsText writes calls and their results in Hermes tags, for a chat template that would leave the calls out.
func WithCallsAsText(messages []Message) (written []Message) {
	for _, message := range messages {
		for _, call := range message.Calls {
			message.Text += "\n<tool_call>\n{\"name\": " + string(Encode(call.Name)) + ", \"arguments\": " + string(call.Object()) + "}\n</tool_call>"
		}
		switch message.Calls = nil; message.Role {
		case User:
			message.Text += callReminder
		case ToolResult:
			message = Message{Role: User, Text: "<tool_response>\n" + message.Text + "\n</tool_response>"}
		}
		written = AppendJoined(written, message, "\n")
	}
	return written
}
