package openai

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

// These are the Opaque of a reply whose reasoning goes back as text, in the field that it came in.
const (
	inReasoningContent = "reasoning_content" // even if it is empty
	inReasoning        = "reasoning"
	inBothFields       = "reasoning_content reasoning"
)

// chatReader reads one Chat Completions response.
type chatReader struct {
	sentReasoningContent, sentReasoning bool

	completionTokens int // some servers leave reasoning out of these, and of the output limit

	details []map[string]any // OpenRouter's form of signed reasoning
}

func (c *chatReader) read(a *model.Assembly, chunk gjson.Result) error {
	choice := chunk.Get("choices.0")
	for _, usage := range []gjson.Result{choice.Get("usage"), chunk.Get("usage")} { // Moonshot uses the first
		if usage.IsObject() {
			a.Usage, c.completionTokens = chatUsage(usage), model.Count(usage, "completion_tokens")
		}
	}
	native := choice.Get("native_finish_reason").Str // OpenRouter gives the provider's own reason too
	if meansIncomplete(native) {
		a.SetFinish(native, "")
	}
	a.SetFinish(choice.Get("finish_reason").Str, native)
	delta := choice.Get("delta")
	if !delta.Exists() {
		delta = choice.Get("message") // from a server that does not stream
	}
	thought := delta.Get("reasoning_content")
	c.sentReasoningContent = c.sentReasoningContent || thought.Type == gjson.String
	c.sentReasoning = c.sentReasoning || delta.Get("reasoning").Str != ""
	a.AddReasoning(cmp.Or(thought.Str, delta.Get("reasoning").Str))
	for _, piece := range delta.Get("reasoning_details").Array() {
		c.addDetail(piece)
	}
	for _, piece := range delta.Get("tool_calls").Array() {
		call := model.Call{ID: piece.Get("id").Str, Name: piece.Get("function.name").Str, Extra: piece.Get("extra_content").Raw}
		call.Arguments = piece.Get("function.arguments").String() // text, or from some servers an object
		if err := a.AddCall(call, piece.Get("index")); err != nil {
			return err
		}
	}
	content := delta.Get("content")
	a.AddText(content.Str + delta.Get("refusal").Str)
	if content.IsArray() { // Mistral
		for _, piece := range content.Array() {
			a.AddReasoning(piece.Get("thinking.0.text").Str)
			a.AddText(piece.Get("text").Str)
		}
	}
	if choice.Get("error").Type != gjson.Null { // OpenRouter, when its provider fails in mid-stream
		return model.ParseError(http.StatusOK, choice.Raw)
	}
	return nil
}

// meansIncomplete reports whether a provider's own reason overrules a gateway's "stop". An unknown one
// does not, since each provider has its own word for a complete reply.
func meansIncomplete(native string) bool {
	finish, _ := model.ReadFinish(native, "")
	native = strings.ToLower(native)
	return finish == model.Length || strings.HasPrefix(native, "malformed") ||
		slices.Contains([]string{"recitation", "safety", "blocklist", "prohibited_content", "spii", "content_filter", "refusal", "error"}, native)
}

func chatUsage(usage gjson.Result) model.Usage {
	input := model.Count(usage, "prompt_tokens")
	return model.Usage{
		// Gemini charges for reasoning, and counts it only in the total.
		Input: input, Output: max(model.Count(usage, "completion_tokens"), model.Count(usage, "total_tokens")-input),
		Cached:  model.Count(usage, "prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens"),
		Written: model.Count(usage, "prompt_tokens_details.cache_write_tokens"),
	}
}

// addDetail joins the pieces of a block of reasoning, whose signature comes in the last.
func (c *chatReader) addDetail(piece gjson.Result) {
	fields, ok := piece.Value().(map[string]any)
	if !ok {
		return
	}
	if len(c.details) == 0 || piece.Get("data").Exists() || !continues(c.details[len(c.details)-1], piece) {
		c.details = append(c.details, fields)
		return
	}
	last := c.details[len(c.details)-1]
	for name, value := range fields {
		if name == "text" || name == "summary" {
			before, _ := last[name].(string)
			last[name] = before + piece.Get(name).Str
		} else if value != nil && value != "" {
			last[name] = value
		}
	}
}

func continues(block map[string]any, piece gjson.Result) bool {
	index, _ := block["index"].(float64)
	return block["type"] == piece.Get("type").Str && index == piece.Get("index").Num
}

func (c *chatReader) opaque() string {
	switch {
	case len(c.details) > 0:
		return string(model.Encode(c.details))
	case c.sentReasoningContent && c.sentReasoning:
		return inBothFields
	case c.sentReasoningContent:
		return inReasoningContent
	case c.sentReasoning:
		return inReasoning
	}
	return ""
}
