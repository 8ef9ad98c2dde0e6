package assistant

import (
	"context"

	"aiserve/assistant/llm"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// In this file, location picks the workspace folder, and may be nil.

// Conversations lists at most limit conversations that hold every word of query, newest first.
func (a *Assistant) Conversations(editor workspace.Editor, location *workspace.Location, query string, limit int) ([]history.Conversation, error) {
	found, err := a.Home(editor, location).History.Search(query, limit)
	if len(found) > 0 {
		return found, nil
	}
	return []history.Conversation{}, err
}

// Transcript returns all the turns of a conversation.
func (a *Assistant) Transcript(editor workspace.Editor, location *workspace.Location, conversation string) (session.Transcript, error) {
	return a.LastTurns(editor, location, conversation, 0)
}

// LastTurns is Transcript for only the last questions, if last is positive. Its cost does not grow with the conversation.
func (a *Assistant) LastTurns(editor workspace.Editor, location *workspace.Location, conversation string, last int) (session.Transcript, error) {
	project, recent, err := a.projects.Find(editor, location, conversation)
	if len(recent) == 0 {
		return session.Transcript{}, err
	}
	return project.Transcript(conversation, last)
}

// Rename gives a conversation a title.
func (a *Assistant) Rename(editor workspace.Editor, location *workspace.Location, conversation, title string) error {
	project, _, err := a.projects.Find(editor, location, conversation)
	if err != nil {
		return err
	}
	return project.Rename(conversation, title)
}

// Delete removes a conversation for good.
func (a *Assistant) Delete(editor workspace.Editor, location *workspace.Location, conversation string) error {
	project, _, err := a.projects.Find(editor, location, conversation)
	if err != nil {
		return err
	}
	return project.Delete(conversation)
}

// Project returns the state of a root, which holds its conversations.
func (a *Assistant) Project(root string) *session.Project { return a.projects.Get(root) }

// Import stores the conversation in a JSON file as a new conversation of a root.
func (a *Assistant) Import(ctx context.Context, root, path string) (history.Conversation, error) {
	settings, _ := a.projects.Settings(root) // Broken settings only mean fewer keys to mask.
	a.projects.Secrets.LearnProject(root, settings)
	project, view := a.projects.Get(root), a.projects.ViewWith(settings, workspace.Editor{}, root)
	a.projects.Secrets.LearnEnvFiles(view, project.Index.EnvFiles(ctx, view))
	if err := ctx.Err(); err != nil {
		return history.Conversation{}, err
	}
	return project.Import(path)
}

// Models lists the models that a conversation can switch to. conversation may be "".
func (a *Assistant) Models(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation string) ([]llm.Choice, error) {
	project, log, _ := a.projects.Find(editor, location, conversation) // With no conversation, the settings' model is current.
	settings, err := a.projects.Settings(project.Root)
	if err != nil {
		return nil, err
	}
	return a.models.Choices(ctx, settings, history.Last[history.Model](log).Text), nil
}
