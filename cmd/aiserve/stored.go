package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"aiserve/assistant/llm"
	"aiserve/assistant/session/export"
	"aiserve/assistant/support/textutil"
	"aiserve/cmd/aiserve/console"
)

func (p *program) usageCommand() *cobra.Command {
	var days int
	var asJSON bool
	command := &cobra.Command{
		Use: "usage", Short: "Show tokens and cost by day, model and workspace",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			report, err := p.assistant.Usage(days)
			if err != nil {
				return err
			} else if asJSON {
				return json.NewEncoder(os.Stdout).Encode(report)
			}
			_, err = fmt.Print(textutil.Printable(report.String()))
			return err
		},
	}
	command.Flags().IntVar(&days, "days", llm.UsageDays, "how far back to go, with today as 1")
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

func (p *program) exportCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "export [ID]", Short: "Print a conversation, by default the newest, as Markdown or JSON",
		Args: oneArgument(false), ValidArgsFunction: p.completing(p.sessions),
		RunE: func(_ *cobra.Command, args []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			latest, err := p.assistant.Project(root).Latest()
			if args = append(args, latest); err != nil || args[0] == "" {
				return cmp.Or(err, errors.New("this workspace has no conversation to export"))
			}
			format := export.Markdown
			if asJSON {
				format = export.JSON
			}
			text, err := p.assistant.Project(root).Export(args[0], format)
			if !asJSON || console.IsTerminal(os.Stdout) { // JSON in a file must come back whole
				text = textutil.Printable(text)
			}
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the JSON that aiserve import reads")
	return command
}

func (p *program) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE", Short: "Store an exported conversation, or an array of OpenAI messages, and print its id", Args: oneArgument(true),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			imported, err := p.assistant.Import(cmd.Context(), root, args[0])
			if err == nil {
				_, err = fmt.Println(imported.ID)
			}
			return err
		},
	}
}
