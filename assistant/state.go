package assistant

import (
	"cmp"
	"context"

	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/llm"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// State is what the next question of a conversation will be asked with.
type State struct {
	Conversation string         `json:"conversation,omitempty"`
	Model        string         `json:"model,omitempty"`
	Mode         config.Mode    `json:"mode"`
	Modes        []ModeChoice   `json:"modes"`
	Error        *event.Failure `json:"error,omitempty"`   // why there is no usable model
	Notices      []string       `json:"notices,omitempty"` // what a switch has caused, such as the end of a job
}

// ModeChoice is a mode that a conversation can switch to.
type ModeChoice struct {
	Name   config.Mode `json:"name"`
	Detail string      `json:"detail"`
}

var modeChoices = []ModeChoice{
	{config.ReadOnly, "Changes nothing and runs nothing"},
	{config.Approve, "Asks before each edit and command"},
	{config.AcceptEdits, "Applies edits, and asks before commands"},
	{config.Auto, "Applies edits, and runs commands in the sandbox"},
}

// State returns a conversation's model and mode, or with "" those of a new conversation. location may be nil.
func (a *Assistant) State(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation string) State {
	project, log, _ := a.projects.Find(editor, location, conversation) // With no conversation, the settings decide.
	settings, err := a.projects.Settings(project.Root)
	state := State{
		Conversation: conversation, Modes: modeChoices,
		Model: cmp.Or(history.Last[history.Model](log).Text, settings.Model),
		Mode:  cmp.Or(config.Mode(history.Last[history.Mode](log).Text), settings.Mode),
	}
	// A model that has a name is not looked up, since that could run a key command which asks for a password.
	if err == nil && state.Model == "" {
		endpoint, notFound := a.clientFor(project.Root, settings).Find(ctx, "")
		state.Model, err = endpoint.Label, notFound
	}
	if err != nil {
		state.Model, state.Error = "", a.explain(project.Root, err).Failure
	}
	return state
}

// clientFor returns a client for work outside any turn, which has nobody to give notices to.
func (a *Assistant) clientFor(root string, settings config.Settings) *llm.Client {
	return a.models.Client(root, func() config.Settings { return settings }, func(string, string) {})
}

// Switch gives a conversation another model or mode, even during a turn. Either may be "". With no conversation it starts one.
func (a *Assistant) Switch(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation, model, mode string) (State, error) {
	message := command.Message{Text: "/mode " + mode, Model: model, Location: location}
	host := new(noticeCollector)
	outcome, err := a.Run(ctx, Turn{Message: message, Conversation: conversation, Editor: editor}, host)
	if err != nil {
		return State{}, err
	}
	state := a.State(ctx, editor, location, outcome.Conversation)
	state.Notices = host.notices
	return state, nil
}

// noticeCollector is the host of a turn that no front end draws.
type noticeCollector struct {
	event.Unattended
	notices []string
}

func (c *noticeCollector) Emit(e event.Event) {
	if notice, ok := e.(event.Notice); ok {
		c.notices = append(c.notices, notice.Text)
	}
}
