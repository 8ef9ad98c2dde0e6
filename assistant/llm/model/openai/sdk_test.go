package openai

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

// BenchmarkSDKTypes compares this package's plain types with the SDK's, on the same data.
func BenchmarkSDKTypes(b *testing.B) {
	request := longConversation()
	plain := Chat{}.body(request)
	var params sdk.ChatCompletionNewParams
	OK(b, json.Unmarshal(model.Encode(plain), &params))
	for _, part := range []struct {
		name       string
		plain, sdk any
	}{
		{"messages", plain.Messages, params.Messages},
		{"tools", plain.Tools, params.Tools},
		{"options", map[string]bool{"include_usage": true}, params.StreamOptions},
		{"reasoning", map[string]string{"effort": "high"}, shared.ReasoningParam{Effort: "high"}},
	} {
		b.Run(part.name+"/plain", func(b *testing.B) { benchmarkEncode(b, part.plain) })
		b.Run(part.name+"/sdk", func(b *testing.B) { benchmarkEncode(b, part.sdk) })
	}

	const chunk = `{"id":"c","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":{"content":""},"finish_reason":null}]}`
	b.Run("chunk/plain", func(b *testing.B) {
		var chunks chatReader
		var reply model.Assembly
		for b.Loop() {
			_ = chunks.read(&reply, gjson.Parse(chunk)) // only a tool call can fail
		}
	})
	b.Run("chunk/sdk", func(b *testing.B) {
		for b.Loop() {
			if err := new(sdk.ChatCompletionChunk).UnmarshalJSON([]byte(chunk)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func benchmarkEncode(b *testing.B, value any) {
	for b.Loop() {
		model.Encode(value)
	}
}

// longConversation has 200 messages of 2 KB each, and 12 tools.
func longConversation() (request model.Request) {
	text := strings.Repeat("\treturn total + \"line\"\n", 90)
	for range 100 {
		request.Messages = append(request.Messages, model.Message{Role: model.User, Text: text}, model.Message{Role: model.Assistant, Text: text})
	}
	schema := map[string]any{"type": "object", "properties": map[string]any{"path": map[string]any{"type": "string"}}}
	for i := range 12 {
		request.Tools = append(request.Tools, model.Tool{Name: fmt.Sprint("tool", i), Description: text[:200], Parameters: schema})
	}
	return request
}
