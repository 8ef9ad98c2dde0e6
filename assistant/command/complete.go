package command

import (
	"context"
	"strings"

	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/session"
)

// Complete lists the commands or mentions that the last word of text may become. It looks where a
// turn with this location and conversation would look. Both are optional.
func Complete(ctx context.Context, projects *session.Projects, servers *mcp.Pool, place session.Place, text string) ([]gather.Completion, error) {
	home, code := projects.RootsFor(place.Editor, place.Location)
	if place.Conversation != "" && len(place.Editor.Roots) != 1 {
		project, _, _ := projects.Find(place.Editor, place.Location, place.Conversation) // The turn will say what is wrong with it.
		home = project.Root
		if place.Location == nil {
			code = home
		}
	}
	known := servers.Known(home, place.Conversation)
	word := LastWord(text)
	if typed, ok := strings.CutPrefix(word, "/"); ok {
		var found []gather.Completion
		for _, command := range Table(Plugins(projects.Sources(), home), known.Prompts...) {
			if strings.HasPrefix(strings.ToLower(command.Name), strings.ToLower(typed)) {
				found = append(found, gather.Completion{Text: "/" + command.Name, Kind: "command", Detail: command.Summary})
			}
		}
		return gather.ExactFirst(found, word), nil
	}
	typed, ok := strings.CutPrefix(word, "@")
	if !ok {
		return nil, nil
	}
	view, err := projects.View(place.Editor, code)
	if err != nil {
		return nil, err
	}
	return append(gather.CompleteMention(projects.Get(code).Index.Snapshot(ctx, view), typed), completeResource(known.Resources, typed)...), nil
}

// LastWord returns the end of text that a completion would replace: a /command, an @mention, or "".
func LastWord(text string) string {
	if strings.HasPrefix(text, "/") && !strings.ContainsAny(text, " \n") {
		return text
	}
	return gather.UnfinishedMention(text)
}
