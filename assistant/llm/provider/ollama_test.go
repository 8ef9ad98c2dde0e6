package provider

import (
	"errors"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const coder = `{"capabilities":["completion","tools","insert"],"model_info":{"general.architecture":"qwen2","qwen2.context_length":32768}}`

func ollamaServer(t *testing.T, shown, loaded string, chat handler) *mock {
	return serve(t, routes{
		"/v1/models": page(`{"data":[{"id":"nomic-embed-code"},{"id":"qwen3-coder:480b-cloud"},{"id":"llama3:latest"},{"id":"coder:latest"}]}`),
		"/api/ps":    page(`{"models":[` + loaded + `]}`), "/api/show": page(shown), "/api/chat": chat,
		"/api/generate": page(`{"response":"a + b","done":true,"done_reason":"stop","prompt_eval_count":30,"eval_count":3}`),
	})
}

func ollamaFault(body gjson.Result) string {
	if body.Get("truncate").Type != gjson.False || !body.Get("options.num_ctx").Exists() {
		return "old messages would be dropped"
	} else if body.Get("think").Bool() {
		return `"coder" does not support thinking`
	}
	for _, arguments := range body.Get("messages.#.tool_calls.#.function.arguments|@flatten").Array() {
		if !arguments.IsObject() {
			return "cannot unmarshal string into ToolCallFunctionArguments"
		}
	}
	return ""
}

func TestOllama(t *testing.T) {
	server := ollamaServer(t, coder, "", strict(ollamaFault, func(w *modeltest.Writer, _ gjson.Result) {
		const call = `{"message":{"tool_calls":[{"function":{"index":0,"name":"list_dir","arguments":{"path":"."}}}]},"done":false}` + "\n"
		w.Raw(`{"message":{"thinking":"hm"},"done":false}` + "\n" + call + call + `{"message":{"content":"Hi"},"done":true,"done_reason":"stop","prompt_eval_count":90,"eval_count":7}` + "\n")
	}))
	var finder Finder
	settings := settingsOf(t, "reasoning_effort = 'high'\nbase_url = '"+server.URL+"/v1'")
	e, err := finder.Find(t.Context(), settings, "")
	OK(t, err)
	Equal(t, []any{e.Name, e.Window, e.RefusesImages(), e.Local()}, []any{"coder:latest", ollamaWindow, true, true})
	c := withForeignCalls().withImage()
	OK(t, c.step(t, e.Model()))
	Equal(t, []any{c.reasoning, c.text, len(c.reply.Calls), c.reply.Usage}, []any{"hm", "Hi", 2, model.Usage{Input: 90, Output: 7}})

	// A smaller estimate must not load the model anew, with less room still.
	e.Window = 9000
	finder.Shrink(e)
	e, err = finder.Find(t.Context(), settings, "")
	OK(t, err)
	OK(t, c.step(t, e.Model()))
	Equal(t, e.Window, 9000)
	Contains(t, server.last(), `"num_ctx":16384`, `"images":["cG5n"]`, `"tool_name":"list_dir"`, `"thinking":"hm"`)
}

func TestOllamasWindow(t *testing.T) {
	for name, test := range map[string]struct {
		setting, shown, loaded string
		want                   int
	}{
		"loaded with less":     {"", coder, `{"name":"coder:latest","context_length":4096}`, ollamaWindow},
		"loaded with more":     {"", coder, `{"name":"coder:latest","context_length":30000}`, 30000},
		"trained for less":     {"", `{"model_info":{"general.architecture":"llama","llama.audio.context_length":1500,"llama.context_length":8192}}`, "", 8192},
		"set in the Modelfile": {"", `{"parameters":"stop \"x\"\nnum_ctx 6000"}`, "", 6000},
		"set by the user":      {"context_window = 2048", coder, "", 2048},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := ollamaServer(t, test.shown, test.loaded, page(`{"error":"the input length exceeds the context length"}`))
			settings := settingsOf(t, test.setting+"\nmodel = 'coder'\nlocal_servers = '"+server.URL+"/v1'")
			for _, name := range []string{"", "ollama/coder"} {
				e := mustFind(t, settings, name)
				Equal(t, refusalOf(t, e).Overflowed(), true)
				Equal(t, []int{e.Window, int(gjson.Get(server.last(), "options.num_ctx").Int())}, []int{test.want, test.want})
			}
		})
	}
}

func TestOllamasCloudIsNotLocal(t *testing.T) {
	server := ollamaServer(t, `{"remote_host":"https://ollama.com:443"}`, "", nil)
	servers := "local_servers = '" + server.URL + "/v1'"
	for _, name := range []string{"ollama/qwen3-coder:480b-cloud", "ollama/llama3"} { // the second is a copy of one
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, priced := mustFind(t, settingsOf(t, servers), name).Cost(model.Usage{})
			_, err := new(Finder).Find(t.Context(), settingsOf(t, servers+"\nlocal_only = true"), name)
			Equal(t, []bool{priced, errors.Is(err, ErrNotLocal)}, []bool{false, true})
		})
	}
}
