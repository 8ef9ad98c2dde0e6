package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
)

// attachResources reads the resources that the user's own message mentions as @SERVER:URI, and sends them with the question.
func (e *Env) attachResources(ctx context.Context, request *agent.Request) {
	mentions := resourceMentions(e.message.Text, e.Servers.Names())
	if len(mentions) == 0 {
		return
	}
	s := e.Session
	if len(mentions) > gather.MaxMentions {
		s.UI.Notice("@%s and any later resources were not sent: a question holds %d at most.", mentions[gather.MaxMentions], gather.MaxMentions)
		mentions = mentions[:gather.MaxMentions]
	}
	endpoint, _ := e.endpoint(ctx) // With no model, the question fails anyway.
	share := agent.Budget(s, endpoint).Question * 3 / 4 / len(mentions)
	for _, mention := range mentions {
		content, err := e.readResource(ctx, mention)
		if ctx.Err() != nil {
			return
		} else if err != nil {
			s.UI.Notice("@%s was not sent: %v.", mention, err)
			continue
		}
		text, cut := s.Shorten(s.MaskOutput(content.Text), share)
		if cut {
			s.UI.Notice("@%s is larger than its share of %d tokens, so its middle was cut.", mention, share)
		}
		e.addImages(content)
		request.Attached = strings.TrimSpace(fmt.Sprintf("%s\n\nThe resource %s, from an MCP server:\n%s", request.Attached, mention, textutil.Fenced("", text)))
	}
}

func (e *Env) readResource(ctx context.Context, mention string) (mcp.Content, error) {
	if err := e.checkServersAllowed(); err != nil {
		return mcp.Content{}, err
	}
	server, resource, _ := strings.Cut(mention, ":")
	step := e.Session.UI.StartStep("resource", mention)
	content, err := e.Servers.Read(ctx, server, resource)
	if err != nil {
		step.SetStatus(event.Failed)
	} else {
		step.SetStatus(event.Done)
	}
	return content, err
}

// resourceMentions returns each SERVER:RESOURCE that text mentions. NAME:10-20 is left to be the lines of a file.
func resourceMentions(text string, servers []string) (mentions []string) {
	if len(servers) == 0 {
		return nil
	}
	for _, word := range gather.AtWords(text) {
		server, resource, _ := strings.Cut(word, ":")
		file, _ := gather.SplitLines(word)
		if resource != "" && file != server && slices.Contains(servers, server) && !slices.Contains(mentions, word) {
			mentions = append(mentions, word)
		}
	}
	return mentions
}

// completeResource lists the mentions of resources that hold typed, which is what follows the "@".
func completeResource(resources []mcp.Resource, typed string) (found []gather.Completion) {
	const most = 20
	server, rest, named := strings.Cut(strings.ToLower(strings.TrimPrefix(typed, `"`)), ":")
	for _, each := range resources {
		own := strings.ToLower(each.Server)
		matches := named && own == server && strings.Contains(strings.ToLower(each.URI+" "+each.Name), rest) || !named && server != "" && strings.HasPrefix(own, server)
		if matches && len(found) < most {
			found = append(found, gather.Completion{Text: each.Mention(), Kind: "file", Detail: cmp.Or(each.Description, each.Name)})
		}
	}
	return found
}
