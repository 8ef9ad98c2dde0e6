package provider_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/anthropic"
	"aiserve/assistant/llm/model/ollama"
	"aiserve/assistant/llm/model/openai"
)

func FuzzAnyStreamGivesAnErrorOrAReplyThatCanGoBack(f *testing.F) {
	events := func(all ...string) string { return "data: " + strings.Join(all, "\n\ndata: ") + "\n\n" }
	f.Add(uint8(0), events(
		`{"choices":[{"delta":{"content":"<think>a</think>b","reasoning_details":[{"type":"t","text":"x","index":0}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","extra_content":{"k":1},"function":{"name":"run","arguments":"{\"a\":1}"}}]},"finish_reason":"stop"}]}`,
		`{"usage":{"prompt_tokens":9,"completion_tokens":2}}`, "[DONE]"))
	f.Add(uint8(1), events(
		`{"type":"response.output_item.done","item":{"type":"reasoning","id":"r","encrypted_content":"x"}}`, `{"type":"response.output_text.delta","delta":"b"}`,
		`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"run","arguments":"{}"}}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":2}}}`))
	f.Add(uint8(2), events(
		`{"type":"message_start","message":{"usage":{"input_tokens":9,"cache_read_input_tokens":5}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"x"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"run"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"partial_json":"{}"}}`, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`))
	f.Add(uint8(3), `{"message":{"content":"b","tool_calls":[{"function":{"name":"run","arguments":{"a":1}}}]},"done":false}`+"\n"+`{"done":true,"eval_count":2}`)
	f.Add(uint8(3), `{"done":true,"eval_count":9223372036854775807}`)

	var stream atomic.Pointer[string]
	var malformed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		malformed.Store(!json.Valid(body))
		_, _ = io.WriteString(w, *stream.Load())
	}))
	f.Cleanup(server.Close)
	at := model.Server{BaseURL: server.URL + "/v1", IdleTimeout: time.Minute}
	formats := []model.Model{openai.Chat{Server: at}, openai.Responses{Server: at}, anthropic.Messages{Server: at}, ollama.Chat{Server: at}}

	f.Fuzz(func(t *testing.T, format uint8, sent string) {
		stream.Store(&sent)
		m, said := formats[int(format)%len(formats)], model.Message{Role: model.Assistant}
		request := model.Request{Messages: []model.Message{{Role: model.User, Text: "hi"}}}
		reply, err := m.Stream(t.Context(), request, func(delta model.Delta) {
			said.Text, said.Reasoning = said.Text+delta.Text, said.Reasoning+delta.Reasoning
		})
		if u := reply.Usage; min(u.Input, u.Output, u.Cached, u.Written) < 0 || max(u.Input, u.Output) > 1<<32 || (err == nil) == (reply.Finish == "") || reply.Finish != model.Stop && len(reply.Calls) > 0 {
			t.Fatalf("%+v, with the error %v", reply, err)
		}
		said.Calls, said.Opaque = reply.Calls, reply.Opaque
		request.Messages = append(request.Messages, said)
		ids := map[string]bool{"": true}
		for _, call := range reply.Calls {
			if ids[call.ID] || call.Name == "" {
				t.Fatalf("the calls are %+v", reply.Calls)
			}
			ids[call.ID], request.Messages = true, append(request.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: "done"})
		}
		_, _ = m.Stream(t.Context(), request, func(model.Delta) {})
		if malformed.Load() {
			t.Error("the next request is no JSON")
		}
	})
}
