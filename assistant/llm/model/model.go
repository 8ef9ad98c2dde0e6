// Package model is what the rest of aiserve knows of a language model, whatever its wire format.
package model

import "context"

// Model streams one reply. It returns a Reply even with an error, because the usage so far still counts.
type Model interface {
	Stream(ctx context.Context, request Request, receive func(Delta)) (Reply, error)
}

// Request is a conversation to continue.
type Request struct {
	Messages    []Message
	Tools       []Tool
	Unlisted    []Tool   // these are not sent, but the model may know them from a search
	MaxTokens   int      // 0 leaves it to the server
	Temperature *float64 // nil leaves it to the server
	Effort      string   // the reasoning effort; "" leaves it to the server
	WantsCode   bool     // the reply should be a code block, so one that looks like a call is still code
}

// Continues reports whether a later request is likely to extend this one, so that prompt caching is worthwhile.
func (r Request) Continues() bool { return len(r.Tools) > 0 || len(r.Messages) > 2 }

// Message is one message of a request.
type Message struct {
	Role   Role
	Text   string
	Images []Image // only in a user message

	Calls     []Call // only in an assistant message
	Reasoning string // the masked reasoning of that reply, if the same model is asked again
	Opaque    string // the Reply.Opaque of that reply, if the same model is asked again
	CallID    string // in a tool result, the call that it answers
}

// Image is a picture in a message.
type Image struct {
	Name string `json:"name"`
	Type string `json:"type"` // such as image/png
	Data []byte `json:"data"`
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        map[string]any // a JSON schema
}

// Call is the model's request to use a tool.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`       // JSON, unless the model made a mistake
	Extra     string `json:"extra,omitempty"` // JSON that goes back, as it is, to the model that sent it

	AfterText bool `json:"-"` // it was read from the text, after other words, so it may be only an example
}

// Role is who a message is from.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Delta is the next piece of a reply.
type Delta struct {
	Text, Reasoning string
	WasReasoning    bool // all the text so far has proved to be reasoning, and the answer is yet to come
}

// Reply is how a stream ended.
type Reply struct {
	Finish Finish
	Usage  Usage
	Calls  []Call // only if the reply is complete
	Opaque string // what the wire format needs back with this reply, such as signed thinking

	WindowFull bool // with Length: the window has cut the reply off, and not the output limit
	UnreadCall UnreadCall
	Notices    []string // what the user should know of how the request was changed
}

// UnreadCall says why a call that the model has written is not among a reply's calls.
type UnreadCall int

// The reasons for which a call is not read.
const (
	NoUnreadCall    UnreadCall = iota
	CallInText                 // it may be only an example, or its form is unknown
	CallInReasoning            // and no answer follows the reasoning
	CallCutOff
)

// Finish says why a reply ended.
type Finish string

// The ways in which a reply ends. Only Stop means that it is complete.
const (
	Stop        Finish = "stop"
	Length      Finish = "length"
	Cancelled   Finish = "cancelled"
	Interrupted Finish = "interrupted"
)

// Usage counts tokens as the server reported them. Input includes Cached and Written.
type Usage struct {
	Input   int `json:"input"`
	Output  int `json:"output"`
	Cached  int `json:"cached"`
	Written int `json:"written,omitzero"` // tokens written to a prompt cache, where that is charged for
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Output + other.Output, u.Cached + other.Cached, u.Written + other.Written}
}
