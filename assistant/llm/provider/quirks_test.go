package provider

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAReplyIsCompleteOnlyIfItsServerSaysSo(t *testing.T) {
	for name, test := range map[string]struct {
		provider string
		script   handler
		want     string
	}{
		"Gemini's filter":      {"gemini", events(delta(`"content":"func a("`), ends("content_filter: RECITATION")), "RECITATION"},
		"a malformed call":     {"gemini", events(ends("function_call_filter: MALFORMED_FUNCTION_CALL")), "MALFORMED_FUNCTION_CALL"},
		"a later stop":         {"gemini", events(delta(listCall), ends("SAFETY"), ends("stop")), "SAFETY"},
		"behind OpenRouter":    {"openrouter", events(`{"choices":[{"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`), "MALFORMED"},
		"a filter behind it":   {"openrouter", events(`{"choices":[{"finish_reason":"stop","native_finish_reason":"SAFETY"}]}`), "SAFETY"},
		"an error in a choice": {"openrouter", events(delta(`"content":"a"`), `{"choices":[{"finish_reason":"error","error":{"code":502,"message":"Upstream died"}}]}`), "Upstream died"},
		"Responses":            {"openai", events(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_messages"}}}`), "max_messages"},
		"Claude's own reason":  {"anthropic", events(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"It could do harm."}}}`), "refusal: It could do harm."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newConversation()
			Contains(t, c.step(t, endpointAt(t, serve(t, routes{"": test.script}), test.provider, "m", "").Model()), test.want)
			Equal(t, []any{c.reply.Finish, len(c.reply.Calls)}, []any{model.Finish(""), 0})
		})
	}
}

func TestAReplyThatIsCutOffButCalledComplete(t *testing.T) {
	used := func(counts string) string { return `{"choices":[],"usage":{"prompt_tokens":9,` + counts + `}}` }
	native := func(reason string) string {
		return `{"choices":[{"finish_reason":"tool_calls","native_finish_reason":"` + reason + `"}]}`
	}
	for name, test := range map[string]struct {
		provider string
		script   handler
		want     model.Finish
		calls    int
	}{
		"the provider's own reason":    {"openrouter", events(delta(listCall), native("MAX_TOKENS")), model.Length, 0},
		"an unknown reason of its own": {"openrouter", events(delta(listCall), native("finished")), model.Stop, 1},
		"the limit is used up":         {"vllm", events(delta(listCall), ends("stop"), used(`"completion_tokens":50`)), model.Length, 0},
		"reasoning is counted apart":   {"vllm", events(delta(listCall), ends("stop"), used(`"completion_tokens":50,"total_tokens":99`)), model.Length, 0},
		"a token is left":              {"vllm", events(delta(listCall), ends("stop"), used(`"completion_tokens":49`)), model.Stop, 1},
		"a gateway in Claude's format": {"anthropic", events(`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":50}}`), model.Length, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newConversation()
			OK(t, c.step(t, endpointAt(t, serve(t, routes{"": test.script}), test.provider, "m", "max_tokens = 50").Model()))
			Equal(t, []any{c.reply.Finish, len(c.reply.Calls)}, []any{test.want, test.calls})
		})
	}
}

func TestAGatewaysRefusalKeepsItsCause(t *testing.T) {
	for want, script := range map[string]handler{
		"flagged for: violence, hate) (the provider's moderation": refuse(403, `{"error":{"message":"No","metadata":{"reasons":["violence","hate"]}}}`),
		"privacy settings":          refuse(404, `{"error":{"message":"No endpoints found matching your data policy"}}`),
		"no provider of this model": refuse(404, `{"error":{"message":"No allowed providers are available for the selected model."}}`),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			e := endpointAt(t, serve(t, routes{"": script}), "openrouter", "m", "")
			Contains(t, e.Explain(refusalOf(t, e)), want)
		})
	}
}

// rejecting refuses a request that holds a text.
func rejecting(text, message string) handler {
	return strict(func(body gjson.Result) string {
		if strings.Contains(body.Raw, text) {
			return message
		}
		return ""
	}, saysHi)
}

func TestAParameterThatIsRefusedByName(t *testing.T) {
	const noTemperature, noEffort = "Unsupported value: 'temperature' does not support 0.2 with this model.", "Unrecognized request argument supplied: reasoning_effort"
	for name, test := range map[string]struct {
		settings, effort, refused, message string
		sent                               string // by the request that succeeds, or "" if none may
	}{
		"the effort of a completion":      {"", model.NoEffort, "reasoning_effort", noEffort, "messages"},
		"an effort that is too low":       {"", model.NoEffort, `"none"`, "'reasoning_effort' does not support 'none'. Supported values are: 'low' and 'high'.", `"reasoning_effort":"low"`},
		"the temperature for all models":  {"temperature = 0.2", "", "temperature", noTemperature, "messages"},
		"stream_options":                  {"", "", "stream_options", "Extra inputs are not permitted: stream_options", "messages"},
		"the name of the limit":           {"max_tokens = 50", "", `"max_tokens"`, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", `"max_completion_tokens":50`},
		"not the value of the limit":      {"max_tokens = 50", "", `"max_tokens"`, "max_tokens is too large: 50", ""},
		"not the user's effort":           {"reasoning_effort = 'high'", "", "reasoning_effort", noEffort, ""},
		"not the model's own temperature": {"[models.m]\nmodel = 'm'\ntemperature = 0.2", "", "temperature", noTemperature, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, routes{chatPath: rejecting(test.refused, test.message)})
			e, c := mustFind(t, settingsOf(t, "base_url = '"+server.URL+"/v1'\n"+test.settings), "m"), newConversation()
			c.Effort = test.effort
			err := c.step(t, e.Model())
			if test.sent == "" {
				Contains(t, err, test.message)
				Equal(t, len(server.posts()), 1)
				return
			}
			OK(t, err)
			Equal(t, strings.Contains(strings.Join(c.reply.Notices, ""), noTemperature), test.refused == "temperature")
			OK(t, c.step(t, e.Model()))
			Contains(t, server.last(), test.sent)
			Equal(t, len(server.posts()), 3) // The second call does not make the same mistake.
		})
	}
}

func TestReasoningGoesBackInTheFieldThatItCameIn(t *testing.T) {
	thinks := events(delta(`"reasoning":"hm"`), delta(listCall), ends("tool_calls"))
	server := serve(t, routes{chatPath: sequence(thinks, saysHi, rejecting(`"reasoning"`, "property 'reasoning' is unsupported"))})
	e, c := endpointAt(t, server, "vllm", "m", ""), newConversation()
	OK(t, c.step(t, e.Model()))
	OK(t, c.step(t, e.Model()))
	Contains(t, server.last(), `"reasoning":"hm"`)
	Lacks(t, server.last(), "reasoning_content")
	OK(t, c.step(t, e.Model()))
}

func TestAModelThatLMStudioHasNotLoaded(t *testing.T) {
	unloaded := page(`{"models":[{"key":"m","max_context_length":99999,"loaded_instances":[]}]}`)
	server := serve(t, routes{
		"/v1/models":     page(`{"data":[{"id":"m"}]}`),
		"/api/v1/models": sequence(unloaded, page(`{"models":[{"key":"m","loaded_instances":[{"id":"m","config":{"context_length":20000}}]}]}`), unloaded),
		chatPath:         events(`{"error":"Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)"}`),
	})
	var finder Finder
	find := func() Endpoint {
		e, err := finder.Find(t.Context(), settingsOf(t, "base_url = '"+server.URL+"/v1'"), "m")
		OK(t, err)
		return e
	}
	Equal(t, []int{find().Window, find().Window}, []int{4096, 20000})
	finder.Forget()
	e := find()
	Equal(t, []any{e.Window, e.Unloaded}, []any{20000, true})
	refusal := refusalOf(t, e)
	Equal(t, []any{refusal.Overflowed(), refusal.StatedWindow()}, []any{true, 7424})
}

func TestAdviceOnAConnectionFitsItsFault(t *testing.T) {
	private := httptest.NewUnstartedServer(nil)
	private.Config.ErrorLog = log.New(io.Discard, "", 0)
	private.StartTLS()
	t.Cleanup(private.Close)
	for advice, address := range map[string]string{
		"SSL_CERT_FILE":        private.URL,
		"for another name":     strings.Replace(private.URL, "127.0.0.1", "localhost", 1),
		"does not speak HTTPS": strings.Replace(serve(t, nil).URL, "http:", "https:", 1),
	} {
		t.Run(advice, func(t *testing.T) {
			e := mustFind(t, settingsOf(t, "base_url = '"+address+"'"), "m")
			err := newConversation().step(t, e.Model())
			Contains(t, e.Explain(err), advice)
			Lacks(t, e.Explain(err), "start it")
		})
	}
}
