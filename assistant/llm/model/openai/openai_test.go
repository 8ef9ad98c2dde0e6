package openai

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

type result struct {
	text, reasoning string
	finish          model.Finish
}

func call(t *testing.T, chat Chat) (got result, usage model.Usage, err error) {
	request := model.Request{Messages: []model.Message{{Role: model.User, Text: "hi"}}}
	reply, err := chat.Stream(t.Context(), request, func(delta model.Delta) {
		got.text, got.reasoning = got.text+delta.Text, got.reasoning+delta.Reasoning
	})
	got.finish = reply.Finish
	return got, reply.Usage, err
}

func chatWith(server *modeltest.Server) Chat {
	return Chat{Server: model.Server{BaseURL: server.URL, IdleTimeout: time.Minute}, Model: "m"}
}

func raw(text string) modeltest.Script { return func(w *modeltest.Writer) { w.Raw(text) } }

func TestWhatServersSend(t *testing.T) {
	const hello, stop = "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n", `data: {"choices":[{"finish_reason":"stop"}]}`
	for name, test := range map[string]struct {
		script modeltest.Script
		want   result
		err    string
	}{
		"comments, filter chunks and no last newline": {raw(": alive\n\ndata: {\"id\":\"\",\"choices\":[]}\r\n\r\n" + hello + stop), result{"Hi", "", model.Stop}, ""},
		"a chunk after length":                        {raw(`data: {"choices":[{"finish_reason":"length"}]}` + "\n\n" + hello), result{"Hi", "", model.Length}, ""},
		"reasoning in its own field":                  {raw(`data: {"choices":[{"delta":{"reasoning_content":"hm"}}]}` + "\n\n" + hello + stop), result{"Hi", "hm", model.Stop}, ""},
		"reasoning in tags":                           {modeltest.Say("\n<thi", "nk>a < b</th", "ink>\n\n", "Hi <think>"), result{"Hi <think>", "a < b", model.Stop}, ""},
		"a look-alike of the tag":                     {modeltest.Say("<th", "ead>"), result{"<thead>", "", model.Stop}, ""},
		"content in parts": {
			raw(`data: {"choices":[{"delta":{"content":[{"thinking":[{"text":"hm"}]},{"text":"Hi"}]},"finish_reason":"stop"}]}`), result{"Hi", "hm", model.Stop}, "",
		},
		"no stream":                 {raw(`{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`), result{"Hi", "", model.Stop}, ""},
		"a body that just ends":     {raw(hello), result{text: "Hi"}, "closed before"},
		"done with no reason":       {raw(hello + "data: [DONE]\n\n"), result{text: "Hi"}, "without finishing"},
		"half a chunk":              {raw(hello + `data: {"choi`), result{text: "Hi"}, "broken chunk"},
		"a filter":                  {raw(hello + `data: {"choices":[{"finish_reason":"content_filter"}]}`), result{text: "Hi"}, "content_filter"},
		"an error in the stream":    {raw(hello + `data: {"error":{"message":"failed","metadata":{"raw":"overloaded"}}}`), result{text: "Hi"}, "failed: overloaded"},
		"an error line":             {raw(`error: {"message":"too long"}`), result{}, "too long"},
		"a web page":                {raw("<html>Sign in</html>"), result{}, "Sign in"},
		"an error that is a string": {modeltest.Fail(400, `{"error":"no such model"}`), result{}, "400 Bad Request: no such model"},
		"a flat error":              {modeltest.Fail(500, `{"object":"error","message":"out of memory"}`), result{}, "out of memory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := modeltest.New(t, test.script)
			got, _, err := call(t, chatWith(server))
			Equal(t, got, test.want)
			if test.err == "" {
				OK(t, err)
			}
			Contains(t, err, test.err)
			Equal(t, len(server.Requests()), 1)
		})
	}
}

func TestOnlyWhatWasAskedForIsSent(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "canary")
	t.Setenv("OPENAI_ORG_ID", "canary")
	server := modeltest.New(t)
	_, usage, err := call(t, chatWith(server))
	OK(t, err)
	Equal(t, usage, model.Usage{Input: 900, Output: 40, Cached: 800})
	Contains(t, server.Last().Body, `"include_usage":true`, `"stream":true`)
	Lacks(t, server.Traffic(), "canary", "Authorization", "temperature", "max_")
}

func TestARedirectToAnotherServerIsRefused(t *testing.T) {
	other := modeltest.New(t)
	server := modeltest.New(t, func(w *modeltest.Writer) {
		http.Redirect(w, w.Request, other.URL+"/chat/completions", http.StatusTemporaryRedirect)
	})
	_, _, err := call(t, chatWith(server))
	Contains(t, err, "not the configured server")
	Equal(t, other.Traffic(), "")
}

func TestSilenceEndsTheCall(t *testing.T) {
	chat := chatWith(modeltest.New(t, modeltest.Pause("Hi", nil)))
	chat.IdleTimeout = 50 * time.Millisecond
	if _, _, err := call(t, chat); !errors.Is(err, model.ErrSilent) {
		t.Fatal(err)
	}
}

func TestToolCallsAreAssembled(t *testing.T) {
	want := []model.Call{{ID: "a", Name: "one", Arguments: `{"x":1}`}, {ID: "b", Name: "two", Arguments: "{}"}}
	for name, pieces := range map[string][]string{
		"interleaved": {
			`{"index":0,"id":"a","function":{"name":"one","arguments":"{\"x"}}`, `{"index":1,"id":"b","function":{"name":"two"}}`,
			`{"index":0,"function":{"arguments":"\":1}"}}`,
		},
		"all with index 0": {`{"index":0,"id":"a","function":{"name":"one","arguments":"{\"x\":1}"}}`, `{"index":0,"id":"b","function":{"name":"two","arguments":"{}"}}`},
		"with no index":    {`{"id":"a","function":{"name":"one","arguments":"{\"x\""}}`, `{"function":{"arguments":":1}"}}`, `{"id":"b","function":{"name":"two"}}`},
		"repeating the id": {`{"id":"a","function":{"name":"one","arguments":"{"}}`, `{"id":"a","function":{"name":"one","arguments":"\"x\":1}"}}`, `{"id":"b","function":{"name":"two"}}`},
		"as an object":     {`{"id":"a","function":{"name":"one","arguments":{"x":1}}}`, `{"id":"b","function":{"name":"two"}}`},
	} {
		for reason, calls := range map[string][]model.Call{"stop": want, "length": nil} {
			t.Run(name+"/"+reason, func(t *testing.T) {
				t.Parallel()
				server := modeltest.New(t, func(w *modeltest.Writer) {
					for _, piece := range pieces {
						w.Event(`{"choices":[{"delta":{"tool_calls":[` + piece + `]}}]}`)
					}
					w.Finish(reason)
				})
				reply, err := chatWith(server).Stream(t.Context(), model.Request{Messages: []model.Message{{Role: model.User, Text: name}}}, nil)
				OK(t, err)
				Equal(t, reply.Calls, calls)
			})
		}
	}
}
