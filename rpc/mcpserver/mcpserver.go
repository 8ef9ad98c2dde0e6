// Package mcpserver offers the resolver to other agents, as a Model Context Protocol server that only reads.
package mcpserver

import (
	"cmp"
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant"
	"aiserve/assistant/workspace"
)

const instructions = "These tools resolve names in this workspace's code, across files and into its libraries. " +
	"Call context before you read whole files, and references in the place of a text search for a name. " +
	"Secrets are replaced by placeholders, which are not in the files: never write one into a file."

// Serve answers for the workspace at root, until in or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, a *assistant.Assistant, root, version string) error {
	editor := workspace.Editor{Roots: []string{root}, Encoding: workspace.UTF8}
	server := sdk.NewServer(&sdk.Implementation{Name: "aiserve", Version: version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // The list never changes.
	})
	call := func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		text, err := a.Lookup(ctx, editor, request.Params.Name, cmp.Or(string(request.Params.Arguments), "{}"))
		if err != nil {
			text = err.Error() // It goes to the agent's model, which can mend the call.
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil
	}
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	for _, each := range assistant.Lookups() {
		server.AddTool(&sdk.Tool{Name: each.Name, Description: each.Description, InputSchema: each.Parameters, Annotations: readOnly}, call)
	}
	a.Index(editor)
	if err := server.Run(ctx, newTransport(in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}
