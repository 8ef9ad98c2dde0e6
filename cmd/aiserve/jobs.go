package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
)

// jobCommands are the subcommands that stand for a slash command.
func (p *program) jobCommands() []*cobra.Command {
	return []*cobra.Command{p.runCommand(), p.reviewCommand(), p.commitCommand(), p.trustCommand()}
}

func (p *program) runCommand() *cobra.Command {
	var variables []string
	var yes, dry bool
	cmd := &cobra.Command{
		Use: "run FILE.yaml", Short: "Run a workflow", Args: oneArgument(true),
		Example:           "  aiserve run review.yaml --var file=src/main.py --yes",
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			file := args[0]
			if filepath.Ext(file) != "" { // else it is a workflow's name
				if file, err = filepath.Abs(file); err != nil {
					return err
				}
			}
			if yes {
				p.wrap = func(host event.Host) event.Host { return agreeing{host} }
			}
			return p.job(cmd.Context(), command.Workflow{File: file, Variables: variables, DryRun: dry})
		},
	}
	cmd.Flags().StringArrayVar(&variables, "var", nil, "set a variable, as `NAME=VALUE`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve edits that carry no warning, and sandboxed commands that have no network")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "check the file and list its steps, and run none")
	return cmd
}

func (p *program) reviewCommand() *cobra.Command {
	var staged bool
	var focus string
	cmd := &cobra.Command{
		Use: "review [RANGE]", Short: "Review a diff, by default the uncommitted one", Args: oneArgument(false),
		Example: "  aiserve review\n  aiserve review main...HEAD --focus \"error handling\"",
		RunE: func(cmd *cobra.Command, args []string) error {
			if staged && len(args) > 0 {
				return errors.New("give a range or --staged, not both")
			} else if staged {
				args = []string{workspace.Staged}
			}
			return p.job(cmd.Context(), command.Review{Range: strings.Join(args, ""), Focus: focus})
		},
	}
	cmd.Flags().BoolVar(&staged, "staged", false, "review what is staged")
	cmd.Flags().StringVar(&focus, "focus", "", "`words` to add to the prompt")
	return cmd
}

func (p *program) commitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "commit [HINT]", Short: "Draft a message for the staged changes, and commit once it is approved",
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.job(cmd.Context(), command.Commit{Hint: strings.Join(args, " ")})
		},
	}
}

func (p *program) job(ctx context.Context, invocation command.Invocation) error {
	turn, err := p.turnFor(nil)
	if err != nil {
		return err
	}
	turn.Invocation = invocation
	return p.ask(ctx, turn)
}

// agreeing says yes to what is routine, and leaves the rest to its host.
type agreeing struct{ event.Host }

func (a agreeing) Approve(ctx context.Context, approval event.Approval) event.Decision {
	if approval.Routine {
		return event.Decision{Choice: event.Yes}
	}
	return a.Host.Approve(ctx, approval)
}
