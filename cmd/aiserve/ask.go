package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"aiserve/assistant"
	"aiserve/assistant/model"
)

// The exit statuses of an answer that is not complete.
const (
	statusIncomplete exitStatus = 3
	statusCancelled  exitStatus = 130
)

func (p *program) askCommand() *cobra.Command {
	var conversation string
	var latest bool
	command := &cobra.Command{
		Use:   "ask [FILE[:LINE[-LINE]]] QUESTION",
		Short: "Ask about a place in the code, or about the workspace",
		Example: `  aiserve ask cart.go:42 "why can this be negative?"
  aiserve ask cart.go:30-60 /review
  aiserve ask "where are retries handled?"
  aiserve ask --continue "and on a timeout?"`,
		RunE: func(command *cobra.Command, args []string) error {
			turn, err := p.turnFor(args)
			if err != nil {
				return err
			}
			if turn.Text == "" {
				return errors.New("there is no question: write aiserve " + command.Use)
			}
			if turn.Conversation = conversation; latest {
				if turn.Conversation, err = p.assistant.Latest(turn.Editor.Roots[0]); err != nil {
					return err
				} else if turn.Conversation == "" {
					return errors.New("this workspace has no conversation to continue")
				}
			}
			return p.ask(command.Context(), turn)
		},
	}
	command.Flags().BoolVarP(&latest, "continue", "c", false, "go on with the newest conversation of the workspace")
	command.Flags().StringVar(&conversation, "session", "", "go on with the conversation that has this `id` (see aiserve ask /list)")
	command.MarkFlagsMutuallyExclusive("continue", "session")
	return command
}

func (p *program) ask(ctx context.Context, turn assistant.Turn) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &terminal{gone: cancel}
	outcome, err := p.assistant.Run(ctx, turn, out)
	out.endLine()
	switch {
	case err != nil || outcome.Finish == model.Stop:
		return err
	case outcome.Finish == model.Cancelled:
		return statusCancelled
	}
	return statusIncomplete
}
