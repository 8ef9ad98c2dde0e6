package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// agentModel is the scripted model's name. Both peers choose their prompt and tools by the name,
// and send less for this one than for a name that they do not know.
const agentModel = "gpt-5.5"

// responsesModel is a scripted server for the Responses API, the only one that Codex speaks.
// It makes one tool call for each request, and says "Done." when none is left.
type responsesModel struct {
	url string

	mu        sync.Mutex
	calls     []object
	onRequest func()
	requests  []modelRequest
}

type modelRequest struct {
	body    string
	arrived time.Time
}

func newResponsesModel(b *testing.B) *responsesModel {
	m := &responsesModel{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/responses", m.answer)
	server := httptest.NewServer(routes)
	b.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// play begins a new conversation. onRequest is called while each request waits for its answer.
func (m *responsesModel) play(calls []object, onRequest func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.onRequest, m.requests = calls, onRequest, nil
}

func (m *responsesModel) received() []modelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func (m *responsesModel) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	number := len(m.requests)
	m.requests = append(m.requests, modelRequest{string(body), time.Now()})
	m.onRequest()

	stream := modeltest.Writer{ResponseWriter: w}
	send := func(kind string, event object) {
		event["type"] = "response." + kind
		stream.Event(toJSON(event))
	}
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done.", "annotations": []object{}}}}
	if number < len(m.calls) {
		item = m.calls[number]
		item["call_id"] = callID(number)
	}
	item["id"], item["status"] = fmt.Sprint("item_", number), "completed"
	response := object{"id": fmt.Sprint("resp_", number), "created_at": time.Now().Unix(), "model": agentModel}
	send("created", object{"response": response})
	send("output_item.added", object{"output_index": 0, "item": item})
	if item["type"] == "message" {
		send("output_text.delta", object{"item_id": item["id"], "output_index": 0, "content_index": 0, "delta": "Done."})
	}
	send("output_item.done", object{"output_index": 0, "item": item})
	tokens := len(body) / 4 // counting them here would be charged to the agent's time
	response["status"], response["output"] = "completed", []object{item}
	response["usage"] = object{"input_tokens": tokens, "output_tokens": 40, "total_tokens": tokens + 40}
	send("completed", object{"response": response})
}

func callID(number int) string { return fmt.Sprint("call_", number) }

func functionCall(name string, arguments object) object {
	return object{"type": "function_call", "name": name, "arguments": toJSON(arguments)}
}

func toJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// result is what the request says that a call returned.
func (r modelRequest) result(call int) string {
	return textOf(gjson.Get(r.body, fmt.Sprintf(`input.#(call_id==%q)#.output`, callID(call))))
}

// tokens counts what a model reads: the tools, and the text of every message, call and result.
func (r modelRequest) tokens(b *testing.B) float64 {
	text := gjson.Get(r.body, "tools").Raw + gjson.Get(r.body, "instructions").Str
	for _, item := range gjson.Get(r.body, "input").Array() {
		text += textOf(item.Get("[content,name,arguments,input,output]"))
	}
	o200k, err := tokenizer.Get(tokenizer.O200kBase)
	OK(b, err)
	count, err := o200k.Count(text)
	OK(b, err)
	return float64(count)
}

// textOf joins the text of a string, a part of a message, or a list of these.
func textOf(value gjson.Result) (text string) {
	if value.IsObject() {
		return value.Get("text").Str
	}
	if !value.IsArray() {
		return value.Str
	}
	for _, each := range value.Array() {
		text += textOf(each)
	}
	return text
}
