package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

// replyReader reads one response.
type replyReader struct {
	parts     []model.Part
	thinking  strings.Builder // the thinking of the open block
	signature string
	openType  string // the type of the open block
	uncached  int    // input tokens that were neither read from the cache nor written to it
}

func (b *replyReader) read(a *model.Assembly, event gjson.Result) error {
	switch event.Get("type").Str {
	case "message_start":
		b.addUsage(a, event.Get("message.usage"))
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
		details := event.Get("delta.stop_details")
		a.SetFinish(event.Get("delta.stop_reason").Str, cmp.Or(details.Get("explanation").Str, details.Get("category").Str))
		b.addUsage(a, event.Get("usage"))
	case "message_stop":
		a.Done = true
	}
	return nil
}

func (b *replyReader) start(a *model.Assembly, started, index gjson.Result) error {
	b.stop()
	b.openType = started.Get("type").Str
	switch b.openType {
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
func (b *replyReader) stop() {
	if b.openType == "thinking" && b.signature != "" {
		item := model.Encode(map[string]string{"type": "thinking", "thinking": b.thinking.String(), "signature": b.signature})
		b.parts = append(b.parts, model.Part{Kind: model.ReasoningPart, Item: item})
	}
	b.openType, b.signature = "", ""
	b.thinking.Reset()
}

// addUsage records the running totals of usage. An event may give only some of them.
func (b *replyReader) addUsage(a *model.Assembly, usage gjson.Result) {
	b.uncached = cmp.Or(model.Count(usage, "input_tokens"), b.uncached)
	a.Usage.Cached = cmp.Or(model.Count(usage, "cache_read_input_tokens"), a.Usage.Cached)
	a.Usage.Written = cmp.Or(model.Count(usage, "cache_creation_input_tokens"), a.Usage.Written)
	a.Usage.Output = cmp.Or(model.Count(usage, "output_tokens"), a.Usage.Output)
	a.Usage.Input = b.uncached + a.Usage.Cached + a.Usage.Written
}

// opaque is the digest of the conversation that the reply was made in, and then its parts.
func (b *replyReader) opaque(digest string) string {
	if !slices.ContainsFunc(b.parts, func(part model.Part) bool { return part.Kind == model.ReasoningPart }) {
		return ""
	}
	return digest + string(model.Encode(b.parts))
}
