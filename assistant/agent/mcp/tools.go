package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/support/marker"
)

const (
	callLimit   = 5 * time.Minute
	longestName = 64
)

func toolsOf(ctx context.Context, session *sdk.ClientSession, server string) (tools []tool.Tool, err error) {
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		parameters, _ := offered.InputSchema.(map[string]any)
		tools = append(tools, tool.Tool{
			Tool: model.Tool{Name: functionName(server + "__" + offered.Name), Description: offered.Description, Parameters: parameters},
			// A server's word that a tool only reads cannot be checked, so each counts as an effect.
			HasEffect: true,
			Prepare: func(_ context.Context, _ tool.Env, arguments string) (tool.Plan, error) {
				var parsed map[string]json.RawMessage
				if err := json.Unmarshal([]byte(arguments), &parsed); err != nil {
					return tool.Plan{}, fmt.Errorf("the arguments are not a JSON object: %w", err)
				}
				shown, _ := json.Marshal(parsed) // exactly what will be sent
				return tool.Plan{Effect: gate.External{
					Name: server + "/" + offered.Name, Title: fmt.Sprintf("Call %s on the MCP server %s", offered.Name, server), Detail: string(shown),
					Run: func(ctx context.Context) (string, error) { return call(ctx, session, offered.Name, parsed) },
				}}, nil
			},
		})
	}
	return tools, nil
}

// functionName keeps to what every model server accepts.
func functionName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), longestName)]
}

// withUniqueNames numbers the names that functionName has made alike, since one repeat fails a whole request.
func withUniqueNames(tools []tool.Tool) []tool.Tool {
	taken := map[string]bool{}
	for i, each := range tools {
		for n := 2; taken[tools[i].Name]; n++ {
			suffix := fmt.Sprint("_", n)
			tools[i].Name = each.Name[:min(len(each.Name), longestName-len(suffix))] + suffix
		}
		taken[tools[i].Name] = true
	}
	return tools
}

func call(ctx context.Context, session *sdk.ClientSession, name string, arguments any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			parts = append(parts, text.Text)
		} else if resource, ok := content.(*sdk.EmbeddedResource); ok && resource.Resource != nil {
			parts = append(parts, resource.Resource.Text)
		} else {
			parts = append(parts, marker.NotText)
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it came from JSON
		parts = []string{string(encoded)}
	}
	if result.IsError {
		return "", errors.New(strings.Join(parts, "\n"))
	}
	return strings.Join(parts, "\n"), nil
}
