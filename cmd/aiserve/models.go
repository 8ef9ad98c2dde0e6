package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

func (p *program) modelsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "models", Short: "List the models on offer, or refresh their windows and prices",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			choices, err := p.assistant.Models(command.Context(), workspace.Editor{Roots: []string{root}}, nil, "")
			if err != nil {
				return err
			}
			var out strings.Builder
			for _, choice := range choices {
				mark := " "
				if choice.Current {
					mark = "*"
				}
				fmt.Fprintf(&out, "%s %-40s %s\n", mark, choice.Name, choice.Detail)
			}
			if len(choices) == 0 {
				out.WriteString("No model is set up. `aiserve doctor` says how to get one.\n")
			}
			fmt.Fprintf(&out, "\nWindows and prices are as of %s. `aiserve models refresh` renews them.\n", p.assistant.CatalogueDate())
			_, err = fmt.Print(textutil.Printable(out.String()))
			return err
		},
	}
	command.AddCommand(&cobra.Command{
		Use: "refresh [FILE|URL]", Short: "Renew the windows and prices of hosted models from models.dev, or from a copy of its api.json",
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("write aiserve models %s", command.Use)
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			count, err := p.assistant.RefreshCatalogue(command.Context(), strings.Join(args, ""))
			if err == nil {
				_, err = fmt.Printf("The catalogue has been renewed with %s.\n", textutil.Count(count, "model"))
			}
			return err
		},
	})
	return command
}
