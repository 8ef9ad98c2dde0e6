package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

// Chat is one model on a Chat Completions server.
type Chat struct {
	model.Server
	preset.Dialect
	Model string
	Facts preset.Facts
}

// Stream implements model.Model.
func (c Chat) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	var chunks chatReader
	reply, err := stream(ctx, c.Server, "chat/completions", c.body(request), chunks.read, receive)
	reply.CheckLimits(reply.Usage, request.MaxTokens, c.Facts.Window)
	reply.CheckLimits(model.Usage{Output: chunks.completionTokens}, request.MaxTokens, 0)
	if len(reply.Calls) > 0 {
		reply.Opaque = chunks.opaque()
	}
	if refusal, ok := errors.AsType[*model.ServerError](err); ok && c.EmptyOverflow && refusal.Code == model.EmptyStream {
		refusal.Message += ", as it does when a request exceeds the context length"
	}
	return reply, err
}

type chatBody struct {
	Model               string                               `json:"model"`
	Stream              bool                                 `json:"stream"`
	StreamOptions       sdk.ChatCompletionStreamOptionsParam `json:"stream_options,omitzero"`
	MaxTokens           int                                  `json:"max_tokens,omitzero"`
	MaxCompletionTokens int                                  `json:"max_completion_tokens,omitzero"`
	Temperature         *float64                             `json:"temperature,omitzero"`
	Effort              shared.ReasoningEffort               `json:"reasoning_effort,omitzero"`
	Thinking            map[string]string                    `json:"thinking,omitzero"`
	EnableThinking      *bool                                `json:"enable_thinking,omitzero"`
	Template            map[string]bool                      `json:"chat_template_kwargs,omitzero"`
	Tools               []model.Function                     `json:"tools,omitzero"`
	Messages            []chatMessage                        `json:"messages"`
}

type chatMessage struct {
	Role             model.Role           `json:"role"`
	Content          any                  `json:"content"` // text, or parts
	ReasoningContent *string              `json:"reasoning_content,omitzero"`
	Reasoning        string               `json:"reasoning,omitzero"`
	Details          json.RawMessage      `json:"reasoning_details,omitzero"`
	Calls            []model.FunctionCall `json:"tool_calls,omitzero"`
	CallID           string               `json:"tool_call_id,omitzero"`
}

type chatPart struct {
	Type         string            `json:"type"`
	Text         string            `json:"text,omitzero"`
	Image        map[string]string `json:"image_url,omitzero"`
	CacheControl map[string]string `json:"cache_control,omitzero"`
}

func (c Chat) body(request model.Request) chatBody {
	body := chatBody{Model: c.Model, Stream: true, Temperature: request.Temperature, Effort: shared.ReasoningEffort(request.Effort), Tools: request.Functions()}
	if !c.NoStreamOptions {
		body.StreamOptions.IncludeUsage = sdk.Bool(true)
	}
	body.MaxTokens = request.MaxTokens
	if c.CompletionTokens {
		body.MaxTokens, body.MaxCompletionTokens = 0, request.MaxTokens
	}
	if request.Effort != "" && c.Switch != "" {
		on := request.Effort != model.NoEffort
		if !on || len(c.Facts.Efforts) == 0 && c.Switch != preset.Template {
			body.Effort = ""
		}
		switch c.Switch {
		case preset.EnableThinking:
			body.EnableThinking = &on
		case preset.Template:
			body.Template = map[string]bool{"enable_thinking": on}
		default:
			body.Thinking = map[string]string{"type": "disabled"}
			if on {
				body.Thinking["type"] = "enabled"
			}
		}
	}
	ids := model.IDRule{MaxLength: 40, Punctuation: "_-.:"}
	if c.ShortIDs {
		ids = model.IDRule{MinLength: 9, MaxLength: 9}
	}
	marks := c.CacheControlPrefix != "" && strings.HasPrefix(c.Model, c.CacheControlPrefix) && request.Continues()
	body.Messages = make([]chatMessage, len(request.Messages))
	for i, message := range ids.Apply(request.Messages) {
		body.Messages[i] = c.message(message, marks && (i == 0 || i == len(request.Messages)-1))
	}
	return body
}

func (c Chat) message(message model.Message, marked bool) chatMessage {
	sent := chatMessage{Role: message.Role, Content: message.Text, CallID: message.CallID}
	if len(message.Images) > 0 || marked && message.Text != "" {
		sent.Content = chatParts(message, marked)
	}
	switch {
	case message.Role == model.Assistant && c.NeedsReasoning:
		sent.ReasoningContent = new(cmp.Or(message.Reasoning, " ")) // Moonshot treats an empty string as missing
	case message.Opaque == inReasoningContent:
		sent.ReasoningContent = new(message.Reasoning)
	case message.Opaque == inReasoning:
		sent.Reasoning = message.Reasoning
	case message.Opaque == inBothFields:
		sent.ReasoningContent, sent.Reasoning = new(message.Reasoning), message.Reasoning
	case strings.HasPrefix(message.Opaque, "[") && gjson.Valid(message.Opaque):
		sent.Details = json.RawMessage(message.Opaque)
	}
	for i, call := range message.Calls {
		made := call.FunctionCall()
		if gjson.Valid(call.Extra) {
			made.Extra = json.RawMessage(call.Extra)
		} else if i == 0 && c.UnsignedCallExtra != "" { // of parallel calls, only the first is signed
			made.Extra = json.RawMessage(c.UnsignedCallExtra)
		}
		sent.Calls = append(sent.Calls, made)
	}
	return sent
}

func chatParts(message model.Message, marked bool) (parts []chatPart) {
	for _, image := range message.Images {
		parts = append(parts, chatPart{Type: "image_url", Image: map[string]string{"url": image.URL()}})
	}
	if message.Text != "" {
		text := chatPart{Type: "text", Text: message.Text}
		if marked {
			text.CacheControl = map[string]string{"type": "ephemeral"}
		}
		parts = append(parts, text)
	}
	return parts
}
