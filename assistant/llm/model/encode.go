package model

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Encode writes plain data as JSON. It is several times faster than the SDKs' encoders, which
// would make a long conversation slow to send.
func Encode(body any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		panic(err) // raw JSON is checked before it goes into a body
	}
	return bytes.TrimSpace(encoded.Bytes())
}

// URL is the image as a data URL.
func (i Image) URL() string {
	return "data:" + i.Type + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

// Function is a tool as Chat Completions and Ollama take it.
type Function struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  map[string]any `json:"parameters"`
	} `json:"function"`
}

// FunctionCall is a call as Chat Completions writes it.
type FunctionCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitzero"`
}

// FunctionCall returns the call in that form, without Extra, which only the model that made the call may get back.
func (c Call) FunctionCall() FunctionCall {
	made := FunctionCall{ID: c.ID, Type: "function"}
	made.Function.Name, made.Function.Arguments = c.Name, string(c.Object())
	return made
}

// Functions lists the request's tools.
func (r Request) Functions() (functions []Function) {
	for _, tool := range r.Tools {
		each := Function{Type: "function"}
		each.Function.Name, each.Function.Description, each.Function.Parameters = tool.Name, tool.Description, tool.Schema()
		functions = append(functions, each)
	}
	return functions
}

// Schema is the tool's parameters, which servers demand even of a tool that has none.
func (t Tool) Schema() map[string]any {
	if t.Parameters == nil {
		return map[string]any{"type": "object", "properties": map[string]any{}}
	}
	return t.Parameters
}

// Part is one piece of a reply, for the formats that want their reasoning back in its place.
// A Reply.Opaque keeps the order of the pieces; the text and the calls come from the history, masked.
type Part struct {
	Kind PartKind        `json:"kind"`
	Item json.RawMessage `json:"item,omitempty"` // the wire format's own data for the part
	Call Call            `json:"-"`
}

// PartKind says what a part is.
type PartKind string

// The kinds of part.
const (
	ReasoningPart PartKind = "reasoning"
	TextPart      PartKind = "text"
	CallPart      PartKind = "call"
)

// Parts puts the message's text and calls into the order that a JSON list of parts gives. The text
// takes the place of the first text part. Text and calls that the list does not place come last.
func (m Message) Parts(order string) (parts []Part) {
	textPending, calls := strings.TrimSpace(m.Text) != "", m.Calls
	if !gjson.Valid(order) {
		order = ""
	}
	for _, kept := range gjson.Parse(order).Array() {
		part := Part{Kind: PartKind(kept.Get("kind").Str), Item: json.RawMessage(kept.Get("item").Raw)}
		switch {
		case part.Kind == TextPart && textPending:
			textPending = false
		case part.Kind == CallPart && len(calls) > 0:
			part.Call, calls = calls[0], calls[1:]
		case part.Kind != ReasoningPart || len(part.Item) == 0:
			continue
		}
		parts = append(parts, part)
	}
	if textPending {
		parts = append(parts, Part{Kind: TextPart})
	}
	for _, call := range calls {
		parts = append(parts, Part{Kind: CallPart, Call: call})
	}
	return parts
}
