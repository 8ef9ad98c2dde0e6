package main

import (
	"errors"

	"github.com/spf13/cobra"

	"aiserve/assistant"
	"aiserve/cmd/aiserve/console"
)

func (p *program) chatCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "chat [FILE[:LINE[-LINE]]] [QUESTION]", Short: "Talk with the assistant in the terminal",
		Example: `  aiserve chat
  aiserve chat --continue
  aiserve chat cart.go "what would you change?"`,
	}
	turnFor := p.conversing(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		turn, err := turnFor(args)
		if err != nil {
			return err
		}
		if turn.Conversation != "" { // better said now than after the first question
			if _, err := p.assistant.LastTurns(turn.Editor, nil, turn.Conversation, 1); err != nil {
				return err
			}
		}
		ok, err := console.Chat(command.Context(), p.assistant, turn)
		if err == nil && !ok {
			return exitStatus(1)
		}
		return err
	}
	return command
}

// conversing gives a command the flags that pick a conversation, and returns a turnFor that obeys them.
func (p *program) conversing(command *cobra.Command) func(args []string) (assistant.Turn, error) {
	latest := command.Flags().BoolP("continue", "c", false, "go on with the newest conversation of the workspace")
	conversation := command.Flags().String("session", "", "go on with the conversation that has this `id` (see aiserve ask /list)")
	command.MarkFlagsMutuallyExclusive("continue", "session")
	command.ValidArgsFunction = p.completeWords
	p.completeFlag(command, "session", p.sessions)
	return func(args []string) (assistant.Turn, error) {
		turn, err := p.turnFor(args)
		if turn.Conversation = *conversation; err == nil && *latest {
			if turn.Conversation, err = p.assistant.Project(turn.Editor.Roots[0]).Latest(); err == nil && turn.Conversation == "" {
				err = errors.New("this workspace has no conversation to continue")
			}
		}
		if turn.Conversation != "" { // it may have a model of its own, which the settings do not override
			turn.Model = command.Flag("model").Value.String()
		}
		return turn, err
	}
}
