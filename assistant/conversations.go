package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/session/history"
)

const (
	maxListed  = 30
	listedTime = "2006-01-02 15:04"
)

func conversationCommands() []Command {
	return []Command{
		{Name: "continue", Summary: "Get the rest of an answer that was cut off", run: (*running).goOn},
		{Name: "retry", Arguments: "[N]", Summary: "Ask the last question afresh, or that of turn N", run: (*running).retry},
		{Name: "redo", Arguments: "[N] QUESTION", Summary: "Change an earlier question, and go on from there", run: (*running).redo},
		{Name: "amend", Arguments: "[N] ANSWER", Summary: "Put your own text in the place of an answer", run: (*running).amend},
		{Name: "forget", Summary: "Delete the last turn", run: (*running).forget},
		{Name: "turns", Summary: "List this conversation's turns, with their numbers", run: (*running).listTurns},
		{Name: "clear", Summary: "Stop sending this conversation's turns, and keep the system prompt", run: (*running).clear},
		{Name: "new", Arguments: "[TITLE]", Summary: "Start another conversation", run: (*running).startNew},
		{Name: "list", Arguments: "[WORDS]", Summary: "List this workspace's conversations", run: (*running).list},
		{Name: "sessions", Arguments: "[WORDS]", Summary: "The same as /list", run: (*running).list},
		{Name: "search", Arguments: "WORDS", Summary: "List the conversations that hold these words", run: (*running).list},
		{Name: "switch", Arguments: "NUMBER|ID|WORDS", Summary: "Go on with another conversation", run: (*running).switchTo},
		{Name: "rename", Arguments: "TITLE", Summary: "Give this conversation a title", run: (*running).rename},
		{Name: "delete", Arguments: "[NUMBER|ID|WORDS|CHECKPOINT]", Summary: "Delete this conversation, or another, for good", run: (*running).delete},
		{Name: "fork", Arguments: "[N] [TITLE]", Summary: "Go on in a copy of this conversation, up to turn N", run: (*running).fork},
		{Name: "save", Arguments: "NAME", Summary: "Keep a checkpoint of this conversation", run: (*running).saveCheckpoint},
		{Name: "load", Arguments: "[NAME]", Summary: "Go on in a copy of a checkpoint, or list them", run: (*running).loadCheckpoint},
		{Name: "export", Arguments: "PATH", Summary: "Write this conversation to a .md or .json file", run: (*running).export},
		{Name: "import", Arguments: "PATH", Summary: "Go on with an exported conversation, or an array of messages", run: (*running).importFile},
	}
}

func (t *running) clear(context.Context, string) (string, error) {
	t.record(t.newEntry(history.Clear))
	return "Cleared. The model no longer sees the earlier turns; the system prompt stays.\n", nil
}

// moveTo makes another conversation the one to go on with.
func (t *running) moveTo(conversation string) {
	t.outcome.Conversation, t.Conversation, t.outcome.Reload = conversation, conversation, true
}

func (t *running) startNew(_ context.Context, title string) (string, error) {
	start := history.NewEntry(history.NewConversationID(), history.Start)
	start.Title = t.assistant.title(title)
	t.home.history.Save(start)
	t.moveTo(start.Conversation)
	return "This is a new conversation.\n", nil
}

// list numbers conversations by their place among all, so that /switch means the same after a search.
func (t *running) list(_ context.Context, words string) (string, error) {
	all, err := t.home.history.Conversations()
	found := all
	if words != "" {
		found, err = t.home.history.Search(words, maxListed+1)
	}
	if len(found) == 0 && words != "" {
		return "No conversation of this workspace holds those words.\n", err
	} else if len(found) == 0 {
		return "This workspace has no conversations yet.\n", err
	}
	var out strings.Builder
	for _, c := range found[:min(len(found), maxListed)] {
		number := 1 + slices.IndexFunc(all, func(other history.Conversation) bool { return other.ID == c.ID })
		current := map[bool]string{true: ", this one"}[c.ID == t.outcome.Conversation]
		// Markdown renumbers a list, so a search's own numbers are plain text.
		if words != "" {
			out.WriteString("- No. ")
		}
		fmt.Fprintf(&out, "%d. %s (%s, %s%s)\n", number, c.Title, c.Updated.Format(listedTime), c.ID, current)
		if c.Excerpt != "" && c.Excerpt != c.Title {
			fmt.Fprintf(&out, "  …%s…\n", strings.ReplaceAll(c.Excerpt, "`", ""))
		}
	}
	if len(found) > maxListed {
		out.WriteString("\nThere are older ones, which `/search WORDS` finds.\n")
	}
	return out.String(), nil
}

// conversationNamed finds one by its id, its number in /list, or words of its title.
func (t *running) conversationNamed(wanted string) (history.Conversation, error) {
	all, err := t.home.history.Conversations()
	if err != nil && len(all) == 0 {
		return history.Conversation{}, err
	} else if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(all) {
		return all[n-1], nil
	} else if wanted == "" {
		return history.Conversation{}, badTurn("say which conversation, by its number in /list, its id or words from its title")
	}
	lower := strings.ToLower(wanted)
	matches := slices.DeleteFunc(all, func(c history.Conversation) bool {
		return !strings.HasPrefix(c.ID, lower) && !strings.Contains(strings.ToLower(c.Title), lower)
	})
	if len(matches) != 1 {
		return history.Conversation{}, badTurn("%d conversations match %.80q (/list shows their numbers)", len(matches), wanted)
	}
	return matches[0], nil
}

func (t *running) switchTo(_ context.Context, wanted string) (string, error) {
	found, err := t.conversationNamed(wanted)
	if err != nil {
		return "", err
	}
	t.moveTo(found.ID)
	return fmt.Sprintf("Switched to “%s” (%s).\n", found.Title, found.ID), nil
}

func (t *running) rename(_ context.Context, title string) (string, error) {
	if len(t.entries) == 0 {
		t.record(t.newEntry(history.Start))
	}
	t.outcome.Reload = true
	return fmt.Sprintf("This conversation is now “%s”.\n", t.assistant.title(title)), t.assistant.rename(t.home, t.outcome.Conversation, title)
}

// delete asks first, unless an id leaves no doubt about what is meant.
func (t *running) delete(ctx context.Context, wanted string) (string, error) {
	doomed := history.Conversation{ID: t.outcome.Conversation, Title: t.home.history.Title(t.outcome.Conversation)}
	what := "The conversation “"
	if checkpoint, err := t.checkpointNamed(wanted); err == nil {
		doomed, what = checkpoint, "The checkpoint "+wanted+" of “"
	} else if wanted != "" || len(t.entries) == 0 {
		if doomed, err = t.conversationNamed(wanted); err != nil {
			return "", err
		}
	}
	if what += doomed.Title + "”"; !history.IsCheckpoint(doomed.ID) {
		what += ", with any checkpoints of it,"
	}
	if doomed.ID != wanted && t.approve(ctx, what+" will be deleted for good.", "Delete", "Keep") != "Delete" {
		return "Nothing was deleted.\n", nil
	}
	if err := t.erased(t.assistant.delete(t.home, doomed.ID)); err != nil {
		return "", err
	}
	if doomed.ID == t.outcome.Conversation {
		_, _ = t.startNew(ctx, "")
	}
	return what + " is deleted.\n", nil
}

// erased passes on the error of a deletion that did not happen, and tells of one that is not complete yet.
func (t *running) erased(err error) error {
	if errors.Is(err, history.ErrLingers) {
		t.notice("%v.", err)
		return nil
	}
	return err
}
