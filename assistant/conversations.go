package assistant

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/history"
	"aiserve/assistant/model"
	"aiserve/assistant/prompt"
)

const maxListed = 30

func conversationCommands() []Command {
	return []Command{
		{Name: "clear", Summary: "Forget this conversation's turns, and keep the system prompt", run: (*running).clear},
		{Name: "list", Summary: "List this workspace's conversations", run: (*running).list},
		{Name: "switch", Arguments: "NUMBER|ID|WORDS", Summary: "Go on with another conversation", run: (*running).switchTo},
	}
}

func modelCommands() []Command {
	return []Command{
		{Name: "info", Summary: "Show this conversation's turns, messages, tokens and model", run: (*running).info},
	}
}

func (t *running) clear(context.Context, string) (string, error) {
	t.record(history.NewEntry(t.outcome.Conversation, history.Clear))
	return "Cleared. The model no longer sees the earlier turns; the system prompt stays.\n", nil
}

func (t *running) list(context.Context, string) (string, error) {
	conversations, err := t.home.history.Conversations()
	if len(conversations) == 0 {
		return "This workspace has no conversations yet.\n", err
	}
	var out strings.Builder
	for i, c := range conversations[:min(len(conversations), maxListed)] {
		current := ""
		if c.ID == t.outcome.Conversation {
			current = ", this one"
		}
		fmt.Fprintf(&out, "%d. %s (%s, %s%s)\n", i+1, c.Title, c.Updated.Format("2006-01-02 15:04"), c.ID, current)
	}
	if older := len(conversations) - maxListed; older > 0 {
		fmt.Fprintf(&out, "\nThere are %d older ones, which `/switch WORDS` finds by title.\n", older)
	}
	return out.String(), nil
}

func (t *running) switchTo(_ context.Context, wanted string) (string, error) {
	conversations, err := t.home.history.Conversations()
	if err != nil && len(conversations) == 0 {
		return "", err
	}
	matches := slices.DeleteFunc(slices.Clone(conversations), func(c history.Conversation) bool {
		return !strings.HasPrefix(c.ID, strings.ToLower(wanted)) && !strings.Contains(strings.ToLower(c.Title), strings.ToLower(wanted))
	})
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(conversations) {
		matches = conversations[n-1 : n]
	}
	switch {
	case wanted == "":
		return "", fmt.Errorf("%w: say which conversation, by its number in /list, its id or words from its title", ErrBadTurn)
	case len(matches) != 1:
		return "", fmt.Errorf("%w: %d conversations match %q (/list shows their numbers)", ErrBadTurn, len(matches), wanted)
	}
	t.outcome.Conversation, t.Conversation = matches[0].ID, matches[0].ID
	return fmt.Sprintf("Switched to “%s” (%s).\n", matches[0].Title, matches[0].ID), nil
}

func (t *running) info(ctx context.Context, _ string) (string, error) {
	turns := history.Turns(t.entries)
	var usage model.Usage
	messages := 0
	for _, turn := range turns {
		answer := turn.Answer()
		if usage, messages = usage.Plus(answer.Usage), messages+1; answer.Text != "" {
			messages++
		}
	}
	endpoint, err := t.endpoint(ctx)
	described := fmt.Sprintf("%s at %s, with a window of %d tokens", endpoint.Name, endpoint.BaseURL, endpoint.Window)
	if err != nil {
		described = "none (" + t.assistant.Mask(err.Error()) + ")"
	}
	carried := prompt.Messages(t.system(t.budget(endpoint.Window).Rules), prompt.Carried(turns, endpoint.Window), endpoint.Name)
	return fmt.Sprintf("- Conversation: %s\n- Turns: %d\n- Messages: %d, and the system prompt\n"+
		"- Tokens: about %d go with the next question; so far %d in (%d cached) and %d out\n- Model: %s\n",
		t.outcome.Conversation, len(turns), messages, prompt.Tokens(carried), usage.Input, usage.Cached, usage.Output, described), nil
}
