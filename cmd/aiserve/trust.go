package main

import (
	"fmt"

	"aiserve/assistant/support/textutil"

	"github.com/spf13/cobra"
)

func (p *program) trustCommand() *cobra.Command {
	var revoke bool
	command := &cobra.Command{
		Use: "trust [FOLDER]", Short: "Use a workspace's own settings and plugins, as they are now", Args: oneArgument(false),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				p.root = args[0]
			}
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			change := p.assistant.Trust
			if revoke {
				change = p.assistant.Distrust
			}
			report, err := change(root)
			if err == nil {
				_, err = fmt.Print(textutil.Printable(root + ": " + report))
			}
			return err
		},
	}
	command.Flags().BoolVar(&revoke, "revoke", false, "take trust back")
	return command
}
