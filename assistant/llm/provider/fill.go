package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

const defaultFillTokens = 128

// Filler returns the endpoint's fill-in-the-middle, if it may have one.
func (e Endpoint) Filler() (model.Filler, bool) {
	kind := cmp.Or(e.settings.Fill, e.preset.Fill, preset.NoFill)
	if kind == preset.NoFill {
		return nil, false
	}
	return filler{e, kind}, true
}

type filler struct {
	Endpoint
	kind preset.Fill
}

// Fill asks for the whole text at once, since half a completion is of no use.
func (f filler) Fill(ctx context.Context, gap model.Gap) (string, model.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, f.server().IdleTimeout, model.ErrSilent)
	defer cancel()
	address, fields := f.request(gap)
	answer, err := f.server().Fetch(ctx, address, fields)
	first := func(paths ...string) gjson.Result {
		found := gjson.GetMany(answer.Raw, paths...)
		return found[max(0, slices.IndexFunc(found, gjson.Result.Exists))]
	}
	text := first("content", "response", "choices.0.text", "choices.0.message.content")
	reason := first("stop_type", "done_reason", "choices.0.finish_reason").Str
	if err == nil && (!text.Exists() || reason == "") {
		err = model.ParseError(http.StatusOK, answer.Raw)
	}
	if model.RefusesFill(err) {
		err = fmt.Errorf("%w: %w", model.ErrNoFill, err)
	}
	if err != nil {
		return "", model.Reply{}, err
	}
	reply := model.Reply{Usage: model.Usage{
		Input:  int(first("tokens_evaluated", "prompt_eval_count", "usage.prompt_tokens").Int()),
		Output: int(first("tokens_predicted", "eval_count", "usage.completion_tokens").Int()),
		Cached: int(first("timings.cache_n", "usage.prompt_cache_hit_tokens", "usage.prompt_tokens_details.cached_tokens").Int()),
	}}
	reply.Finish, err = model.ReadFinish(reason, "")
	return text.Str, reply, err
}

func (f filler) request(gap model.Gap) (address string, fields map[string]any) {
	root, limit := f.server().Root(), cmp.Or(gap.MaxTokens, defaultFillTokens)
	if f.kind == preset.LlamaFill {
		files := []map[string]string{}
		for _, file := range gap.Files {
			files = append(files, map[string]string{"filename": file.Path, "text": file.Text})
		}
		return root + "/infill", map[string]any{
			"model": f.Name, "input_prefix": gap.Before, "input_suffix": gap.After, "input_extra": files,
			"n_predict": limit, "temperature": 0, "cache_prompt": true,
		}
	}
	// The others have no field for files, so those go before the text.
	var prompt strings.Builder
	for _, file := range gap.Files {
		fmt.Fprintf(&prompt, "%s\n%s\n\n", file.Path, strings.TrimRight(file.Text, "\n"))
	}
	// With no prompt or no suffix, Ollama would only load the model, or treat the text as a question.
	fields = map[string]any{"model": f.Name, "prompt": cmp.Or(prompt.String()+gap.Before, "\n"), "suffix": cmp.Or(gap.After, "\n"), "stream": false}
	if f.kind == preset.OllamaFill {
		options := map[string]any{"num_predict": limit, "temperature": 0}
		fields["options"] = options
		if f.format() == preset.Ollama && f.facts.Window > 0 {
			// Ollama reloads the model unless both are as in a chat.
			options["num_ctx"], fields["shift"] = f.facts.Window, false
		}
		return root + "/api/generate", fields
	}
	fields["max_tokens"], fields["temperature"] = limit, 0
	switch f.kind {
	case preset.DeepSeekFill:
		return root + "/beta/completions", fields
	case preset.MistralFill:
		return f.BaseURL + "/fim/completions", fields
	}
	return f.BaseURL + "/completions", fields
}
