package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
)

const (
	maxListed  = 30
	listedTime = "2006-01-02 15:04"
)

func switchTo(conversation, text string) Result {
	return Result{Text: text, SwitchTo: conversation, Reload: true}
}

func clearTurns(_ context.Context, env *Env, _ string) (Result, error) {
	env.Session.Append(&history.Clear{Header: env.Session.Header("")})
	return reply("Cleared. The model no longer sees the earlier turns; the system prompt stays.\n")
}

func newConversation(_ context.Context, env *Env, title string) (Result, error) {
	return switchTo(env.Session.Home.Create(title), "This is a new conversation.\n"), nil
}

// listConversations numbers conversations by their place among all, so that /switch means the same after a search.
func listConversations(_ context.Context, env *Env, words string) (Result, error) {
	store := &env.Session.Home.History
	all, err := store.Conversations()
	found := all
	if words != "" {
		found, err = store.Search(words, maxListed+1)
	}
	if len(found) == 0 && words != "" {
		return Result{Text: "No conversation of this workspace holds those words.\n"}, err
	}
	if len(found) == 0 {
		return Result{Text: "This workspace has no conversations yet.\n"}, err
	}
	var out strings.Builder
	for _, each := range found[:min(len(found), maxListed)] {
		number := 1 + slices.IndexFunc(all, func(other history.Conversation) bool { return other.ID == each.ID })
		current := ""
		if each.ID == env.Session.ID {
			current = ", this one"
		}
		// Markdown renumbers a list, so a search's own numbers are plain text.
		if words != "" {
			out.WriteString("- No. ")
		}
		fmt.Fprintf(&out, "%d. %s (%s, %s%s)\n", number, each.Title, each.Updated.Format(listedTime), each.ID, current)
		if each.Excerpt != "" && each.Excerpt != each.Title {
			fmt.Fprintf(&out, "  …%s…\n", strings.ReplaceAll(each.Excerpt, "`", ""))
		}
	}
	if len(found) > maxListed {
		out.WriteString("\nThere are older ones, which `/search WORDS` finds.\n")
	}
	return Result{Text: out.String()}, nil
}

// findConversation finds a conversation by its ID, its number in /list, or words of its title.
func findConversation(project *session.Project, wanted string) (history.Conversation, error) {
	all, err := project.History.Conversations()
	if err != nil && len(all) == 0 {
		return history.Conversation{}, err
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(all) {
		return all[n-1], nil
	}
	if wanted == "" {
		return history.Conversation{}, event.BadRequest("say which conversation, by its number in /list, its id or words from its title")
	}
	lower := strings.ToLower(wanted)
	matches := slices.DeleteFunc(all, func(each history.Conversation) bool {
		return !strings.HasPrefix(each.ID, lower) && !strings.Contains(strings.ToLower(each.Title), lower)
	})
	if len(matches) != 1 {
		return history.Conversation{}, event.BadRequest("%d conversations match %.80q (/list shows their numbers)", len(matches), wanted)
	}
	return matches[0], nil
}

func switchConversation(_ context.Context, env *Env, wanted string) (Result, error) {
	found, err := findConversation(env.Session.Home, wanted)
	if err != nil {
		return Result{}, err
	}
	return switchTo(found.ID, fmt.Sprintf("Switched to “%s” (%s).\n", found.Title, found.ID)), nil
}

func renameConversation(_ context.Context, env *Env, title string) (Result, error) {
	s := env.Session
	s.EnsureStored()
	return Result{Text: fmt.Sprintf("This conversation is now “%s”.\n", s.Home.Title(title)), Reload: true}, s.Home.Rename(s.ID, title)
}

// deleteConversation asks first, unless an ID leaves no doubt about what is meant.
func deleteConversation(ctx context.Context, env *Env, wanted string) (Result, error) {
	s := env.Session
	target, description, err := deletionTarget(s, wanted)
	if err != nil {
		return Result{}, err
	}
	approval := event.Approval{Question: description + " will be deleted for good.", Options: event.YesOrNo("Delete", "Keep")}
	if target != wanted && s.Ask(ctx, approval).Choice != event.Yes {
		return reply("Nothing was deleted.\n")
	}
	if err := checkDeleted(s, s.Home.Delete(target)); err != nil {
		return Result{}, err
	}
	const text = "It is deleted.\n" // The reply may be written into an answer document, so it must not quote the title.
	if target == s.ID {
		return switchTo(s.Home.Create(""), text), nil
	}
	return Result{Text: text}, nil
}

// deletionTarget finds the checkpoint or the conversation that /delete means.
func deletionTarget(s *session.Session, wanted string) (id, description string, err error) {
	if checkpoint, err := findCheckpoint(s, wanted); err == nil {
		return checkpoint.ID, fmt.Sprintf("The checkpoint %s of “%s”", wanted, checkpoint.Title), nil
	}
	// A conversation of commands alone has no title and is in no list, but its ID finds it.
	id = cmp.Or(wanted, s.ID)
	found := history.Conversation{ID: id, Title: s.Home.History.Title(id)}
	if log, _ := s.Home.History.Recent(id); len(log) == 0 || history.IsCheckpoint(id) {
		found, err = findConversation(s.Home, wanted)
	}
	return found.ID, fmt.Sprintf("The conversation “%s”, with any checkpoints of it,", found.Title), err
}

// checkDeleted returns the error of a deletion that did not happen. If the deletion is only incomplete, it tells the user.
func checkDeleted(s *session.Session, err error) error {
	if errors.Is(err, history.ErrLingers) {
		s.UI.Notice("%v.", err)
		return nil
	}
	return err
}
