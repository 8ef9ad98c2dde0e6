package assistant

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"aiserve/assistant/session/export"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Latest returns the newest conversation of a root, or "".
func (a *Assistant) Latest(root string) (string, error) {
	conversations, err := a.project(root).history.Conversations()
	if len(conversations) == 0 {
		return "", err
	}
	return conversations[0].ID, nil
}

// Conversations lists at most limit, newest first: those that hold every word of query. location may be nil.
func (a *Assistant) Conversations(editor workspace.Editor, location *workspace.Location, query string, limit int) ([]history.Conversation, error) {
	found, err := a.project(a.Home(editor, location)).history.Search(query, limit)
	if len(found) > 0 {
		return found, nil
	}
	return []history.Conversation{}, err
}

// Rename gives a conversation a title.
func (a *Assistant) Rename(editor workspace.Editor, location *workspace.Location, conversation, title string) error {
	home, _, err := a.find(editor, a.Home(editor, location), conversation)
	if err != nil {
		return err
	}
	return a.rename(home, conversation, title)
}

func (a *Assistant) rename(home *project, conversation, title string) error {
	if title = a.title(title); title == "" {
		return badTurn("the title is empty")
	}
	return home.history.Rename(conversation, title)
}

func (a *Assistant) title(text string) string {
	return textutil.Brief(a.Mask(text), textutil.TitleLength)
}

// Delete removes a conversation for good, with its checkpoints and its answer document.
func (a *Assistant) Delete(editor workspace.Editor, location *workspace.Location, conversation string) error {
	home, _, err := a.find(editor, a.Home(editor, location), conversation)
	if err != nil {
		return err
	}
	return a.delete(home, conversation)
}

func (a *Assistant) delete(home *project, id string) error {
	err := home.history.Delete(id)
	if (err == nil || errors.Is(err, history.ErrLingers)) && !history.IsCheckpoint(id) {
		return cmp.Or(os.RemoveAll(filepath.Join(a.Sources().WorkspaceDir(home.root), AnswersFolder, id+".md")), err)
	}
	return err
}

// AnswersFolder, in a workspace's state, holds a Markdown file for each conversation that an
// editor with no plugin has shown.
const AnswersFolder = "answers"

// find looks for a conversation in home, then in the editor's other roots, and returns its
// recent entries. With no roots at all, it may be in any project that this process has used.
func (a *Assistant) find(editor workspace.Editor, home, conversation string) (*project, []history.Entry, error) {
	roots := slices.Concat([]string{home}, editor.Roots)
	if len(editor.Roots) == 0 {
		for root := range a.projects.Range {
			roots = append(roots, root.(string))
		}
	}
	var failure error
	for _, root := range slices.Compact(roots) {
		entries, err := a.project(root).history.Recent(conversation)
		if len(entries) > 0 && !history.IsCheckpoint(conversation) {
			return a.project(root), entries, err
		}
		failure = cmp.Or(failure, err)
	}
	return a.project(home), nil, cmp.Or(failure, noConversation(conversation))
}

func noConversation(id string) error {
	return badTurn("this workspace has no conversation %.40q (/list shows those that it has)", id)
}

// Export renders a conversation as Markdown, or as the JSON that Import reads.
func (a *Assistant) Export(root, conversation string, asJSON bool) (string, error) {
	store := &a.project(root).history
	entries, err := store.Entries(conversation)
	if err != nil {
		return "", err
	} else if len(entries) == 0 {
		return "", noConversation(conversation)
	} else if asJSON {
		return export.JSON(store.Title(conversation), entries), nil
	}
	return export.Markdown(store.Title(conversation), entries), nil
}

// Import stores the conversation in a JSON file as a new one, masked like any other.
func (a *Assistant) Import(root, path string) (imported history.Conversation, err error) {
	settings, _ := a.Sources().Load(root) // for its keys, which a broken file may lack
	a.rememberSecrets(root, settings)
	title, entries, err := export.Read(path, a.Mask)
	if err != nil {
		return imported, badTurn("cannot import %s: %w", path, err)
	}
	for i, entry := range entries {
		for j, image := range entry.Images {
			if entry.Images[j], err = (Image{Name: image.Name, Data: image.Data}).load("", ""); err != nil {
				return imported, err
			}
		}
		if entry.Kind == history.Question {
			entries[i].Title = a.title(cmp.Or(entry.Title, entry.Text))
			title = cmp.Or(a.title(title), entries[i].Title)
		}
	}
	imported = history.Conversation{ID: history.NewConversationID(), Title: title}
	return imported, a.project(root).history.Replace(history.Copy(entries, imported.ID, title))
}
