package openai

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"aiserve/assistant/model"
)

// wantsReasoning marks a reply whose server demands its reasoning back, even an empty one.
const wantsReasoning = "reasoning_content"

// reply accumulates the chunks of one response.
type reply struct {
	model.Reply
	receive func(model.Delta)
	think   model.ThinkSplitter
	reason  string // the last finish reason given
	chunks  int
	calls   calls
	thought bool // the server has sent reasoning_content
}

// read consumes a response whose bytes come from body.
func (r *reply) read(response *http.Response, body io.Reader) error {
	defer func() { r.deliver(r.think.Rest()) }()
	var other headBuffer
	events := ssestream.NewDecoder(&http.Response{Header: response.Header, Body: io.NopCloser(
		// The blank line ends a last event that the server left open.
		io.MultiReader(io.TeeReader(body, &other), strings.NewReader("\n\n")),
	)})
	done := false
	for !done && events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if done = data == "[DONE]"; !done && data != "" {
			if err := r.add(data, "delta"); err != nil {
				return err
			}
		}
	}
	if whole := strings.TrimSpace(other.String()); r.chunks == 0 && !done && events.Err() == nil {
		// A server that does not stream, or something that is not a model server.
		if !gjson.Get(whole, "choices.0.message").Exists() {
			return model.ParseError(http.StatusOK, strings.TrimPrefix(whole, "error:"))
		}
		if err := r.add(whole, "message"); err != nil {
			return err
		}
	}
	return r.finish(done, events.Err())
}

func (r *reply) add(data, part string) error {
	if !gjson.Valid(data) {
		return errors.New("the model server sent a broken chunk")
	}
	chunk := gjson.Parse(data)
	if failure := chunk.Get("error"); failure.Type != gjson.Null || chunk.Get("object").Str == "error" {
		return model.ParseError(http.StatusOK, data)
	}
	r.chunks++
	if usage := chunk.Get("usage"); usage.IsObject() {
		r.Usage = model.Usage{
			Input: int(usage.Get("prompt_tokens").Int()), Output: int(usage.Get("completion_tokens").Int()),
			Cached: int(cmp.Or(usage.Get("prompt_tokens_details.cached_tokens").Int(), usage.Get("prompt_cache_hit_tokens").Int())),
		}
	}
	choice := chunk.Get("choices.0")
	r.reason = cmp.Or(choice.Get("finish_reason").Str, r.reason)
	delta := choice.Get(part)
	r.deliver(model.Delta{Reasoning: cmp.Or(delta.Get("reasoning_content").Str, delta.Get("reasoning").Str)})
	r.thought = r.thought || delta.Get("reasoning_content").Type == gjson.String
	for _, piece := range delta.Get("tool_calls").Array() {
		if err := r.calls.add(piece); err != nil {
			return err
		}
	}
	content := delta.Get("content")
	r.deliver(r.think.Split(content.Str + delta.Get("refusal").Str))
	if content.IsArray() { // Mistral
		for _, piece := range content.Array() {
			r.deliver(model.Delta{Text: piece.Get("text").Str, Reasoning: piece.Get("thinking.0.text").Str})
		}
	}
	return nil
}

func (r *reply) deliver(delta model.Delta) {
	if delta != (model.Delta{}) {
		r.receive(delta)
	}
}

// finish trusts only a finish reason: a body can end, even with [DONE], in mid-reply.
func (r *reply) finish(done bool, broken error) error {
	switch r.reason {
	case "length", "max_tokens", "model_length":
		r.Finish = model.Length
	case "content_filter", "error", "abort", "insufficient_system_resource":
		return fmt.Errorf("the model server ended the reply early (%s)", r.reason)
	case "":
		if broken != nil {
			return fmt.Errorf("the connection broke before the reply was finished: %w", broken)
		} else if done {
			return errors.New("the model server ended its stream without finishing the reply")
		}
		return errors.New("the connection closed before the reply was finished")
	default:
		if r.Finish, r.Calls = model.Stop, r.calls.done(); len(r.Calls) > 0 && r.thought {
			r.Opaque = wantsReasoning
		}
	}
	return nil
}

// headBuffer keeps the start of what is written to it.
type headBuffer struct{ bytes.Buffer }

func (b *headBuffer) Write(p []byte) (int, error) {
	const limit = 1 << 20
	b.Buffer.Write(p[:min(len(p), limit-b.Len())])
	return len(p), nil
}
