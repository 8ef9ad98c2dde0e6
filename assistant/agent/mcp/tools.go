package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/rules"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/support/textutil"
)

const (
	longestName        = 64
	maxDescriptionSize = 1000 // in tokens
)

// remoteTool is a tool as its server lists it, with its texts cleaned and its schema made portable.
type remoteTool struct {
	name, description string
	parameters        object
	call              func(ctx context.Context, c *connection, arguments map[string]json.RawMessage) (Content, error)
}

func (l *link) listTools(ctx context.Context) ([]remoteTool, error) {
	tools, err := collect(l.session.Tools(ctx, nil), l.describeTool)
	if err != nil && (l.capabilities().Tools != nil || ctx.Err() != nil) { // Some servers have tools without saying so.
		return nil, err
	}
	if l.capabilities().Resources != nil {
		tools = append(tools, resourceTool())
	}
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(tools, func(each remoteTool) bool {
		repeated := seen[each.name]
		seen[each.name] = true
		return repeated
	}), nil
}

func (l *link) capabilities() *sdk.ServerCapabilities {
	return cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
}

func (l *link) describeTool(listed *sdk.Tool) remoteTool {
	description, _ := tokens.Shorten(l.clean(cmp.Or(listed.Description, listed.Title)), maxDescriptionSize)
	return remoteTool{
		name: listed.Name, description: description, parameters: portableSchema(listed.InputSchema, maxSchemaDepth, l.clean),
		call: func(ctx context.Context, c *connection, arguments map[string]json.RawMessage) (Content, error) {
			return c.callTool(ctx, listed.Name, arguments)
		},
	}
}

// selected returns the tools that the server's "tools" setting names, and that no deny pattern does.
func (s *Servers) selected(c *connection, listed []remoteTool) []remoteTool {
	return slices.DeleteFunc(slices.Clone(listed), func(each remoteTool) bool {
		return c.settings.Tools != nil && !rules.MatchesAny(c.settings.Tools, each.name) || s.deniedBy(c.name, each.name) != ""
	})
}

// deniedBy returns the deny pattern that matches a server's tool, or "".
func (s *Servers) deniedBy(server, name string) string {
	return rules.Rules{Deny: s.session.Settings().Deny}.DeniesTool(server + "/" + name)
}

// toolFor gives the model a server's tool. A server's word that a tool only reads cannot be checked, so each counts as an effect.
func (c *connection) toolFor(remote remoteTool) tool.Tool {
	definition := model.Tool{Name: functionName(c.name + "__" + remote.name), Description: remote.description, Parameters: remote.parameters}
	return tool.Tool{Tool: definition, HasEffect: true, Prepare: func(_ context.Context, _ tool.Env, arguments string) (tool.Plan, error) {
		var parsed map[string]json.RawMessage
		if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(arguments), "{}")), &parsed); err != nil {
			return tool.Plan{}, fmt.Errorf("the arguments are not a JSON object: %w", err)
		}
		if parsed == nil {
			parsed = map[string]json.RawMessage{}
		}
		shown, _ := json.Marshal(parsed) // This is exactly what will be sent.
		return tool.Plan{Effect: gate.External{
			Name: c.name + "/" + remote.name, Detail: string(shown),
			Title: fmt.Sprintf("Call %s on the MCP server %s", textutil.Verbatim(remote.name), textutil.Verbatim(c.name)),
			Run: func(ctx context.Context) (gate.Result, error) {
				content, err := remote.call(ctx, c, parsed)
				return gate.Result{Text: content.Text, Images: content.Images}, c.explainFolder(err, shown)
			},
		}}, nil
	}}
}

func (c *connection) callTool(ctx context.Context, name string, arguments any) (Content, error) {
	result, err := send(ctx, c, func(ctx context.Context, session *sdk.ClientSession) (*sdk.CallToolResult, error) {
		return session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
	})
	if err != nil {
		return Content{}, err
	}
	var content Content
	for _, part := range result.Content {
		content.add(c.launch, part)
	}
	if content.Text == "" && result.StructuredContent != nil {
		content.Text = encode(result.StructuredContent)
	}
	if result.IsError {
		return Content{}, errors.New(cmp.Or(content.Text, "the tool failed, and gave no reason"))
	}
	return content, nil
}

// plainName replaces all but ASCII letters, digits and hyphens with underscores.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if isLetter(r) || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}

func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }

// functionName keeps to what every model server accepts. Gemini wants a letter or an underscore first.
func functionName(name string) string {
	if name = plainName(name); !isLetter(rune(name[0])) && name[0] != '_' {
		name = "_" + name
	}
	return name[:min(len(name), longestName)]
}

// uniqueName numbers a name that is taken, since one repeat fails a whole request.
func uniqueName(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		suffix := fmt.Sprint("_", n)
		unique = name[:min(len(name), longestName-len(suffix))] + suffix
	}
	taken[unique] = true
	return unique
}
