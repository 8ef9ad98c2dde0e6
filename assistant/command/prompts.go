package command

import (
	"context"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/agent/rewrite"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
)

// explaining makes a command send its built-in prompt, which has the command's name.
func explaining(command Command) Command {
	command.run = func(ctx context.Context, env *Env, argument string) (Result, error) {
		return askAboutSelection(ctx, env, promptRequest(env, command, builtinPrompt(command.Name, argument), argument))
	}
	return command
}

// rewriting is like explaining, and the reply replaces the code that aim finds.
func rewriting(aim rewrite.Aim, command Command) Command {
	command.run = func(ctx context.Context, env *Env, argument string) (Result, error) {
		return askForRewrite(ctx, env, command, argument, agent.Rewrite{Aim: aim, Purpose: gather.WritingCode})
	}
	return command
}

// adding is like rewriting, and the reply may only add code unless the user gives an instruction.
func adding(aim rewrite.Aim, purpose gather.Purpose, command Command) Command {
	command.run = func(ctx context.Context, env *Env, argument string) (Result, error) {
		return askForRewrite(ctx, env, command, argument, agent.Rewrite{Aim: aim, Purpose: purpose, OnlyAdds: argument == ""})
	}
	return command
}

func editSelection(ctx context.Context, env *Env, instruction string) (Result, error) {
	if instruction == "" {
		return Result{}, event.BadRequest("write /edit and what to change")
	}
	return askForRewrite(ctx, env, Command{Name: "edit"}, instruction, agent.Rewrite{Aim: rewrite.AtSelection, Purpose: gather.WritingCode})
}

func askForRewrite(ctx context.Context, env *Env, command Command, argument string, goal agent.Rewrite) (Result, error) {
	request := promptRequest(env, command, builtinPrompt(command.Name, argument), argument)
	goal.Instruction = argument
	request.Rewrite = &goal
	return askAboutSelection(ctx, env, request)
}

func builtinPrompt(name, argument string) string {
	return strings.TrimSpace(prompt.Text(name) + "\n\n" + argument)
}

// promptRequest titles a request after its code action, or else after the command that was typed.
func promptRequest(env *Env, command Command, text, argument string) agent.Request {
	request := env.aboutSelection(text)
	request.Action = command.Action
	if command.Action == "" {
		request.Title = strings.TrimSuffix(command.Name+": "+argument, ": ")
	}
	return request
}

func askAboutSelection(ctx context.Context, env *Env, request agent.Request) (Result, error) {
	if err := env.Gate.CheckWritable(); err != nil && request.Rewrite != nil {
		return Result{}, err
	}
	return env.answer(ctx, withPending(env.Session, request))
}
