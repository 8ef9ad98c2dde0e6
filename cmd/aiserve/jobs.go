package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant"
	"aiserve/assistant/workspace"
)

// jobCommands are the subcommands that stand for a slash command.
func (p *program) jobCommands() []*cobra.Command {
	return []*cobra.Command{p.runCommand(), p.reviewCommand(), p.commitCommand(), p.trustCommand()}
}

func (p *program) runCommand() *cobra.Command {
	var variables []string
	var yes, dry bool
	command := &cobra.Command{
		Use: "run FILE.yaml", Short: "Run a workflow", Args: oneArgument(true),
		Example:           "  aiserve run review.yaml --var file=src/main.py --yes",
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) (err error) {
			file := args[0]
			if filepath.Ext(file) != "" { // else it is a workflow's name
				if file, err = filepath.Abs(file); err != nil {
					return err
				}
			}
			words := []string{"/workflow", assistant.Quote(file)}
			for _, variable := range variables {
				words = append(words, assistant.Quote(variable))
			}
			if dry {
				words = append(words, assistant.DryRun)
			}
			if yes {
				p.wrap = func(host assistant.Host) assistant.Host { return agreeing{host} }
			}
			return p.job(command.Context(), words)
		},
	}
	command.Flags().StringArrayVar(&variables, "var", nil, "set a variable, as `NAME=VALUE`")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "approve edits that carry no warning, and sandboxed commands that have no network")
	command.Flags().BoolVar(&dry, "dry-run", false, "check the file and list its steps, and run none")
	return command
}

func (p *program) reviewCommand() *cobra.Command {
	var staged bool
	var focus string
	command := &cobra.Command{
		Use: "review [RANGE]", Short: "Review a diff, by default the uncommitted one", Args: oneArgument(false),
		Example: "  aiserve review\n  aiserve review main...HEAD --focus \"error handling\"",
		RunE: func(command *cobra.Command, args []string) error {
			if staged && len(args) > 0 {
				return errors.New("give a range or --staged, not both")
			} else if staged {
				args = []string{workspace.Staged}
			}
			return p.job(command.Context(), []string{"/changes", strings.Join(args, ""), "--", focus})
		},
	}
	command.Flags().BoolVar(&staged, "staged", false, "review what is staged")
	command.Flags().StringVar(&focus, "focus", "", "`words` to add to the prompt")
	return command
}

func (p *program) commitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "commit [HINT]", Short: "Draft a message for the staged changes, and commit once it is approved",
		RunE: func(command *cobra.Command, args []string) error {
			return p.job(command.Context(), append([]string{"/commit"}, args...))
		},
	}
}

func (p *program) job(ctx context.Context, words []string) error {
	turn, err := p.turnFor(nil)
	if err != nil {
		return err
	}
	turn.Text = strings.Join(words, " ")
	return p.ask(ctx, turn)
}

// agreeing says yes to what is routine, and leaves the rest to its host.
type agreeing struct{ assistant.Host }

func (a agreeing) Approve(ctx context.Context, approval assistant.Approval) assistant.Decision {
	if approval.Routine {
		return assistant.Decision{Choice: approval.Choices[0]}
	}
	return a.Host.Approve(ctx, approval)
}
