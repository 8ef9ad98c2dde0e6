package command

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session"
	"aiserve/assistant/session/export"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/spelling"
)

// continueInCopy stores a copy of a log as a new conversation, and switches to it.
func continueInCopy(project *session.Project, log []history.Entry, title, text string) (Result, error) {
	id := history.NewConversationID()
	if err := project.SaveCopy(log, id, title); err != nil {
		return Result{}, err
	}
	return switchTo(id, text), nil
}

func fork(_ context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	turn, title, err := numberedTurn(s, argument)
	if err != nil {
		return Result{}, err
	}
	log := s.Log()
	later := log[history.Index(log, turn.Question.ID)+1:]
	if next := slices.IndexFunc(later, history.Is[*history.Question]); next >= 0 {
		log = history.Rewound(log, later[next].Head().ID)
	}
	title = cmp.Or(title, "Fork of "+s.Home.History.Title(s.ID))
	return continueInCopy(s.Home, log, title, "This is a copy. The original is as it was, and /list shows both.\n")
}

func saveCheckpoint(_ context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	name := s.Home.Title(argument)
	if name == "" {
		return Result{}, event.BadRequest("write /save and a name")
	}
	if _, _, err := numberedTurn(s, ""); err != nil {
		return Result{}, err
	}
	if err := s.Home.SaveCopy(s.Log(), history.CheckpointID(s.ID, strings.ToLower(name)), s.Home.History.Title(s.ID)); err != nil {
		return Result{}, err
	}
	return reply("Saved. `/load %s` goes on from here.\n", name)
}

// findCheckpoint prefers this conversation's checkpoint to a newer one of the same name.
func findCheckpoint(s *session.Session, wanted string) (found history.Conversation, err error) {
	all, err := s.Home.History.Checkpoints()
	if err != nil {
		return found, err
	}
	if len(all) == 0 {
		return found, event.BadRequest("this workspace has no checkpoints: /save NAME makes one")
	}
	var names []string
	for _, each := range all {
		origin, name := history.SplitCheckpoint(each.ID)
		names = append(names, name)
		if strings.EqualFold(name, s.Home.Title(wanted)) && (found.ID == "" || origin == s.ID) {
			found = each
		}
	}
	if found.ID == "" {
		return found, event.BadRequest("there is no checkpoint %.80q%s", wanted, spelling.Hint(wanted, names))
	}
	return found, nil
}

func loadCheckpoint(_ context.Context, env *Env, name string) (Result, error) {
	s := env.Session
	if name == "" {
		return listCheckpoints(s.Home)
	}
	checkpoint, err := findCheckpoint(s, name)
	if err != nil {
		return Result{}, err
	}
	log, err := s.Home.History.Entries(checkpoint.ID)
	if err != nil {
		return Result{}, err
	}
	return continueInCopy(s.Home, log, name+": "+checkpoint.Title, "This is a new conversation from that checkpoint, which stays as it is.\n")
}

func listCheckpoints(project *session.Project) (Result, error) {
	all, err := project.History.Checkpoints()
	var out strings.Builder
	for _, each := range all {
		_, name := history.SplitCheckpoint(each.ID)
		fmt.Fprintf(&out, "- %s: %s (%s)\n", name, each.Title, each.Updated.Format(listedTime))
	}
	return Result{Text: cmp.Or(out.String(), "This workspace has no checkpoints: /save NAME makes one.\n")}, err
}

// exportConversation proposes a new file, like any edit.
func exportConversation(ctx context.Context, env *Env, argument string) (Result, error) {
	name := wholePath(argument)
	format, known := map[string]export.Format{".md": export.Markdown, ".json": export.JSON}[strings.ToLower(path.Ext(name))]
	if !known {
		return Result{}, event.BadRequest("write /export and a path that ends in .md or .json")
	}
	text, err := env.Session.Home.Export(env.Session.ID, format)
	if err != nil {
		return Result{}, err
	}
	files, draft, err := env.draft(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if files.Files.IsFile(draft.Path) {
		return Result{}, event.BadRequest("there is a file %s already", draft.Path)
	}
	return endWithEdit(ctx, env, gate.Edit{Changes: edit.Set{{Path: draft.Path, After: text, Creates: true}}})
}

func importConversation(_ context.Context, env *Env, argument string) (Result, error) {
	s := env.Session
	if argument == "" {
		return Result{}, event.BadRequest("write /import and the path of a JSON file")
	}
	imported, err := s.Home.Import(session.UserPath(wholePath(argument), s.Home.Root, s.Projects.UserHome()))
	if err != nil {
		return Result{}, err
	}
	return switchTo(imported.ID, fmt.Sprintf("Imported “%s” (%s).\n", imported.Title, imported.ID)), nil
}
