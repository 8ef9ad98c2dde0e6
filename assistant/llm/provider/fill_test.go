package provider

import (
	"errors"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

func fill(t *testing.T, e Endpoint) (string, model.Reply, error) {
	t.Helper()
	filler, ok := e.Filler()
	Equal(t, ok, true)
	return filler.Fill(t.Context(), model.Gap{Before: "return ", Files: []model.File{{Path: "b.go", Text: "var b"}}, MaxTokens: 9})
}

func TestFillInTheMiddle(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":30,"completion_tokens":3}}`
	const joined = `"prompt":"b.go\nvar b\n\nreturn ","stream":false,"suffix":"\n"`
	for _, test := range []struct {
		provider, path, answer, sent string
		finish                       model.Finish
	}{
		{"llamacpp", "/infill", `{"content":"a + b","stop_type":"limit","tokens_evaluated":30,"tokens_predicted":3}`, `"input_extra":[{"filename":"b.go","text":"var b"}],"input_prefix":"return "`, model.Length},
		{"deepseek", "/beta/completions", `{"choices":[{"text":"a + b","finish_reason":"stop"}],` + usage, joined, model.Stop},
		{"mistral", "/v1/fim/completions", `{"choices":[{"message":{"content":"a + b"},"finish_reason":"length"}],` + usage, joined, model.Length},
		{"ollama", "", "", `"options":{"num_ctx":16384,"num_predict":9,"temperature":0},` + strings.Replace(joined, `"stream"`, `"shift":false,"stream"`, 1), model.Stop},
	} {
		t.Run(test.provider, func(t *testing.T) {
			t.Parallel()
			server := serve(t, routes{test.path: page(test.answer)})
			if test.provider == "ollama" {
				server = ollamaServer(t, coder, "", nil)
			}
			text, reply, err := fill(t, endpointAt(t, server, test.provider, "coder", ""))
			OK(t, err)
			Equal(t, []any{text, reply.Finish, reply.Usage}, []any{"a + b", test.finish, model.Usage{Input: 30, Output: 3}})
			Contains(t, server.last(), test.sent)
		})
	}
}

func TestAModelThatCannotFill(t *testing.T) {
	for name, test := range map[string]struct {
		script handler
		cannot bool
	}{
		"llama.cpp refuses": {refuse(501, `{"error":{"code":501,"message":"Infill is not supported by this model: prefix token is missing. "}}`), true},
		"Mistral refuses":   {refuse(400, `{"message":"FIM is not enabled for this model"}`), true},
		"Ollama refuses":    {refuse(400, `{"error":"registry.ollama.ai/library/llama3:latest does not support insert"}`), true},
		"another fault":     {refuse(400, `{"error":"this model does not support a temperature of 0 with a suffix"}`), false},
		"a filter":          {page(`{"choices":[{"text":"a +","finish_reason":"content_filter"}]}`), false},
		"still loading":     {refuse(503, `{"error":{"message":"Loading model"}}`), false},
		"a web page":        {page("<html>"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, _, err := fill(t, endpointAt(t, serve(t, routes{"/infill": test.script}), "llamacpp", "m", ""))
			Equal(t, []bool{err != nil, errors.Is(err, model.ErrNoFill)}, []bool{true, test.cannot})
		})
	}
	t.Run("Ollama lists no such capability", func(t *testing.T) {
		t.Parallel()
		_, ok := endpointAt(t, ollamaServer(t, `{"capabilities":["completion"]}`, "", nil), "ollama", "llama3", "").Filler()
		Equal(t, ok, false)
	})
}
