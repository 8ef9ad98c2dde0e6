package provider

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	responsesPath = "/v1/responses"
	completed     = `{"type":"response.completed","response":{"status":"completed","error":null,"usage":{"input_tokens":90,"output_tokens":7,"input_tokens_details":{"cached_tokens":64}}}}`
	textHi        = `{"type":"response.output_text.delta","delta":"Hi"}`
)

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

var (
	respondsHi = events(textHi, itemDone(`{"type":"message","id":"msg_2","phase":"final_answer"}`), completed)
	reasons    = events(
		`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`,
		itemDone(`{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"sealed"}`),
		textHi, itemDone(`{"type":"message","id":"msg_1","phase":"commentary"}`),
		itemDone(`{"type":"function_call","id":"fc_1","call_id":"call_1","name":"list_dir","arguments":"{\"path\":\".\"}"}`), completed,
	)
)

func responsesFault(body gjson.Result) string {
	if body.Get("store").Type != gjson.False || body.Get("tools.0.strict").Type != gjson.False {
		return "this request would be stored, or its schemas taken as strict"
	}
	var calls, results []string
	items := body.Get("input").Array()
	for i, item := range items {
		id := item.Get("call_id").Str
		switch item.Get("type").Str {
		case "reasoning":
			if item.Get("encrypted_content").Str != "sealed" || !item.Get("summary").IsArray() {
				return "The encrypted content for item rs_1 could not be verified."
			} else if !items[i+1].Get("id").Exists() {
				return "Item 'rs_1' of type 'reasoning' was provided without its required following item."
			}
		case "function_call":
			if len(id) > 64 || slices.Contains(calls, id) || item.Get("id").Exists() && !strings.HasPrefix(item.Get("id").Str, "fc_") {
				return "Invalid call: " + item.Raw
			}
			calls = append(calls, id)
		case "function_call_output":
			results = append(results, id)
			if !item.Get("output").Exists() {
				return "Missing required parameter: output"
			}
		default:
			if (item.Get("role").Str == "assistant") != (item.Get("content.0.type").Str == "output_text") {
				return "Invalid content: " + item.Raw
			}
		}
	}
	if !slices.Equal(calls, results) {
		return "No output found for a call"
	}
	return unknownField(body, "model stream store include reasoning tools input max_output_tokens")
}

func TestOpenAIResponses(t *testing.T) {
	server := serve(t, routes{responsesPath: strict(responsesFault, sequence(reasons, respondsHi))})
	e, c := endpointAt(t, server, "openai", "gpt-5.4", "temperature = 1\nreasoning_effort = 'high'"), withForeignCalls().withImage()
	OK(t, c.step(t, e.Model()))
	Equal(t, []any{c.reasoning, c.text, c.reply.Usage}, []any{"hm", "Hi", model.Usage{Input: 90, Output: 7, Cached: 64}})
	Equal(t, c.reply.Calls, []model.Call{{ID: "call_1", Name: "list_dir", Arguments: `{"path":"."}`}})
	Lacks(t, c.reply.Opaque, "hm", "Hi", "path") // it is stored unmasked
	Contains(t, server.last(), `"effort":"high"`, "reasoning.encrypted_content", `"image_url":"data:image/png;base64,cG5n"`)

	OK(t, c.step(t, e.Model()))
	Equal(t, gjson.Get(server.last(), "input.#.id").Raw, `["rs_1","msg_1","fc_1"]`)
	Contains(t, server.last(), `"phase":"commentary"`)
	Equal(t, len(server.posts()), 2)
	Equal(t, strings.HasPrefix(server.last(), strings.TrimSuffix(server.posts()[0], "]}")), true)

	// As after a change of account.
	for i := range c.Messages {
		c.Messages[i].Opaque = strings.ReplaceAll(c.Messages[i].Opaque, "sealed", "stale")
	}
	OK(t, c.step(t, e.Model()))
	Lacks(t, server.last(), "stale")
}

func TestHowAResponseEnds(t *testing.T) {
	call := itemDone(`{"type":"function_call","call_id":"c","name":"list_dir","arguments":"{"}`)
	for name, test := range map[string]struct {
		script handler
		finish model.Finish
		err    string
	}{
		"the output limit":              {events(call, `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`), model.Length, ""},
		"a content filter":              {events(call, `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`), "", "content_filter"},
		"a failure":                     {events(call, `{"type":"response.failed","response":{"error":{"code":"server_error","message":"it broke"}}}`), "", "500 Internal Server Error: it broke"},
		"an error event":                {events(`{"type":"error","code":"rate_limit_exceeded","message":"slow down"}`), "", "429 Too Many Requests: slow down"},
		"completed at the output limit": {events(call, `{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":50}}}`), model.Length, ""},
		"completed with a full window":  {events(call, `{"type":"response.completed","response":{"usage":{"input_tokens":2040,"output_tokens":8}}}`), model.Length, ""},
		"cut off":                       {events(textHi, call), "", "closed before"},
		"summaries are refused":         {sequence(refuse(400, `{"error":{"message":"Your organization must be verified to generate reasoning summaries."}}`), respondsHi), model.Stop, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newConversation()
			err := c.step(t, endpointAt(t, serve(t, routes{responsesPath: test.script}), "openai", "gpt-5.4", "max_tokens = 50\ncontext_window = 2048").Model())
			Equal(t, []any{c.reply.Finish, len(c.reply.Calls), err == nil}, []any{test.finish, 0, test.err == ""})
			Contains(t, err, test.err)
		})
	}
}
