package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/support/spelling"
)

// promptCommand is the table's entry for a prompt of an MCP server.
func promptCommand(prompt mcp.Prompt) Command {
	command := Command{Name: prompt.Command, Arguments: usageOfPrompt(prompt), Summary: cmp.Or(prompt.Description, "A prompt") + " (from an MCP server)"}
	command.run = func(ctx context.Context, env *Env, argument string) (Result, error) {
		values, err := promptValues(prompt, argument)
		if err != nil {
			return Result{}, err
		}
		content, err := env.Servers.Expand(ctx, prompt, values)
		if err != nil {
			return Result{}, err
		}
		if strings.TrimSpace(content.Text) == "" {
			return Result{}, event.BadRequest("the MCP server %q gave an empty prompt", prompt.Server)
		}
		env.addImages(content)
		request := promptRequest(env, command, env.Session.MaskOutput(content.Text), argument)
		request.Code.Search, request.Code.MentionsIn = agent.MentionsOnly, argument // Only the user can mention code.
		return askAboutSelection(ctx, env, request)
	}
	return command
}

// serverPrompts returns the prompts of the server that a command such as /SERVER:PROMPT names, which it starts if need be.
// It fails if that server has no such prompt.
func serverPrompts(ctx context.Context, env *Env, name string) ([]mcp.Prompt, error) {
	name = strings.ToLower(name)
	servers := env.Servers.Names()
	index := slices.IndexFunc(servers, func(server string) bool { return strings.HasPrefix(name, strings.ToLower(mcp.CommandPrefix(server))) })
	if index < 0 || slices.ContainsFunc(Table(env.plugins()), func(each Command) bool { return strings.EqualFold(each.Name, name) }) {
		return nil, nil
	}
	if err := env.checkServersAllowed(); err != nil {
		return nil, err
	}
	prompts, err := env.Servers.Prompts(ctx, servers[index])
	if err != nil {
		return nil, err
	} else if len(prompts) == 0 {
		return nil, event.BadRequest("the MCP server %q has no prompts", servers[index])
	}
	var names []string
	for _, prompt := range prompts {
		names = append(names, strings.ToLower(prompt.Command))
	}
	if !slices.Contains(names, name) {
		return nil, event.BadRequest("there is no prompt %.80s%s", name, spelling.Hint(name, names))
	}
	return prompts, nil
}

func usageOfPrompt(prompt mcp.Prompt) string {
	var words []string
	for _, argument := range prompt.Arguments {
		if argument.Required {
			words = append(words, argument.Name)
		} else {
			words = append(words, "["+argument.Name+"]")
		}
	}
	return strings.Join(words, " ")
}

// promptValues gives each word to an argument: by its name if the word is NAME=VALUE, and otherwise in order.
// The last argument takes all the words that are left. The only argument takes the text as it was typed.
func promptValues(prompt mcp.Prompt, text string) (map[string]string, error) {
	usage := strings.TrimSpace("/" + prompt.Command + " " + usageOfPrompt(prompt))
	var open []string
	for _, argument := range prompt.Arguments {
		open = append(open, argument.Name)
	}
	words, err := splitWords(text)
	if len(open) == 1 && (err != nil || len(words) > 1) {
		words, err = []string{text}, nil
	}
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	words = slices.DeleteFunc(words, func(word string) bool {
		name, value, named := strings.Cut(word, "=")
		if named = named && slices.Contains(open, name); named {
			values[name], open = value, slices.DeleteFunc(open, func(each string) bool { return each == name })
		}
		return named
	})
	if len(words) > 0 && len(open) == 0 {
		return nil, event.BadRequest("%.40q is one argument too many: write %s", words[0], usage)
	}
	for i, word := range words {
		if i < len(open) {
			values[open[i]] = word
		} else {
			values[open[len(open)-1]] += " " + word
		}
	}
	for _, argument := range prompt.Arguments {
		if _, given := values[argument.Name]; argument.Required && !given {
			return nil, event.BadRequest("%s is missing: write %s", argument.Name, usage)
		}
	}
	return values, nil
}

// addImages sends a server's images with the question, as far as it has room for them.
func (e *Env) addImages(content mcp.Content) {
	for _, image := range content.Images {
		if len(attachedImages(e.Session))+len(e.message.Images) >= maxImages {
			e.Session.UI.Notice("%s was not sent: a question takes %d images at most.", image.Name, maxImages)
			continue
		}
		e.message.Images = append(slices.Clip(e.message.Images), session.Image{Name: image.Name, Data: image.Data})
	}
}
