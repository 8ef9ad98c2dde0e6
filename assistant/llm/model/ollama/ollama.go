// Package ollama speaks Ollama's own format, the only one in which a request can set the window.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
)

// Chat is one model on an Ollama server.
type Chat struct {
	model.Server
	Model  string
	Window int // the context size that the model is loaded with
}

// Stream implements model.Model.
func (c Chat) Stream(ctx context.Context, request model.Request, receive func(model.Delta)) (model.Reply, error) {
	return c.Server.Stream(ctx, func(ctx context.Context) (*http.Response, error) {
		return c.Send(ctx, c.Root()+"/api/chat", model.Encode(c.body(request)))
	}, model.StreamFormat{Framing: model.JSONLines, Read: read}, receive)
}

type body struct {
	Model string `json:"model"`
	// These two must be false, or Ollama silently drops the start of a long conversation.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Window      int      `json:"num_ctx,omitzero"`
		MaxTokens   int      `json:"num_predict,omitzero"`
		Temperature *float64 `json:"temperature,omitzero"`
	} `json:"options"`
	Think    any              `json:"think,omitzero"`
	Tools    []model.Function `json:"tools,omitzero"`
	Messages []message        `json:"messages"`
}

type message struct {
	Role     model.Role `json:"role"`
	Content  string     `json:"content"`
	Thinking string     `json:"thinking,omitzero"`
	Images   [][]byte   `json:"images,omitzero"`
	Calls    []call     `json:"tool_calls,omitzero"`
	ToolName string     `json:"tool_name,omitzero"`
	CallID   string     `json:"tool_call_id,omitzero"`
}

type call struct {
	ID       string `json:"id"`
	Function struct {
		Index     int             `json:"index"`
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func (c Chat) body(request model.Request) body {
	b := body{Model: c.Model, Think: c.think(request.Effort), Tools: request.Functions()}
	b.Options.Window, b.Options.MaxTokens, b.Options.Temperature = c.Window, request.MaxTokens, request.Temperature
	names := map[string]string{} // tool names by call id
	for _, each := range request.Messages {
		sent := message{Role: each.Role, Content: each.Text, CallID: each.CallID, ToolName: names[each.CallID]}
		for _, image := range each.Images {
			sent.Images = append(sent.Images, image.Data)
		}
		for i, made := range each.Calls {
			one := call{ID: made.ID}
			one.Function.Index, one.Function.Name, one.Function.Arguments = i, made.Name, made.Object()
			sent.Calls, sent.Thinking, names[made.ID] = append(sent.Calls, one), each.Reasoning, made.Name
		}
		b.Messages = append(b.Messages, sent)
	}
	return b
}

// think is a level for the models that cannot stop reasoning, and on or off for the rest.
func (c Chat) think(effort string) any {
	switch {
	case effort == "":
		return nil
	case strings.Contains(c.Model, "gpt-oss"):
		return model.NearestEffort(effort, []string{"low", "medium", "high"})
	}
	return effort != model.NoEffort
}

func read(a *model.Assembly, chunk gjson.Result) error {
	received := chunk.Get("message")
	a.AddReasoning(received.Get("thinking").Str)
	a.AddText(received.Get("content").Str)
	for _, whole := range received.Get("tool_calls").Array() {
		made := model.Call{ID: whole.Get("id").Str, Name: whole.Get("function.name").Str, Arguments: cmp.Or(whole.Get("function.arguments").String(), "{}")}
		if err := a.AddCall(made, gjson.Result{}); err != nil {
			return err
		}
	}
	if chunk.Get("done").Bool() {
		a.SetFinish(cmp.Or(chunk.Get("done_reason").Str, "stop"), "")
		a.Done = true
		a.Usage = model.Usage{Input: model.Count(chunk, "prompt_eval_count"), Output: model.Count(chunk, "eval_count")}
	}
	return nil
}
