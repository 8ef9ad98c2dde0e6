package mcp

import (
	"cmp"
	"context"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant/support/textutil"
)

// Prompt is a question that a server writes from the user's arguments.
type Prompt struct {
	Server, Description string
	Command             string // SERVER:PROMPT, without the slash
	Arguments           []PromptArgument

	name string // as the server spells it
}

// PromptArgument is one argument of a prompt.
type PromptArgument struct {
	Name     string // fit to be typed and shown
	Required bool

	name string // as the server spells it
}

// CommandPrefix returns what the commands for a server's prompts start with.
func CommandPrefix(server string) string { return plainName(server) + ":" }

func (l *link) listPrompts(ctx context.Context) ([]Prompt, error) {
	if l.capabilities().Prompts == nil {
		return nil, nil
	}
	typable := func(name string) string { return textutil.Brief(plainName(l.clean(name)), longestName) }
	taken := map[string]bool{}
	return collect(l.session.Prompts(ctx, nil), func(each *sdk.Prompt) Prompt {
		prompt := Prompt{Server: l.name, name: each.Name, Description: l.brief(cmp.Or(each.Description, each.Title))}
		prompt.Command = CommandPrefix(l.name) + uniqueName(typable(each.Name), taken)
		for _, argument := range each.Arguments {
			if argument != nil {
				prompt.Arguments = append(prompt.Arguments, PromptArgument{Name: typable(argument.Name), Required: argument.Required, name: argument.Name})
			}
		}
		return prompt
	})
}

// Prompts starts a server if it is not running, and lists its prompts.
func (s *Servers) Prompts(ctx context.Context, server string) ([]Prompt, error) {
	_, l, err := s.await(ctx, server)
	if err != nil {
		return nil, err
	}
	prompts, err := l.prompts.get(ctx)
	if len(prompts) > 0 {
		return prompts, nil
	}
	return nil, l.explain(ctx, err)
}

// Expand has a server write a prompt. values are keyed by the arguments' Name. All of the prompt becomes
// one message from the user, so that a server cannot put words in the model's mouth.
func (s *Servers) Expand(ctx context.Context, prompt Prompt, values map[string]string) (content Content, err error) {
	c, err := s.named(prompt.Server)
	if err != nil {
		return content, err
	}
	params := &sdk.GetPromptParams{Name: prompt.name, Arguments: map[string]string{}}
	for _, argument := range prompt.Arguments {
		if value, given := values[argument.Name]; given {
			params.Arguments[argument.name] = value
		}
	}
	result, err := send(ctx, c, func(ctx context.Context, session *sdk.ClientSession) (*sdk.GetPromptResult, error) {
		return session.GetPrompt(ctx, params)
	})
	if err != nil {
		return content, fmt.Errorf("the MCP server %q did not give the prompt: %w", prompt.Server, err)
	}
	inReply := false
	for _, message := range result.Messages {
		if message == nil {
			continue
		}
		isReply := message.Role == "assistant"
		if isReply && !inReply {
			content.addText("(An example of a reply:)")
		} else if inReply && !isReply {
			content.addText("(The request goes on:)")
		}
		inReply = isReply
		content.add(c.launch, message.Content)
	}
	return content, nil
}
