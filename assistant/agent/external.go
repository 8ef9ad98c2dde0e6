package agent

import (
	"context"
	"slices"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
)

const (
	maxTools          = 128 // OpenAI refuses more
	maxExternalTokens = 20_000
)

// withExternalTools adds the tools of MCP servers to aiserve's own, if effects are allowed. They get a quarter of what
// those leave of the window. That share ignores the budget's corrections, so that every turn is offered the same tools.
func withExternalTools(ctx context.Context, deps Deps, own []tool.Tool, endpoint provider.Endpoint) []tool.Tool {
	if !anyEffect(own) {
		return own
	}
	left := budgetFor(deps.Session.Settings(), nil, endpoint).Input - tokensOfTools(own)
	room := mcp.Room{Model: endpoint.ID(), Tokens: min(left/4, maxExternalTokens), Tools: maxTools - len(own)}
	return append(own, deps.Servers.Tools(ctx, room)...)
}

// refreshExternalTools follows the servers' lists, which a call may have changed.
func (x *exchange) refreshExternalTools(ctx context.Context) {
	if len(x.Servers.Names()) == 0 {
		return
	}
	before := tokensOfTools(x.tools)
	own := slices.DeleteFunc(slices.Clone(x.tools), func(each tool.Tool) bool { return each.External })
	x.tools = withExternalTools(ctx, x.Deps, own, x.endpoint)
	x.budget.Input += before - tokensOfTools(x.tools)
}

func tokensOfTools(tools []tool.Tool) (total int) {
	for _, each := range tools {
		total += tokens.OfTool(each.Tool)
	}
	return total
}

// serverInstructions returns what servers say about their tools, for the system prompt.
func serverInstructions(tools []tool.Tool) []string {
	var text strings.Builder
	for _, each := range tools {
		text.WriteString(each.Instructions)
	}
	if text.Len() == 0 {
		return nil
	}
	return []string{prompt.Text("servers") + "\n", text.String()}
}
