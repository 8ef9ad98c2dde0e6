package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

// Responses is one model on a server of the Responses API. Nothing is stored there, so reasoning
// comes encrypted and goes back with each request.
type Responses struct {
	model.Server
	Model string
	Facts preset.Facts
}

// Stream implements model.Model.
func (r Responses) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	body := r.body(request)
	var output responsesReader
	reply, err := stream(ctx, r.Server, "responses", body, output.read, receive)
	if refusal, ok := errors.AsType[*model.ServerError](err); ok && refusal.Status == http.StatusBadRequest && refusal.Mentions("summar") {
		body.Reasoning.Summary = "" // only a verified organisation may see reasoning summaries
		reply, err = stream(ctx, r.Server, "responses", body, output.read, receive)
	}
	reply.CheckLimits(reply.Usage, body.MaxTokens, r.Facts.Window)
	if reply.Finish == model.Stop && len(output.parts) > 0 && !output.notReplayable {
		reply.Opaque = string(model.Encode(output.parts))
	}
	return reply, err
}

type responsesBody struct {
	Model       string                         `json:"model"`
	Stream      bool                           `json:"stream"`
	Store       bool                           `json:"store"`
	Include     []responses.ResponseIncludable `json:"include,omitzero"`
	MaxTokens   int                            `json:"max_output_tokens,omitzero"`
	Temperature *float64                       `json:"temperature,omitzero"`
	Reasoning   shared.ReasoningParam          `json:"reasoning,omitzero"`
	Tools       []function                     `json:"tools,omitzero"`
	Input       []any                          `json:"input"`
}

type function struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  map[string]any `json:"parameters"`
	Strict      bool           `json:"strict"` // always false, since true would make every parameter required
}

type item struct {
	Type      string     `json:"type,omitzero"`
	ID        string     `json:"id,omitzero"`
	Role      model.Role `json:"role,omitzero"`
	Phase     string     `json:"phase,omitzero"`
	Status    string     `json:"status,omitzero"`
	Content   []content  `json:"content,omitzero"`
	CallID    string     `json:"call_id,omitzero"`
	Name      string     `json:"name,omitzero"`
	Arguments string     `json:"arguments,omitzero"`
	Output    *string    `json:"output,omitzero"`
}

type content struct {
	Type        string `json:"type"`
	Text        string `json:"text,omitzero"`
	Annotations []any  `json:"annotations,omitzero"`
	Image       string `json:"image_url,omitzero"`
	Detail      string `json:"detail,omitzero"`
}

func (r Responses) body(request model.Request) responsesBody {
	body := responsesBody{Model: r.Model, Stream: true, Temperature: request.Temperature}
	if request.MaxTokens > 0 {
		const apiMinimum = 16
		body.MaxTokens = max(request.MaxTokens, apiMinimum)
	}
	body.Reasoning.Effort = shared.ReasoningEffort(request.Effort)
	if request.Effort != model.NoEffort && (request.Effort != "" || len(r.Facts.Efforts) > 0) {
		body.Reasoning.Summary = shared.ReasoningSummaryAuto
		body.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, function{Type: "function", Name: tool.Name, Description: tool.Description, Parameters: tool.Schema()})
	}
	for _, message := range (model.IDRule{MaxLength: 64, Punctuation: "_-"}).Apply(request.Messages) {
		switch message.Role {
		case model.Assistant:
			body.Input = append(body.Input, replyItems(message)...)
		case model.ToolResult:
			body.Input = append(body.Input, item{Type: "function_call_output", CallID: message.CallID, Output: new(message.Text)})
		default:
			sent := item{Type: "message", Role: message.Role}
			for _, image := range message.Images {
				sent.Content = append(sent.Content, content{Type: "input_image", Image: image.URL(), Detail: "auto"})
			}
			if message.Text != "" {
				sent.Content = append(sent.Content, content{Type: "input_text", Text: message.Text})
			}
			body.Input = append(body.Input, sent)
		}
	}
	return body
}

func replyItems(message model.Message) (items []any) {
	for _, part := range message.Parts(message.Opaque) {
		if part.Kind == model.ReasoningPart {
			items = append(items, part.Item)
			continue
		}
		kept := gjson.ParseBytes(part.Item)
		sent := item{ID: kept.Get("id").Str, Phase: kept.Get("phase").Str}
		if part.Kind == model.TextPart {
			sent.Type, sent.Role, sent.Status = "message", model.Assistant, "completed"
			sent.Content = []content{{Type: "output_text", Text: message.Text, Annotations: []any{}}}
		} else {
			sent.Type, sent.CallID, sent.Name, sent.Arguments = "function_call", part.Call.ID, part.Call.Name, string(part.Call.Object())
		}
		items = append(items, sent)
	}
	return items
}

// responsesReader reads one response.
type responsesReader struct {
	parts         []model.Part
	notReplayable bool // it has reasoning with no encrypted content, which cannot be sent back
	hasText       bool // a message item has ended
}

func (o *responsesReader) read(a *model.Assembly, event gjson.Result) error {
	switch event.Get("type").Str {
	case "response.output_text.delta", "response.refusal.delta":
		a.AddText(event.Get("delta").Str)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		a.AddReasoning(event.Get("delta").Str)
	case "response.reasoning_summary_part.done":
		a.AddReasoning("\n\n")
	case "response.output_item.added":
		if event.Get("item.type").Str == "message" && o.hasText {
			a.AddText("\n\n")
		}
	case "response.output_item.done":
		return o.add(a, event.Get("item"))
	case "response.completed", "response.incomplete", "response.failed":
		response := event.Get("response")
		usage := response.Get("usage")
		a.Usage = model.Usage{
			Input: model.Count(usage, "input_tokens"), Output: model.Count(usage, "output_tokens"),
			Cached: model.Count(usage, "input_tokens_details.cached_tokens"), Written: model.Count(usage, "input_tokens_details.cache_write_tokens"),
		}
		if failure := response.Get("error"); failure.IsObject() {
			return model.ParseError(http.StatusOK, failure.Raw)
		}
		if event.Get("type").Str != "response.completed" || response.Get("status").Str == "incomplete" {
			a.SetFinish(cmp.Or(response.Get("incomplete_details.reason").Str, "incomplete"), "")
		}
		a.SetFinish("completed", "")
		a.Done = true
	}
	return nil
}

// add takes a finished item. Reasoning is paired with the id of the item after it, so ids are kept.
func (o *responsesReader) add(a *model.Assembly, done gjson.Result) error {
	part := model.Part{Item: model.Encode(item{ID: done.Get("id").Str, Phase: done.Get("phase").Str})}
	switch done.Get("type").Str {
	case "reasoning":
		// The summary is left out, since this is stored unmasked.
		part = model.Part{Kind: model.ReasoningPart, Item: json.RawMessage(done.Get(`{type,id,encrypted_content,"summary":![]}`).Raw)}
		o.notReplayable = o.notReplayable || done.Get("encrypted_content").Str == ""
	case "message":
		part.Kind, o.hasText = model.TextPart, true
	case "function_call":
		part.Kind = model.CallPart
	default:
		return nil
	}
	o.parts = append(o.parts, part)
	if part.Kind != model.CallPart {
		return nil
	}
	return a.AddCall(model.Call{ID: done.Get("call_id").Str, Name: done.Get("name").Str, Arguments: cmp.Or(done.Get("arguments").Str, "{}")}, gjson.Result{})
}
