package model

import "slices"

// NoReply stands where a server wants a reply, and the model has had no turn to give one.
func NoReply() Message { return Message{Role: Assistant, Text: "(no reply)"} }

// WithRepliesToResults is for a server that takes no message of the user's straight after a tool's result.
func WithRepliesToResults(messages []Message) (written []Message) {
	for i, message := range messages {
		if i > 0 && message.Role == User && messages[i-1].Role == ToolResult {
			written = append(written, NoReply())
		}
		written = append(written, message)
	}
	return written
}

// AppendJoined appends a message. One of the user's that would follow another becomes a part of that.
func AppendJoined(messages []Message, next Message, separator string) []Message {
	if len(messages) == 0 || next.Role != User || messages[len(messages)-1].Role != User {
		return append(messages, next)
	}
	last := &messages[len(messages)-1]
	last.Text, last.Images = last.Text+separator+next.Text, slices.Concat(last.Images, next.Images)
	return messages
}
