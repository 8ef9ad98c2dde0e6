package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session/history"
	. "aiserve/assistant/workspace/workspacetest"
)

const chatPath = "/v1/chat/completions"

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func ends(reason string) string { return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}` }

var (
	saysHi   = events(delta(`"content":"Hi"`), ends("stop"), "[DONE]")
	listCall = `"tool_calls":[{"index":0,"id":"abcdef123","function":{"name":"list_dir","arguments":"{}"}}]`
)

// chatFault holds what every Chat Completions server demands, and then the rules of one for its messages.
func chatFault(fields string, rule func(message gjson.Result) string) func(gjson.Result) string {
	return func(body gjson.Result) (fault string) {
		var awaited, used []string
		for _, message := range body.Get("messages").Array() {
			if message.Get("role").Str == "tool" {
				if len(awaited) == 0 || awaited[0] != message.Get("tool_call_id").Str {
					return "a result answers no call"
				}
				awaited = awaited[1:]
			} else if len(awaited) > 0 {
				return "a call has no result"
			}
			for _, call := range message.Get("tool_calls").Array() {
				id := call.Get("id").Str
				if len(id) > 40 || slices.Contains(used, id) || !gjson.Parse(call.Get("function.arguments").Str).IsObject() {
					return "a call is malformed: " + call.Raw
				}
				awaited, used = append(awaited, id), append(used, id)
			}
			if rule != nil {
				fault = cmp.Or(fault, rule(message))
			}
		}
		return cmp.Or(fault, unknownField(body, "model messages stream tools "+fields))
	}
}

func refusalOf(t *testing.T, e Endpoint) *model.ServerError {
	t.Helper()
	err := newConversation().step(t, e.Model())
	refusal, ok := errors.AsType[*model.ServerError](err)
	if !ok {
		t.Fatalf("want a refusal, got %v", err)
	}
	return refusal
}

// retried reports whether a failing call would be tried again, and after what wait. It does not wait.
func retried(t *testing.T, e Endpoint) (wait time.Duration, again bool) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	retrying := model.Retrying{Model: e.Model(), Announce: func(_ error, asked time.Duration) {
		wait, again = asked, true
		cancel()
	}}
	if _, err := retrying.Stream(ctx, newConversation().Request, func(model.Delta) {}); err == nil {
		t.Error("the call did not fail")
	}
	return wait, again
}

func TestOpenAIChat(t *testing.T) {
	t.Run("a request and its cost", func(t *testing.T) {
		t.Parallel()
		answer := func(w *modeltest.Writer, body gjson.Result) {
			w.Text("Hi")
			w.Event(ends("stop"))
			if body.Get("stream_options.include_usage").Bool() {
				w.Event(`{"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":1100,"prompt_tokens_details":{"cached_tokens":800}}}`)
			}
		}
		server := serve(t, routes{chatPath: strict(chatFault("stream_options max_completion_tokens reasoning_effort", nil), answer)})
		e, c := endpointAt(t, server, "openai", "gpt-5.4-mini", "format = 'chat'\nmax_tokens = 500\ntemperature = 0.2\nreasoning_effort = 'max'"), withForeignCalls().withImage()
		OK(t, c.step(t, e.Model()))
		Contains(t, server.last(), `"max_completion_tokens":500`, `"reasoning_effort":"xhigh"`, `{"url":"data:image/png;base64,cG5n"}`)
		Contains(t, server.seen(), "Bearer the-key")
		dollars, known := e.Cost(c.reply.Usage)
		Equal(t, fmt.Sprintf("%.6f %v", dollars, known), "0.000660 true") // 200 at 0.75, 800 at 0.075 and 100 at 4.50
	})
	t.Run("a spent quota is not retried", func(t *testing.T) {
		t.Parallel()
		spent := serve(t, routes{chatPath: refuse(429, `{"error":{"type":"insufficient_quota","message":"You exceeded your current quota"}}`)})
		_, again := retried(t, endpointAt(t, spent, "openai", "gpt-4.1", "format = 'chat'"))
		Equal(t, again, false)
	})
	t.Run("a model that needs the Responses API", func(t *testing.T) {
		t.Parallel()
		wrong := serve(t, routes{chatPath: refuse(400, `{"error":{"message":"Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions. Please use /v1/responses instead."}}`)})
		e := endpointAt(t, wrong, "openai", "gpt-5.4", "format = 'chat'")
		Equal(t, model.RefusesTools(refusalOf(t, e)), false)
		Contains(t, e.Explain(refusalOf(t, e)), `format = "responses"`)
	})
}

func TestAzure(t *testing.T) {
	filtered := events(`{"id":"","choices":[],"prompt_filter_results":[{}]}`, delta(`"content":"Hi"`), `{"id":"","choices":[{"content_filter_results":{}}]}`, ends("stop"))
	server := serve(t, routes{"/openai" + chatPath: strict(chatFault("stream_options", nil), filtered), "/openai" + responsesPath: strict(responsesFault, respondsHi)})
	variables := []string{"AZURE_OPENAI_API_KEY", "the-key", "AZURE_OPENAI_ENDPOINT", server.URL + "/"}
	for format, table := range map[string]string{"responses": "", "chat": "[models.azure]\nformat = 'chat'"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			e, c := mustFind(t, settingsOf(t, table, variables...), "azure/gpt-4o"), newConversation()
			OK(t, c.step(t, e.Model()))
			_, priced := e.Cost(c.reply.Usage) // the deployment may be of any model
			Equal(t, []any{c.text, priced, e.WindowKnown}, []any{"Hi", false, false})
		})
	}
	t.Run("no endpoint", func(t *testing.T) {
		t.Parallel()
		_, err := new(Finder).Find(t.Context(), settingsOf(t, "", variables[:2]...), "azure/mine")
		Contains(t, err, "AZURE_OPENAI_ENDPOINT")
	})
}

func TestGemini(t *testing.T) {
	signed := func(message gjson.Result) string {
		signature := message.Get("tool_calls.0.extra_content.google.thought_signature").Str
		if message.Get("tool_calls").Exists() && signature != "c2ln" && signature != "skip_thought_signature_validator" {
			return "Function call is missing a thought_signature"
		}
		return ""
	}
	server := serve(t, routes{chatPath: strict(chatFault("stream_options", signed), sequence(events(
		delta(`"tool_calls":[{"id":"a","function":{"name":"list_dir","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}},{"id":"b","function":{"name":"list_dir","arguments":"{}"}}]`),
		`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":50,"completion_tokens":10,"total_tokens":260}}`,
	), saysHi))})
	e, c := endpointAt(t, server, "gemini", "gemini-3.5-flash", ""), withForeignCalls()
	OK(t, c.step(t, e.Model()))
	Equal(t, []int{len(c.reply.Calls), c.reply.Usage.Output}, []int{2, 210})
	OK(t, c.step(t, e.Model()))
	Equal(t, gjson.Get(server.last(), `messages.#(tool_calls.0.id=="a").tool_calls.#.extra_content.google.thought_signature`).Raw, `["c2ln"]`)
}

func TestGeminiRateLimits(t *testing.T) {
	for quota, want := range map[string]time.Duration{"GenerateRequestsPerMinutePerProjectPerModel": 17 * time.Second, "GenerateRequestsPerDayPerProjectPerModel": 0} {
		t.Run(quota, func(t *testing.T) {
			t.Parallel()
			limited := serve(t, routes{chatPath: refuse(429, `[{"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED",
			"details":[{"links":[]},{"violations":[{"quotaId":"`+quota+`"}]},{"retryDelay":"17s"}]}}]`)})
			wait, _ := retried(t, endpointAt(t, limited, "gemini", "gemini-3.5-flash", ""))
			Equal(t, wait, want)
		})
	}
}

func TestDeepSeekAndMoonshot(t *testing.T) {
	reasoned := func(message gjson.Result) string {
		if message.Get("tool_calls").Exists() && message.Get("reasoning_content").Str == "" {
			return "The reasoning_content in the thinking mode must be passed back to the API"
		}
		return ""
	}
	for _, test := range []struct{ provider, name, fields, usage, sent string }{
		{"deepseek", "deepseek-v4-pro", "reasoning_effort", `}],"usage":{"prompt_tokens":90,"prompt_cache_hit_tokens":64}}`, `"reasoning_effort":"high","thinking":{"type":"enabled"}`},
		{"moonshot", "kimi-k2.6", "", `,"usage":{"prompt_tokens":90,"cached_tokens":64}}]}`, `"thinking":{"type":"enabled"}`},
	} {
		t.Run(test.provider, func(t *testing.T) {
			t.Parallel()
			server := serve(t, routes{chatPath: strict(chatFault("stream_options thinking "+test.fields, reasoned), sequence(
				events(delta(`"reasoning_content":"hm"`), delta(listCall), `{"choices":[{"finish_reason":"tool_calls"`+test.usage),
				events(delta(`"reasoning_content":"",`+listCall), ends("tool_calls")), saysHi,
			))})
			e, c := endpointAt(t, server, test.provider, test.name, "reasoning_effort = 'low'"), withForeignCalls()
			OK(t, c.step(t, e.Model()))
			Equal(t, []any{c.reasoning, c.text, c.reply.Usage.Cached}, []any{"hm", "", 64})
			OK(t, c.step(t, e.Model()))
			Contains(t, server.last(), `"reasoning_content":"hm"`, test.sent)
			c.Effort = model.NoEffort
			OK(t, c.step(t, e.Model()))
			Contains(t, server.last(), `"thinking":{"type":"disabled"}`)
			Lacks(t, server.last(), "reasoning_effort")
		})
	}
}

func TestOpenRouter(t *testing.T) {
	server := serve(t, routes{chatPath: strict(chatFault("stream_options", nil), sequence(func(w *modeltest.Writer, body gjson.Result) {
		w.Raw(": OPENROUTER PROCESSING\n\n")
		events(
			delta(`"reasoning":"h","reasoning_details":[{"type":"reasoning.text","index":0,"text":"h","signature":""}]`),
			delta(`"reasoning":"m","reasoning_details":[{"type":"reasoning.text","index":0,"text":"m"}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"c2ln"},{"type":"reasoning.encrypted","index":0,"data":"x"}]`),
			delta(listCall), ends("tool_calls"),
		)(w, body)
	}, saysHi, events(`{"error":{"code":502,"message":"Provider returned error","metadata":{"raw":"upstream is down"}},"choices":[{"finish_reason":"error"}]}`)))})
	e, c := endpointAt(t, server, "openrouter", "anthropic/claude-haiku-4.5", ""), newConversation()
	OK(t, c.step(t, e.Model()))
	OK(t, c.step(t, e.Model()))
	Contains(t, server.last(), `"reasoning_details":[{"index":0,"signature":"c2ln","text":"hm","type":"reasoning.text"},{"data":"x",`)
	Equal(t, gjson.Get(server.last(), "messages.#.content.0.cache_control.type").Raw, `["ephemeral","ephemeral"]`)
	Contains(t, refusalOf(t, e), "Provider returned error: upstream is down")
	_, again := retried(t, e)
	Equal(t, again, true)
}

func TestQwen(t *testing.T) {
	server := serve(t, routes{chatPath: strict(chatFault("stream_options enable_thinking", nil),
		refuse(400, `{"error":{"code":"InvalidParameter","message":"<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]"}}`))})
	refusal := refusalOf(t, endpointAt(t, server, "qwen", "qwen-plus", "reasoning_effort = 'high'"))
	Equal(t, []any{refusal.Overflowed(), refusal.StatedWindow()}, []any{true, 30720})
	Contains(t, server.last(), `"enable_thinking":true`)
}

func TestMistral(t *testing.T) {
	previous := ""
	rule := func(message gjson.Result) string {
		defer func() { previous = message.Get("role").Str }()
		if id := message.Get("tool_call_id"); id.Exists() && !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(id.Str) {
			return "Tool call id was " + id.Str + " but must be a-z, A-Z, 0-9, with a length of 9."
		} else if previous == "tool" && message.Get("role").Str == "user" {
			return "Unexpected role 'user' after role 'tool'"
		}
		return unknownField(message, "role content tool_calls tool_call_id")
	}
	server := serve(t, routes{chatPath: strict(chatFault("max_tokens", rule),
		events(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"Hi"}]`), ends("stop")))})
	e, c := endpointAt(t, server, "mistral", "magistral-medium-latest", "max_tokens = 99"), newConversation()

	// A turn that ended straight after a result, and then another question.
	call := model.Call{ID: "toolu_01A09q90qw90lq917835lq9", Name: "list_dir", Arguments: "{}"}
	c.Messages = prompt.Past{System: "Be brief.", Turns: []history.Turn{
		{Question: &history.Question{Header: history.Header{Text: "One."}}, Steps: []history.Entry{&history.Answer{Finish: model.Stop, Calls: []model.Call{call}}}},
		{Question: &history.Question{Header: history.Header{Text: "Two."}}},
	}}.Messages("another", false)
	OK(t, c.step(t, e.Model()))
	Equal(t, []string{c.reasoning, c.text}, []string{"hm", "Hi"})
	OK(t, withForeignCalls().step(t, e.Model()))
}

func TestVLLM(t *testing.T) {
	server := serve(t, routes{
		"/v1/models": page(`{"data":[{"id":"Qwen/Qwen3","owned_by":"vllm","max_model_len":9000}]}`),
		chatPath: func(w *modeltest.Writer, body gjson.Result) {
			switch {
			case body.Get("tools").Exists():
				refuse(400, `{"object":"error","message":"\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set","code":400}`)(w, body)
			case body.Get("max_tokens").Int() > 8990:
				refuse(400, `{"object":"error","message":"This model's maximum context length is 9000 tokens. However, you requested 9010 tokens","code":400}`)(w, body)
			default:
				events(delta(`"reasoning":"h"`), delta(`"reasoning_content":"m"`), delta(`"content":"Hi"`), ends("stop"))(w, body)
			}
		},
	})
	e := mustFind(t, settingsOf(t, "local_servers = '"+server.URL+"/v1'"), "")
	t.Run("discovery", func(t *testing.T) {
		t.Parallel()
		dollars, known := e.Cost(model.Usage{Input: 1e6})
		Equal(t, []any{e.Label, e.Window, dollars, known}, []any{"vllm/Qwen/Qwen3", 9000, 0.0, true})
	})
	t.Run("tools are not enabled", func(t *testing.T) {
		t.Parallel()
		Equal(t, model.RefusesTools(newConversation().step(t, e.Model())), true)
	})
	t.Run("both fields for reasoning", func(t *testing.T) {
		t.Parallel()
		c := newConversation()
		c.Tools = nil
		OK(t, c.step(t, e.Model()))
		Equal(t, c.reasoning, "hm")
	})
	t.Run("an overflow states the window", func(t *testing.T) {
		t.Parallel()
		long := newConversation()
		long.Tools, long.MaxTokens = nil, 9000
		refusal, _ := errors.AsType[*model.ServerError](long.step(t, e.Model()))
		Equal(t, refusal.StatedWindow(), 9000)
	})
}

func TestLMStudio(t *testing.T) {
	server := serve(t, routes{
		"":               page(`{"error":"Unexpected endpoint or method. Returning 200 anyway"}`),
		"/v1/models":     page(`{"data":[{"id":"openai/gpt-oss-20b"}]}`),
		"/api/v1/models": page(`{"models":[{"key":"openai/gpt-oss-20b","max_context_length":99999,"capabilities":{"vision":false},"loaded_instances":[{"config":{"context_length":5000}}]}]}`),
		chatPath:         sequence(refuse(400, `{"error":"Trying to keep the first 6000 tokens when context overflows. However, the model is loaded with context length of only 5000 tokens"}`), page("")),
	})
	e := mustFind(t, settingsOf(t, "local_servers = '"+server.URL+"/v1'", "OPENAI_API_KEY", "key"), "openai/gpt-oss-20b")
	Equal(t, []any{e.Label, e.Window, e.RefusesImages()}, []any{"lmstudio/openai/gpt-oss-20b", 5000, true})
	Equal(t, refusalOf(t, e).StatedWindow(), 5000)
	Equal(t, refusalOf(t, e).Overflowed(), true)
}

func TestLlamaCpp(t *testing.T) {
	server := serve(t, routes{
		"/v1/models": sequence(refuse(http.StatusServiceUnavailable, `{"error":{"message":"Loading model"}}`), page(`{"data":[{"id":"m.gguf"}]}`)),
		"/props":     page(`{"default_generation_settings":{"n_ctx":2048},"modalities":{"vision":true}}`),
		chatPath: sequence(
			refuse(400, `{"error":{"code":400,"message":"request (3000 tokens) exceeds the available context size (2048 tokens), try increasing it","type":"exceed_context_size_error"}}`),
			refuse(500, `{"error":{"code":500,"message":"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj","type":"server_error"}}`),
		),
	})
	settings := settingsOf(t, "local_servers = '"+server.URL+"/v1'")
	_, err := new(Finder).Find(t.Context(), settings, "")
	Contains(t, err, "still loading")
	e := mustFind(t, settings, "llamacpp")
	Equal(t, []any{e.Label, e.Window, e.RefusesImages()}, []any{"llamacpp/m.gguf", 2048, false})
	Equal(t, refusalOf(t, e).StatedWindow(), 2048)
	Contains(t, e.Explain(refusalOf(t, e)), "may take no images")
	_, again := retried(t, e)
	Equal(t, again, false)
}

func TestATemplateOfLlamaCppsThatReasonsAndCannotShowCalls(t *testing.T) {
	server := serve(t, routes{
		"/v1/models": page(`{"data":[{"id":"m.gguf"}]}`), chatPath: saysHi,
		"/props": page(`{"default_generation_settings":{},"chat_template_caps":{"supports_tools":true,"supports_tool_calls":false}}`),
	})
	e, c := mustFind(t, settingsOf(t, "base_url = '"+server.URL+"/v1'"), ""), newConversation()
	OK(t, withForeignCalls().step(t, e.Model()))
	Contains(t, server.last(), `"tools":[`, `What is here?\n\n(If this needs a tool`, `<tool_call>\n{\"name\": \"list_dir\", \"arguments\": {}}\n</tool_call>`, `{"role":"user","content":"<tool_response>\na.go\n</tool_response>\n<tool_response>`)
	Lacks(t, server.last(), "tool_calls", `"role":"tool"`)
	c.Tools, c.Effort = nil, model.NoEffort
	OK(t, c.step(t, e.Model()))
	Contains(t, server.last(), `"chat_template_kwargs":{"enable_thinking":false}`) // it passes over reasoning_effort
}
