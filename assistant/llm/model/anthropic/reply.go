package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

// blocks reads one response.
type blocks struct {
	parts     []model.Part
	thinking  strings.Builder // of the open block
	signature string
	open      string // its type
	fresh     int    // input tokens that no cache had to do with
}

func (b *blocks) read(a *model.Assembly, event gjson.Result) error {
	switch event.Get("type").Str {
	case "message_start":
		b.count(a, event.Get("message.usage"))
	case "content_block_start":
		return b.start(a, event.Get("content_block"), event.Get("index"))
	case "content_block_delta":
		delta := event.Get("delta")
		a.AddText(delta.Get("text").Str)
		a.AddReasoning(delta.Get("thinking").Str)
		b.thinking.WriteString(delta.Get("thinking").Str)
		b.signature += delta.Get("signature").Str
		if piece := delta.Get("partial_json").Str; piece != "" {
			return a.AddCall(model.Call{Arguments: piece}, event.Get("index"))
		}
	case "content_block_stop":
		b.stop()
	case "message_delta":
		a.Reason = cmp.Or(event.Get("delta.stop_reason").Str, a.Reason)
		b.count(a, event.Get("usage"))
	case "message_stop":
		a.Over = true
	}
	return nil
}

func (b *blocks) start(a *model.Assembly, started, index gjson.Result) error {
	b.stop()
	switch b.open = started.Get("type").Str; b.open {
	case "redacted_thinking":
		b.parts = append(b.parts, model.Part{Kind: model.ReasoningPart, Item: json.RawMessage(started.Raw)})
	case "text":
		b.parts = append(b.parts, model.Part{Kind: model.TextPart})
		a.AddText(started.Get("text").Str)
	case "tool_use":
		b.parts = append(b.parts, model.Part{Kind: model.CallPart})
		call := model.Call{ID: started.Get("id").Str, Name: started.Get("name").Str}
		if input := started.Get("input"); len(input.Map()) > 0 { // some gateways send it whole
			call.Arguments = input.Raw
		}
		return a.AddCall(call, index)
	}
	return nil
}

// stop keeps a block of thinking only if it is signed, since any other would be refused later.
func (b *blocks) stop() {
	if b.open == "thinking" && b.signature != "" {
		item := model.Encode(map[string]string{"type": "thinking", "thinking": b.thinking.String(), "signature": b.signature})
		b.parts = append(b.parts, model.Part{Kind: model.ReasoningPart, Item: item})
	}
	b.open, b.signature = "", ""
	b.thinking.Reset()
}

// count takes totals so far, of which an event may give only some.
func (b *blocks) count(a *model.Assembly, usage gjson.Result) {
	b.fresh = cmp.Or(model.Count(usage, "input_tokens"), b.fresh)
	a.Usage.Cached = cmp.Or(model.Count(usage, "cache_read_input_tokens"), a.Usage.Cached)
	a.Usage.Written = cmp.Or(model.Count(usage, "cache_creation_input_tokens"), a.Usage.Written)
	a.Usage.Output = cmp.Or(model.Count(usage, "output_tokens"), a.Usage.Output)
	a.Usage.Input = b.fresh + a.Usage.Cached + a.Usage.Written
}

// opaque is the digest of the conversation that the reply was made in, and then its parts.
func (b *blocks) opaque(digest string) string {
	if !slices.ContainsFunc(b.parts, func(part model.Part) bool { return part.Kind == model.ReasoningPart }) {
		return ""
	}
	return digest + string(model.Encode(b.parts))
}
