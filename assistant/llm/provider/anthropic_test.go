package provider

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	messagesPath = "/v1/messages"
	messageStart = `{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_creation_input_tokens":200,"cache_read_input_tokens":3000,"output_tokens":1}}}`
	cacheMark    = `,"cache_control":{"type":"ephemeral"}`
)

func contentBlock(index int, start string, deltas ...string) (data []string) {
	data = append(data, fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start))
	for _, each := range deltas {
		data = append(data, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, each))
	}
	return append(data, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

func anthropicSays(reason string, blocks ...[]string) handler {
	end := []string{`{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":40}}`, `{"type":"message_stop"}`}
	return events(slices.Concat([]string{messageStart, `{"type":"ping"}`}, slices.Concat(blocks...), end)...)
}

var (
	hiBlock   = contentBlock(2, `{"type":"text","text":""}`, `{"type":"text_delta","text":"Hi"}`)
	callBlock = contentBlock(3, `{"type":"tool_use","id":"toolu_1","name":"list_dir","input":{}}`,
		`{"type":"input_json_delta","partial_json":"{\"path\""}`, `{"type":"input_json_delta","partial_json":":\".\"}"}`)
)

// signature binds thinking to the conversation before message n, as the real server does.
func signature(body gjson.Result, n int) string {
	before := body.Get("system").Raw + body.Get("tools").Raw
	for _, message := range body.Get("messages").Array()[:n] {
		before += message.Raw
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(before, cacheMark, ""))))
}

func thinksAndCalls(w *modeltest.Writer, body gjson.Result) {
	signed := `{"type":"signature_delta","signature":"` + signature(body, len(body.Get("messages").Array())) + `"}`
	anthropicSays("tool_use", contentBlock(0, `{"type":"thinking","thinking":""}`, `{"type":"thinking_delta","thinking":"a < b"}`, signed),
		contentBlock(1, `{"type":"redacted_thinking","data":"sealed"}`), hiBlock, callBlock)(w, body)
}

func messagesFault(body gjson.Result) string {
	limit, messages := body.Get("max_tokens").Int(), body.Get("messages").Array()
	budget := body.Get("thinking.budget_tokens")
	switch {
	case limit < 1 || budget.Exists() && (budget.Int() < 1024 || budget.Int() >= limit):
		return "max_tokens is required, and must be greater than thinking.budget_tokens"
	case body.Get("temperature").Num > 1 || body.Get("temperature").Exists() && budget.Exists():
		return "temperature is out of range"
	case strings.Count(body.Raw, "cache_control") > 4:
		return "A maximum of 4 blocks with cache_control may be provided"
	}
	var awaited, used []string
	for i, message := range messages {
		if message.Get("role").Str != []string{"user", "assistant"}[i%2] {
			return "roles must alternate"
		}
		var calls, results []string
		for _, block := range message.Get("content").Array() {
			switch id := block.Get("id").Str; block.Get("type").Str {
			case "text":
				if strings.TrimSpace(block.Get("text").Str) == "" {
					return "text content blocks must be non-empty"
				}
			case "thinking":
				if block.Get("signature").Str != signature(body, i) || block.Get("thinking").Str != "a < b" {
					return "Invalid `signature` in `thinking` block"
				}
			case "tool_use":
				if !regexp.MustCompile(`^[a-zA-Z0-9_-]+$`).MatchString(id) || slices.Contains(used, id) || !block.Get("input").IsObject() {
					return "tool_use is malformed: " + block.Raw
				}
				calls, used = append(calls, id), append(used, id)
			case "tool_result":
				results = append(results, block.Get("tool_use_id").Str)
			}
		}
		if !slices.Equal(awaited, results) {
			return "tool_use ids were found without tool_result blocks immediately after"
		}
		awaited = calls
		if budget.Exists() && i == len(messages)-2 && len(calls) > 0 && message.Get("content.0.type").Str != "thinking" {
			return "a final assistant message must start with a thinking block"
		}
	}
	return unknownField(body, "model stream max_tokens temperature thinking output_config tools system messages")
}

func TestAnthropic(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "canary")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "canary")
	server := serve(t, routes{messagesPath: strict(messagesFault, thinksAndCalls)})
	e, c := endpointAt(t, server, "anthropic", "claude-sonnet-5-5", "reasoning_effort = 'high'\ntemperature = 0.5"), withForeignCalls().withImage()
	for range 3 {
		OK(t, c.step(t, e.Model()))
	}
	Equal(t, []any{c.reasoning, c.text, c.reply.Usage}, []any{"a < b", "Hi", model.Usage{Input: 3210, Output: 40, Cached: 3000, Written: 200}})
	Equal(t, c.reply.Calls, []model.Call{{ID: "toolu_1", Name: "list_dir", Arguments: `{"path":"."}`}})
	dollars, _ := e.Cost(c.reply.Usage)
	Equal(t, fmt.Sprintf("%.5f", dollars), "0.00122") // 10 at 2, 3000 at 0.10, 200 at 2.50 and 40 at 10
	Contains(t, server.seen(), "X-Api-Key:[the-key]", "Anthropic-Version:[2023-06-01]")
	Lacks(t, server.seen(), "canary", "Authorization")
	Contains(t, server.last(), `"system":[{"type":"text","text":"Be brief."`+cacheMark, `"output_config":{"effort":"high"}`, `"media_type":"image/png","data":"cG5n"`)
	Equal(t, gjson.Get(server.last(), "messages.@reverse.1.content.#.type").Raw, `["thinking","redacted_thinking","text","tool_use"]`)
	Equal(t, []int{strings.Count(server.last(), cacheMark), strings.Count(server.last(), `"signature"`)}, []int{3, 2})
	unmarked := strings.NewReplacer(cacheMark, "").Replace
	Equal(t, strings.HasPrefix(unmarked(server.last()), strings.TrimSuffix(unmarked(server.posts()[1]), "]}")), true)

	// With other rules the old signatures no longer hold, but new ones do. No request is wasted on finding that out.
	c.Messages[0].Text = "Answer in German."
	OK(t, c.step(t, e.Model()))
	OK(t, c.step(t, e.Model()))
	Equal(t, []int{strings.Count(server.last(), `"signature"`), len(server.posts())}, []int{1, 5})
}

func TestAnOlderClaudeIsGivenABudget(t *testing.T) {
	// lastRequest takes some steps in a conversation, and returns the last request.
	lastRequest := func(t *testing.T, c *conversation, steps int) string {
		server := serve(t, routes{messagesPath: strict(messagesFault, thinksAndCalls)})
		e := endpointAt(t, server, "anthropic", "claude-haiku-4-5", "reasoning_effort = 'medium'\ntemperature = 1.5")
		for range steps {
			OK(t, c.step(t, e.Model()))
		}
		return server.last()
	}
	t.Run("in a turn that began with thinking", func(t *testing.T) {
		t.Parallel()
		Contains(t, lastRequest(t, newConversation(), 2), `"thinking":{"type":"enabled","budget_tokens":4096}`)
	})
	t.Run("not in a turn that began without", func(t *testing.T) {
		t.Parallel()
		Contains(t, lastRequest(t, withForeignCalls(), 1), `"temperature":1`)
	})
	t.Run("not under a small output limit", func(t *testing.T) {
		t.Parallel()
		c := newConversation()
		c.MaxTokens, c.Tools = 100, nil
		Lacks(t, lastRequest(t, c, 1), "thinking", "cache_control") // nothing will extend a lone question
	})
}

func TestHowAMessageEnds(t *testing.T) {
	const overloaded = `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	at := func(t *testing.T, script handler) Endpoint {
		return endpointAt(t, serve(t, routes{messagesPath: script}), "anthropic", "claude-sonnet-5-5", "")
	}
	for name, test := range map[string]struct {
		script handler
		again  bool
	}{
		"overloaded":                 {refuse(529, overloaded), true},
		"overloaded in the stream":   {events(messageStart, overloaded), true},
		"an internal error":          {refuse(500, `{"type":"error","error":{"type":"api_error","message":"Internal server error"}}`), true},
		"overloaded after some text": {events(slices.Concat([]string{messageStart}, hiBlock, []string{overloaded})...), false},
		"a spend limit":              {refuse(429, `{"type":"error","error":{"type":"rate_limit_error","message":"x","details":{"error_code":"enforced_spend_limit_reached"}}}`), false},
		"cut off in a call":          {events(slices.Concat([]string{messageStart}, callBlock)...), false},
		"a refusal":                  {anthropicSays("refusal"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, again := retried(t, at(t, test.script))
			Equal(t, again, test.again)
		})
	}
	t.Run("the output limit", func(t *testing.T) {
		t.Parallel()
		c := newConversation()
		OK(t, c.step(t, at(t, anthropicSays("max_tokens", contentBlock(0, `{"type":"thinking"}`, `{"thinking":"unsigned"}`), callBlock[:2])).Model()))
		Equal(t, []any{c.reply.Finish, len(c.reply.Calls), c.reply.Opaque}, []any{model.Length, 0, ""})
	})
	t.Run("an overflow", func(t *testing.T) {
		t.Parallel()
		refusal := refusalOf(t, at(t, refuse(400, `{"type":"error","error":{"message":"prompt is too long: 213462 tokens > 200000 maximum"}}`)))
		Equal(t, []any{refusal.Overflowed(), refusal.StatedWindow()}, []any{true, 200000})
	})
}
