package assistant

import (
	"context"
	"fmt"

	"aiserve/assistant/command"
	"aiserve/assistant/command/doctor"
	"aiserve/assistant/command/setup"
	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
)

// Connection is a model that has answered and has been stored as the user's choice.
type Connection struct {
	Model   string `json:"model"`
	Text    string `json:"text"`
	Warning string `json:"warning,omitempty"`
}

// Connect asks a chosen model for one word. If it answers, the choice goes into the user's
// settings, and conversation goes on with it. location and conversation are optional.
func (a *Assistant) Connect(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation string, choice setup.Choice) (Connection, error) {
	root := a.Home(editor, location).Root
	connection, err := a.connect(ctx, root, choice)
	if err != nil {
		return Connection{}, a.explain(root, err)
	}
	name := "default"
	if settings, _ := a.projects.Settings(root); settings.Model != connection.Model { // They have just been read.
		name = connection.Model
		connection.Warning = fmt.Sprintf("New conversations still use %s, which the environment, the workspace or the editor sets.", settings.Model)
	}
	if conversation != "" {
		_, err = a.Run(ctx, Turn{Message: command.Message{Text: "/model " + name}, Conversation: conversation, Editor: editor}, event.Unattended{})
	}
	return connection, err
}

func (a *Assistant) connect(ctx context.Context, root string, choice setup.Choice) (Connection, error) {
	a.projects.Secrets.LearnKeys([]string{choice.Key})
	if err := a.projects.Claim(root); err != nil {
		return Connection{}, err
	}
	plan, err := setup.Prepare(a.Sources(), root, choice)
	if err != nil {
		return Connection{}, err
	}
	endpoint, took, err := doctor.TryModel(ctx, a.clientFor(root, plan.Settings))
	if err != nil {
		return Connection{}, err
	}
	plan.Update.Settings["model"] = endpoint.Label
	text := fmt.Sprintf("%s answered in %v. The choice is stored in %s.", endpoint.Label, took, a.Sources().ConfigFile())
	if choice.Key != "" {
		text += " The key is in the .env beside it, which only you can read."
	}
	return Connection{Model: endpoint.Label, Text: text}, a.Sources().Store(plan.Update)
}
