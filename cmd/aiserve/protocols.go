package main

import (
	"os"

	"github.com/spf13/cobra"

	"aiserve/rpc/acp"
	"aiserve/rpc/mcpserver"
)

func (p *program) protocolCommands() []*cobra.Command {
	return []*cobra.Command{p.acpCommand(), p.mcpServerCommand()}
}

func (p *program) acpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "acp", Short: "Serve an editor's agent panel over the Agent Client Protocol",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := p.workspaceRoot()
			if err == nil {
				acp.Serve(command.Context(), os.Stdin, os.Stdout, p.assistant, root, version())
			}
			return err
		},
	}
}

func (p *program) mcpServerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Offer this workspace's code to another agent, as a read-only MCP server (needs no model)",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  claude mcp add aiserve -- aiserve mcp",
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			return mcpserver.Serve(command.Context(), os.Stdin, os.Stdout, p.assistant, root, version())
		},
	}
}
