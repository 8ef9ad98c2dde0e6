package assistant

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"aiserve/assistant/gate/edit"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/spelling"
)

// goOnIn stores a copy of a log as a new conversation, and moves there.
func (t *running) goOnIn(entries []history.Entry, title string) error {
	id := history.NewConversationID()
	if err := t.home.history.Replace(history.Copy(entries, id, t.assistant.title(title))); err != nil {
		return err
	}
	t.moveTo(id)
	return nil
}

func (t *running) fork(_ context.Context, argument string) (string, error) {
	turn, title, err := t.numberedTurn(argument)
	if err != nil {
		return "", err
	}
	entries := t.entries
	after := slices.IndexFunc(entries, func(e history.Entry) bool { return e.ID == turn.Question.ID }) + 1
	if next := slices.IndexFunc(entries[after:], func(e history.Entry) bool { return e.Kind == history.Question }); next >= 0 {
		entries = history.Rewound(entries, entries[after+next].ID)
	}
	title = cmp.Or(title, "Fork of "+t.home.history.Title(t.outcome.Conversation))
	return "This is a copy. The original is as it was, and /list shows both.\n", t.goOnIn(entries, title)
}

func (t *running) saveCheckpoint(_ context.Context, name string) (string, error) {
	if name = t.assistant.title(name); name == "" {
		return "", badTurn("write /save and a name")
	} else if _, _, err := t.numberedTurn(""); err != nil {
		return "", err
	}
	id := history.CheckpointID(t.outcome.Conversation, strings.ToLower(name))
	return fmt.Sprintf("Saved. `/load %s` goes on from here.\n", name), t.home.history.Replace(history.Copy(t.entries, id, t.home.history.Title(t.outcome.Conversation)))
}

// checkpointNamed prefers this conversation's own to a newer one of that name.
func (t *running) checkpointNamed(wanted string) (found history.Conversation, err error) {
	all, err := t.home.history.Checkpoints()
	if err != nil {
		return found, err
	} else if len(all) == 0 {
		return found, badTurn("this workspace has no checkpoints: /save NAME makes one")
	}
	var names []string
	for _, each := range all {
		origin, name := history.SplitCheckpoint(each.ID)
		if names = append(names, name); strings.EqualFold(name, t.assistant.title(wanted)) && (found.ID == "" || origin == t.outcome.Conversation) {
			found = each
		}
	}
	if found.ID == "" {
		return found, badTurn("there is no checkpoint %.80q%s", wanted, spelling.Hint(wanted, names))
	}
	return found, nil
}

func (t *running) loadCheckpoint(_ context.Context, name string) (string, error) {
	if name == "" {
		all, err := t.home.history.Checkpoints()
		var out strings.Builder
		for _, each := range all {
			_, name := history.SplitCheckpoint(each.ID)
			fmt.Fprintf(&out, "- %s: %s (%s)\n", name, each.Title, each.Updated.Format(listedTime))
		}
		return cmp.Or(out.String(), "This workspace has no checkpoints: /save NAME makes one.\n"), err
	}
	checkpoint, err := t.checkpointNamed(name)
	if err != nil {
		return "", err
	}
	entries, err := t.home.history.Entries(checkpoint.ID)
	if err != nil {
		return "", err
	}
	return "This is a new conversation from that checkpoint, which stays as it is.\n", t.goOnIn(entries, name+": "+checkpoint.Title)
}

// export proposes a new file, like any edit.
func (t *running) export(ctx context.Context, argument string) (string, error) {
	name := strings.Trim(argument, `"'`)
	if extension := strings.ToLower(path.Ext(name)); extension != ".md" && extension != ".json" {
		return "", badTurn("write /export and a path that ends in .md or .json")
	}
	text, err := t.assistant.Export(t.home.root, t.outcome.Conversation, strings.EqualFold(path.Ext(name), ".json"))
	if err != nil {
		return "", err
	}
	env, err := t.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	draft, err := env.Draft(name)
	if err != nil {
		return "", err
	} else if env.Files.IsFile(draft.Path) {
		return "", badTurn("there is a file %s already", draft.Path)
	}
	return t.offered(ctx, edit.Set{{Path: draft.Path, After: text, Creates: true}}, "")
}

func (t *running) importFile(_ context.Context, argument string) (string, error) {
	if argument == "" {
		return "", badTurn("write /import and the path of a JSON file")
	}
	imported, err := t.assistant.Import(t.home.root, userPath(strings.Trim(argument, `"'`), t.home.root, t.assistant.userHome()))
	if err != nil {
		return "", err
	}
	t.moveTo(imported.ID)
	return fmt.Sprintf("Imported “%s” (%s).\n", imported.Title, imported.ID), nil
}
