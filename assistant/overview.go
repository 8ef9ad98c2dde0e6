package assistant

import (
	"context"

	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// Overview is what a front end shows above a conversation.
type Overview struct {
	Title  string
	Tokens int // in the last request and its reply
	Window int // of the model that was last asked; 0 if none has been
}

// Overview describes a conversation without calling any server. It is empty for an unknown one.
func (a *Assistant) Overview(editor workspace.Editor, conversation string) Overview {
	project, log, _ := a.projects.Find(editor, nil, conversation)
	return Overview{
		Title:  project.History.Title(conversation),
		Tokens: history.Last[history.Answer](log).Spent.Tokens(), Window: history.Last[history.Question](log).Window,
	}
}

// FindModel returns the reason for which a root's settings lead to no model, or nil.
func (a *Assistant) FindModel(ctx context.Context, root string) error {
	settings, err := a.projects.Settings(root)
	if err == nil {
		_, err = a.clientFor(root, settings).Find(ctx, "")
	}
	return a.projects.Secrets.MaskError(err)
}
