package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/command/doctor"
	"aiserve/assistant/support/textutil"
)

func (p *program) inspectCommands() []*cobra.Command {
	return []*cobra.Command{p.contextCommand(), p.doctorCommand(), p.modelsCommand(), p.usageCommand(), p.exportCommand(), p.importCommand()}
}

func (p *program) contextCommand() *cobra.Command {
	var asJSON, brief bool
	command := &cobra.Command{
		Use:               "context [FILE[:LINE[-LINE]]] [QUESTION]",
		Short:             "Show what would be sent, why, and its tokens (needs no model)",
		ValidArgsFunction: p.completeWords,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a place or a question: write aiserve " + command.Use)
			}
			turn, err := p.turnFor(args)
			if err != nil {
				return err
			}
			preview, err := p.assistant.Preview(command.Context(), turn, &terminal{})
			switch {
			case err != nil:
				return err
			case asJSON:
				return json.NewEncoder(os.Stdout).Encode(preview)
			case brief:
				preview.Text = ""
			}
			_, err = fmt.Print(textutil.Printable(preview.Text + slice.List(preview.Slices)))
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the slices and the text as JSON")
	command.Flags().BoolVar(&brief, "list", false, "list the slices without their text")
	return command
}

func (p *program) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the settings, the storage and the model, and say how to mend each",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := p.workspaceRoot()
			if err != nil {
				return err
			}
			p.assistant.Examine(command.Context(), root, func(finding doctor.Finding) {
				if finding.Verdict == doctor.Problem {
					err = exitStatus(1)
				}
				text := strings.ReplaceAll(textutil.Printable(finding.Text), "\n", "\n"+strings.Repeat(" ", 19))
				fmt.Printf("%-8s%-11s%s\n", finding.Verdict, finding.Subject, text)
			})
			return err
		},
	}
}
