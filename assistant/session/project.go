package session

import (
	"cmp"
	"errors"
	"path/filepath"
	"sync"

	"aiserve/assistant/code/index"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/journal"
	"aiserve/assistant/session/answerdoc"
	"aiserve/assistant/session/export"
	"aiserve/assistant/session/history"
	"aiserve/assistant/session/statedir"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace/folders"
)

// AnswersFolder is the folder in a project's state that holds the answer documents, which are
// the conversations as an editor with no plugin shows them.
const AnswersFolder = "answers"

// Project is what aiserve keeps for one root: its index and its conversations.
type Project struct {
	Root    string
	Dir     string // the folder that holds its state
	Folders *folders.Cache
	Index   index.Index
	Journal journal.Journal
	History history.Store // only this package writes to it

	secrets  *Secrets
	state    *statedir.Dir
	projects *Projects
}

func newProject(root, dir string, secrets *Secrets) *Project {
	return &Project{
		Root: root, Dir: dir, secrets: secrets, Folders: folders.New(root, filepath.Join(dir, "folders")),
		Journal: journal.Journal{Dir: filepath.Join(dir, "journal")},
		Index:   index.Index{Path: filepath.Join(dir, "index")}, History: history.Store{Path: filepath.Join(dir, "history.db")},
	}
}

func (p *Project) close() {
	var closing sync.WaitGroup
	closing.Go(p.Index.Close)
	closing.Go(p.Folders.Close)
	_ = p.History.Close() // The turn that could not be saved has told the user.
	closing.Wait()
	p.state.Close()
}

// MarkUsed must be called before anything is stored, so that the state can follow the project when it moves.
func (p *Project) MarkUsed() { p.state.MarkUsed() }

// save masks an entry and queues it for the database.
func (p *Project) save(entry history.Entry) {
	p.MarkUsed()
	history.Mask(entry, p.secrets.Mask)
	p.History.Save(entry)
}

// Title makes a title of text. It masks before it cuts, so that no secret is left in half.
func (p *Project) Title(text string) string {
	return textutil.Brief(p.secrets.Mask(text), textutil.TitleLength)
}

// Create starts an empty conversation, and returns its ID.
func (p *Project) Create(title string) string {
	id := history.NewConversationID()
	p.save(&history.Start{Header: history.NewHeader(id, "", ""), Title: p.Title(title)})
	return id
}

// SaveCopy stores a copy of a log under id, in the place of any conversation that has that ID.
func (p *Project) SaveCopy(entries []history.Entry, id, title string) error {
	copies := history.Copy(entries, id, p.Title(title))
	for _, entry := range copies {
		history.Mask(entry, p.secrets.Mask)
	}
	return p.History.Replace(copies)
}

// Rename gives a conversation a title.
func (p *Project) Rename(conversation, title string) error {
	title = p.Title(title)
	if title == "" {
		return event.BadRequest("the title is empty")
	}
	return p.History.Rename(conversation, title)
}

// Delete removes a checkpoint, or a conversation with its checkpoints and its answer document.
func (p *Project) Delete(id string) error {
	if p.projects.BeforeDelete != nil {
		p.projects.BeforeDelete(id)
	}
	err := p.History.Delete(id)
	if (err == nil || errors.Is(err, history.ErrLingers)) && !history.IsCheckpoint(id) {
		return cmp.Or(p.Journal.Delete(id), answerdoc.Delete(p.answerPath(id), id), err)
	}
	return err
}

// Latest returns the ID of the newest conversation, or "".
func (p *Project) Latest() (string, error) {
	conversations, err := p.History.Conversations()
	if len(conversations) == 0 {
		return "", err
	}
	return conversations[0].ID, nil
}

// Export renders a conversation with export.JSON or export.Markdown.
func (p *Project) Export(conversation string, render export.Format) (string, error) {
	entries, err := p.History.Entries(conversation)
	if err != nil {
		return "", err
	}
	if len(entries) == 0 {
		return "", errNoConversation(conversation)
	}
	return render(p.History.Title(conversation), entries), nil
}

// Import stores the conversation in a JSON file as a new conversation.
func (p *Project) Import(path string) (history.Conversation, error) {
	title, entries, err := export.Read(path)
	if err != nil {
		return history.Conversation{}, event.BadRequest("cannot import %s: %w", path, err)
	}
	title = p.Title(title)
	for _, entry := range entries {
		question, ok := entry.(*history.Question)
		if !ok {
			continue
		}
		for i, image := range question.Images {
			if question.Images[i], err = (Image{Name: image.Name, Data: image.Data}).Load("", ""); err != nil {
				return history.Conversation{}, err
			}
		}
		question.Title = p.Title(cmp.Or(question.Title, question.Text))
		title = cmp.Or(title, question.Title)
	}
	imported := history.Conversation{ID: history.NewConversationID(), Title: title}
	return imported, p.SaveCopy(entries, imported.ID, title)
}
