package model

import (
	"context"
	"slices"
	"strings"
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
	filter := &callFilter{request: request, tools: slices.Concat(request.Tools, request.Unlisted), receive: receive}
	reply, err := t.Model.Stream(ctx, request, filter.add)
	if reply.Finish == Stop && len(reply.Calls) == 0 {
		reply.Calls = filter.takeCalls()
	}
	if len(reply.Calls) == 0 && reply.UnreadCall == NoUnreadCall {
		reply.UnreadCall = filter.unreadCall(reply.Finish)
	}
	filter.release(filter.text.Len())
	return reply, err
}

// callFilter passes text on at once, up to the place where calls may begin.
type callFilter struct {
	request Request
	tools   []Tool // all that can be called
	receive func(Delta)

	reasoning strings.Builder
	text      strings.Builder
	released  int // how much of the text has been passed on
	position  markdownPosition
	state     filterState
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

var untaggedStart = pattern("^\\s*(?:`{0,2}$|```\\w*\\s*$|```(?:json|xml|tool\\w*)?\\s*[\\[{<]|```tool_code\\s|\\[?\\s*(?:$|\\{))")

func (f *callFilter) add(delta Delta) {
	if delta.WasReasoning {
		f.release(f.text.Len())
		reasoning := f.text.String()
		*f = callFilter{request: f.request, tools: f.tools, receive: f.receive}
		f.reasoning.WriteString(reasoning)
	}
	f.reasoning.WriteString(delta.Reasoning)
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
	case !untaggedStart().MatchString(start) && !f.mayBePythonList(start):
		return beforeTag
	case len(start) < untaggedLookahead:
		return atReplyStart
	case f.namesTool(start):
		return holdingCalls
	}
	return beforeTag
}

// mayBePythonList reports whether a text starts like [read_file(…)], or may once it is longer.
func (f *callFilter) mayBePythonList(start string) bool {
	inside, isList := strings.CutPrefix(strings.TrimSpace(start), "[")
	return isList && slices.ContainsFunc(f.tools, func(tool Tool) bool { return mayStartWith(strings.TrimSpace(inside), tool.Name+"(") })
}

func (f *callFilter) namesTool(text string) bool {
	return slices.ContainsFunc(f.tools, func(tool Tool) bool { return strings.Contains(text, tool.Name) })
}

// held returns the text that has not been passed on, and whether it starts with a model's own tag.
func (f *callFilter) held() (text string, tagged bool) {
	text = strings.TrimSpace(f.text.String()[f.released:])
	_, tagged = cutAnyPrefix(text, callTags...)
	return text, tagged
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
	held, tagged := f.held()
	if f.state != holdingCalls && f.state != atReplyStart || !tagged && f.request.WantsCode {
		return nil
	}
	calls := ParseCalls(withoutFences(held), f.tools)
	unknown := func(call Call) bool { return !offers(f.tools, call.Name) }
	if len(calls) == 0 || !tagged && slices.ContainsFunc(calls, unknown) || f.repeatsInput(withoutFences(held)) {
		return nil
	}
	for i := range calls {
		calls[i].AfterText = strings.TrimSpace(f.text.String()[:f.released]) != ""
	}
	f.released = f.text.Len()
	return withIDs(calls)
}

// unreadCall looks for a call in a reply from which none has been taken.
func (f *callFilter) unreadCall(finish Finish) UnreadCall {
	text := strings.TrimSpace(f.text.String())
	held, tagged := f.held()
	begun := tagged && f.namesTool(held) || !f.request.WantsCode && mentionsCall(held, f.tools)
	switch {
	case finish == Length && begun:
		return CallCutOff
	case finish != Stop:
		return NoUnreadCall
	case text == "" && mentionsCall(f.reasoning.String(), f.tools):
		return CallInReasoning
	case begun, !f.request.WantsCode && (mentionsCall(text, f.tools) || strings.HasSuffix(text, hermesClose)):
		return CallInText
	}
	return NoUnreadCall
}

// repeatsInput reports whether text was in a question or a result. A model that shows a file has not chosen the calls in it.
func (f *callFilter) repeatsInput(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	text = squeeze(text)
	return slices.ContainsFunc(f.request.Messages, func(message Message) bool {
		return (message.Role == User || message.Role == ToolResult) && strings.Contains(squeeze(message.Text), text)
	})
}

var fenceLine = pattern("^```\\w*")

// withoutFences unwraps a text that is one code block.
func withoutFences(text string) string {
	if opening := fenceLine().FindString(text); opening != "" {
		return strings.TrimSuffix(text[len(opening):], "```")
	}
	return text
}

var namedCall = pattern(`"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters)"|<function=([\w.-]+)>|(?:to=|begin\|>)functions\.([\w.-]+)|<tool_call>\s*([\w.-]+)` +
	`|invoke name="([\w.-]+)"|function<｜tool▁sep｜>([\w.-]+)|([\w.-]+)(?:\[ARGS\]|<｜tool▁sep｜>)|>call:([\w.-]+)|(?:\[|tool_code\s+(?:print\()?)([\w.-]+)\(\w+=`)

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
