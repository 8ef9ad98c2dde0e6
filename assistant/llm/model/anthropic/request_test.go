package anthropic

import (
	"encoding/json"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
	. "aiserve/assistant/workspace/workspacetest"
)

// The SDK drops a field that it does not know, so a request is valid only if it survives a round
// trip through the SDK's types unchanged.
func TestRequestsDecodeAsTheSDKsTypes(t *testing.T) {
	question := []model.Message{{Role: model.System, Text: "Be brief."}, {Role: model.User, Text: "What is here?"}}
	image := model.Image{Type: "image/png", Data: []byte("png")}
	for name, test := range map[string]struct {
		facts   preset.Facts
		request model.Request
		want    []string // shows that the request has the feature under test
	}{
		"a temperature":     {request: model.Request{Messages: question, Temperature: new(0.5)}, want: []string{`"temperature"`, `"system"`}},
		"an image":          {request: model.Request{Messages: []model.Message{{Role: model.User, Images: []model.Image{image}}}}, want: []string{`"base64"`}},
		"adaptive thinking": {request: model.Request{Messages: question, Effort: "high"}, want: []string{`"adaptive"`, `"output_config"`}},
		"a thinking budget": {preset.Facts{Budget: true}, model.Request{Messages: question, Effort: "high"}, []string{`"budget_tokens"`}},
		"no thinking":       {preset.Facts{Toggle: true}, model.Request{Messages: question, Effort: model.NoEffort}, []string{`"disabled"`}},
		"a tool call": {
			request: afterToolCall(question),
			want:    []string{`"input_schema"`, `"signature"`, `"redacted_thinking"`, `"tool_use"`, `"tool_result"`, `"cache_control"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body, _ := Messages{Model: "claude", Facts: test.facts}.body(test.request)
			sent := model.Encode(body)
			Contains(t, string(sent), test.want...)

			var params sdk.MessageNewParams
			OK(t, json.Unmarshal(sent, &params))
			// The SDK adds "stream" as it sends. It has no field for the temperature, which only older models take.
			extra := map[string]any{"stream": true}
			if test.request.Temperature != nil {
				extra["temperature"] = *test.request.Temperature
			}
			params.SetExtraFields(extra)
			Equal(t, canonical(t, params), canonical(t, body))
		})
	}
}

// afterToolCall continues a conversation with signed thinking, a tool call and its result.
func afterToolCall(messages []model.Message) model.Request {
	schema := map[string]any{"type": "object", "properties": map[string]any{"path": map[string]any{"type": "string"}}, "required": []string{"path"}}
	request := model.Request{Messages: messages, Tools: []model.Tool{{Name: "list_dir", Description: "Lists a folder.", Parameters: schema}}}
	_, digest := Messages{}.body(request)
	reply := replyReader{parts: []model.Part{
		{Kind: model.ReasoningPart, Item: json.RawMessage(`{"type":"thinking","thinking":"hm","signature":"signed"}`)},
		{Kind: model.ReasoningPart, Item: json.RawMessage(`{"type":"redacted_thinking","data":"sealed"}`)},
	}}
	call := model.Call{ID: "toolu_1", Name: "list_dir", Arguments: `{"path":"."}`}
	request.Messages = append(request.Messages,
		model.Message{Role: model.Assistant, Text: "Looking.", Calls: []model.Call{call}, Opaque: reply.opaque(digest)},
		model.Message{Role: model.ToolResult, CallID: call.ID, Text: "a.go"})
	return request
}

// canonical encodes a value with its keys sorted.
func canonical(t *testing.T, value any) string {
	t.Helper()
	var decoded any
	OK(t, json.Unmarshal(model.Encode(value), &decoded))
	expandToolResults(decoded)
	return string(model.Encode(decoded))
}

// expandToolResults rewrites a result that is a string as one text block. The API takes both
// forms, but the SDK writes only the second.
func expandToolResults(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			expandToolResults(item)
		}
	case map[string]any:
		if text, ok := value["content"].(string); ok && value["type"] == "tool_result" {
			value["content"] = []any{map[string]any{"type": "text", "text": text}}
		}
		for _, item := range value {
			expandToolResults(item)
		}
	}
}
