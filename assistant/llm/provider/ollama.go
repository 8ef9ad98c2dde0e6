package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider/preset"
)

const ollamaWindow = 16384 // large enough for an agent's work, and small enough for a laptop's memory

// withOllama chooses the window, since Ollama loads a model with whichever one a request asks for.
func (e Endpoint) withOllama(ctx context.Context, loaded int) (Endpoint, error) {
	shown, err := e.fetch(ctx, e.server().Root()+"/api/show", map[string]any{"model": e.Name})
	if _, refused := errors.AsType[*model.ServerError](err); err != nil && !refused { // without an answer, a remote model could pass for a local one
		return e, e.Explain(err)
	}
	e.settings.Remote = e.settings.Remote || shown.Get("remote_host").Str != ""
	if capabilities := shown.Get("capabilities").Raw; capabilities != "" {
		e.facts.NoImages, e.facts.NoEffort = !strings.Contains(capabilities, `"vision"`), !strings.Contains(capabilities, `"thinking"`)
		if !strings.Contains(capabilities, `"insert"`) {
			e.preset.Fill = preset.NoFill
		}
	}
	about := shown.Get("model_info").Map()
	trained := int(about[about["general.architecture"].Str+".context_length"].Int())
	switch words := strings.Fields(shown.Get("parameters").Str); {
	case e.format() != preset.Ollama:
		const smallestDefault = 4096
		e.facts.Window = cmp.Or(loaded, smallestDefault)
	case e.relayed():
		e.facts.Window = trained
	case slices.Contains(words[:max(len(words)-1, 0)], "num_ctx"):
		e.facts.Window, _ = strconv.Atoi(words[slices.Index(words, "num_ctx")+1])
	default:
		e.facts.Window = max(loaded, ollamaWindow)
	}
	e.facts.Window = min(e.facts.Window, cmp.Or(trained, e.facts.Window))
	return e, nil
}
