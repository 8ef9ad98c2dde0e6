package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"aiserve/assistant/config"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// completeWords offers slash commands and mentions, and leaves all else to the shell's file names.
func (p *program) completeWords(command *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	turn, err := p.turnFor(nil)
	if err != nil || strings.Contains(typed, " ") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	found, _ := p.assistant.Complete(command.Context(), turn.Editor, nil, "", typed) // a shell has no place for an error
	directive := cobra.ShellCompDirectiveDefault
	for _, item := range found {
		if words = append(words, described(item.Text, item.Detail)); item.Kind == "folder" {
			directive = cobra.ShellCompDirectiveNoSpace
		}
	}
	return words, directive
}

func described(word, detail string) cobra.Completion {
	return cobra.CompletionWithDesc(textutil.Brief(word, 1000), textutil.Brief(detail, textutil.TitleLength))
}

// choices lists what a flag or an argument may be.
type choices func(context.Context, workspace.Editor) []cobra.Completion

func (p *program) completeFlag(command *cobra.Command, name string, values choices) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, p.completing(values)))
}

func (p *program) completing(values choices) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		turn, err := p.turnFor(nil)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return values(command.Context(), turn.Editor), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func (p *program) sessions(_ context.Context, editor workspace.Editor) (ids []cobra.Completion) {
	const most = 50
	conversations, _ := p.assistant.Conversations(editor, nil, "", most)
	for _, each := range conversations {
		ids = append(ids, described(each.ID, each.Title))
	}
	return ids
}

func (p *program) models(ctx context.Context, editor workspace.Editor) (names []cobra.Completion) {
	choices, _ := p.assistant.Models(ctx, editor, nil, "")
	for _, each := range choices {
		names = append(names, described(each.Name, each.Detail))
	}
	return names
}

func modes(context.Context, workspace.Editor) []cobra.Completion {
	var names []cobra.Completion
	for _, mode := range config.Modes {
		names = append(names, string(mode))
	}
	return names
}
