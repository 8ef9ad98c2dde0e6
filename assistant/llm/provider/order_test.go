package provider

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOnlyAServerThatNeedsItGetsAReplyAfterAResult(t *testing.T) {
	for name, test := range map[string]struct {
		provider, model string
		refusal         handler // of a message that follows a result; nil if the server takes that
		filled          bool
		requests        int // for two calls
	}{
		"most servers":              {"openrouter", "m", nil, false, 2},
		"Mistral":                   {"mistral", "m", nil, true, 2},
		"Mistral's model elsewhere": {"openrouter", "mistralai/Devstral-Small", nil, true, 2},
		"a validator's refusal":     {"openrouter", "m", refuse(http.StatusBadRequest, `{"message":"Unexpected role 'user' after role 'tool'"}`), true, 3},
		"a template's refusal":      {"openrouter", "m", refuse(http.StatusInternalServerError, `{"error":{"message":"Conversation roles must alternate"}}`), true, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, routes{chatPath: func(w *modeltest.Writer, body gjson.Result) {
				if test.refusal != nil && strings.Contains(body.Get("messages.#.role").Raw, `"tool","user"`) {
					test.refusal(w, body)
				} else {
					saysHi(w, body)
				}
			}})
			e, c := endpointAt(t, server, test.provider, test.model, ""), withForeignCalls()
			c.Messages = append(c.Messages, model.Message{Role: model.User, Text: "Stop that."})
			OK(t, c.step(t, e.Model()))
			OK(t, c.step(t, e.Model()))
			Equal(t, strings.Contains(server.last(), model.NoReply().Text), test.filled)
			Equal(t, len(server.posts()), test.requests)
		})
	}
}
