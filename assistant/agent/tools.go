package agent

import (
	"context"
	"slices"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/session"
)

// smallWindow is the size below which a window has no room for the optional tools.
const smallWindow = 16000

// ownTools lists the built-in tools that the model may call in this mode.
func ownTools(deps Deps, request Request, endpoint provider.Endpoint) []tool.Tool {
	s := deps.Session
	if request.Tools == NoTools || !s.Settings().Tools || !s.InWorkspace() || deps.LLM.Lacks(endpoint, llm.Tools) {
		return nil
	}
	onlyReads := request.Tools == ReadingTools || deps.Gate.CheckWritable() != nil
	noOptional := request.Tools == ReadingTools || request.Rewrite != nil || endpoint.Window < smallWindow
	return slices.DeleteFunc(append(tool.Builtin(), newExploreTool(deps)), func(each tool.Tool) bool {
		return each.HasEffect && onlyReads || each.Optional && noOptional
	})
}

// offeredTools adds the tools of MCP servers, if effects are allowed. The servers start here, when they are first needed.
func offeredTools(ctx context.Context, deps Deps, request Request, endpoint provider.Endpoint) []tool.Tool {
	return withExternalTools(ctx, deps, ownTools(deps, request, endpoint), endpoint)
}

// offerEffects adds the tools that change things, if the user has left read-only mode during the turn.
func (x *exchange) offerEffects(ctx context.Context) {
	if len(x.tools) == 0 || anyEffect(x.tools) || !anyEffect(ownTools(x.Deps, x.request, x.endpoint)) {
		return
	}
	before := tokensOfTools(x.tools)
	x.tools = offeredTools(ctx, x.Deps, x.request, x.endpoint)
	x.budget.Input += before - tokensOfTools(x.tools)
	x.past.System = systemPrompt(x.Session, x.rules.home, x.tools, x.budget.Rules)
}

func anyEffect(tools []tool.Tool) bool {
	return slices.ContainsFunc(tools, func(each tool.Tool) bool { return each.HasEffect })
}

// ToolEnv shows the workspace as it is at this moment, not as it was when the turn began. limit is the most tokens in a result.
func ToolEnv(ctx context.Context, s *session.Session, limit int) (tool.Env, error) {
	view, err := s.View()
	if err != nil {
		return tool.Env{}, err
	}
	return tool.Env{Files: s.Code.Index.Peek(ctx, view), Masker: s.Masker(), Limit: limit}, nil
}
