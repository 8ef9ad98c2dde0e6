package command

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
)

func manageServers(ctx context.Context, env *Env, argument string) (Result, error) {
	words, err := splitWords(argument)
	if err != nil {
		return Result{}, err
	}
	if len(words) == 2 && words[0] == "logout" {
		return signOut(ctx, env, words[1])
	}
	if err := env.checkServersAllowed(); err != nil {
		return Result{}, err
	}
	switch {
	case len(words) == 0:
		return listServers(ctx, env)
	case len(words) == 1:
		return describeServer(ctx, env, words[0])
	case len(words) == 2 && words[0] == "login":
		return signIn(ctx, env, words[1])
	case len(words) == 2 && words[0] == "restart":
		if err := env.Servers.Restart(words[1]); err != nil {
			return Result{}, err
		}
		return Result{Text: summariseServer(ctx, env, words[1])}, nil
	}
	return Result{}, event.BadRequest("write /mcp, /mcp NAME, or /mcp with login, logout or restart and a server's name")
}

// checkServersAllowed refuses in read-only mode, since nothing confines what a server does.
func (e *Env) checkServersAllowed() error {
	if err := e.Session.SettingsError(); err != nil {
		return err
	}
	if e.Gate.CheckWritable() != nil {
		return event.BadRequest("MCP servers are not used in read-only mode: choose another with /mode")
	}
	return nil
}

func listServers(ctx context.Context, env *Env) (Result, error) {
	for _, notice := range env.Session.Settings().Notices { // They say which servers were passed over.
		env.Session.UI.NoticeOnce(notice)
	}
	if len(env.Servers.Names()) == 0 {
		return reply("There are no MCP servers. Add one to the settings as `[mcp.NAME]`, with a `command` or a `url`.\n")
	}
	env.Servers.Start()
	var out strings.Builder
	for _, name := range env.Servers.Names() {
		out.WriteString("- " + summariseServer(ctx, env, name))
	}
	return Result{Text: out.String()}, ctx.Err()
}

// summariseServer returns one line of Markdown about a server.
func summariseServer(ctx context.Context, env *Env, name string) string {
	status, err := env.Servers.Status(ctx, name)
	if err != nil {
		return textutil.Literal(strings.Join(strings.Fields(err.Error()), " ")) + "\n"
	}
	return textutil.Literal(summaryOfStatus(name, status))
}

func summaryOfStatus(name string, status mcp.Status) string {
	tools := textutil.Count(len(status.Tools), "tool")
	if status.Excluded > 0 {
		tools += fmt.Sprintf(" (%d more left out by the settings)", status.Excluded)
	}
	return fmt.Sprintf("%s: %s, %s, %s. Protocol %s.\n", name, tools,
		textutil.Count(len(status.Prompts), "prompt"), textutil.Count(len(status.Resources), "resource"), status.Protocol)
}

func describeServer(ctx context.Context, env *Env, name string) (Result, error) {
	status, err := env.Servers.Status(ctx, name)
	if err != nil {
		return Result{}, err
	}
	var tools, prompts, resources []string
	for _, each := range status.Tools {
		tools = append(tools, listItem(each.Name, each.Description))
	}
	for _, each := range status.Prompts {
		prompts = append(prompts, listItem("/"+each.Command+" "+usageOfPrompt(each), each.Description))
	}
	for _, each := range status.Resources {
		resources = append(resources, listItem(each.Mention(), each.Description))
	}
	text := textutil.Literal(summaryOfStatus(name, status))
	return Result{Text: text + section("Tools", tools) + section("Prompts", prompts) + section("Resources", resources)}, nil
}

// listItem shows a server's name for something, and its description, as one line of Markdown that they cannot add markup to.
func listItem(name, description string) string {
	const longestName = 300
	item := "- `" + strings.ReplaceAll(textutil.Brief(name, longestName), "`", "'") + "`"
	if description != "" {
		item += ": " + textutil.Literal(textutil.Brief(description, textutil.TitleLength))
	}
	return item + "\n"
}

func section(heading string, items []string) string {
	const shown = 100
	if len(items) == 0 {
		return ""
	} else if len(items) > shown {
		items = append(items[:shown:shown], fmt.Sprintf("- and %d more\n", len(items)-shown))
	}
	return "\n" + heading + ":\n\n" + strings.Join(items, "")
}

func signIn(ctx context.Context, env *Env, name string) (Result, error) {
	asked, err := env.Servers.SignIn(ctx, name, func(link, host string) {
		env.Session.UI.Say(fmt.Sprintf("To sign in at %s, open this link in a browser on this computer:\n\n%s\n\n", textutil.Literal(host), link))
	})
	if err != nil {
		return Result{}, err
	}
	if !asked {
		return reply("%s has not asked for a sign-in.\n", textutil.Literal(name))
	}
	return reply("You are signed in. %s", summariseServer(ctx, env, name))
}

func signOut(ctx context.Context, env *Env, name string) (Result, error) {
	found, err := env.Servers.SignOut(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if !found {
		return reply("You were not signed in to %s.\n", textutil.Literal(name))
	}
	return reply("The tokens for %s are deleted from this computer.\n", textutil.Literal(name))
}
