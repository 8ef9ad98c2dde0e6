package assistant

import (
	"cmp"
	"context"
	"time"

	"aiserve/assistant/agent"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/inline"
	"aiserve/assistant/session"
	"aiserve/assistant/workspace"
)

// Sources returns where settings come from.
func (a *Assistant) Sources() config.Sources { return a.projects.Sources() }

// SetEditorSettings replaces the editor's layer of settings.
func (a *Assistant) SetEditorSettings(settings map[string]any) {
	a.projects.SetEditorSettings(settings)
}

// Mask hides the secrets in text that a front end is about to store.
func (a *Assistant) Mask(text string) string { return a.projects.Secrets.Mask(text) }

// Home returns the project whose history a new conversation at location joins. location may be nil.
func (a *Assistant) Home(editor workspace.Editor, location *workspace.Location) *session.Project {
	return a.projects.Home(editor, location)
}

// Index brings the index of every root up to date in the background.
func (a *Assistant) Index(editor workspace.Editor) { a.projects.RefreshIndexes(editor) }

// Warm does ahead of time the parsing that a question at location will need. It calls no
// model, and returns at once if it is busy with another place.
func (a *Assistant) Warm(editor workspace.Editor, location workspace.Location) {
	if !a.warming.CompareAndSwap(false, true) {
		return
	}
	defer a.warming.Store(false)
	root := editor.RootOf(workspace.KeyOf(location.URI))
	if view, err := a.projects.View(editor, root); err == nil && root != "" {
		const limit = 300 * time.Millisecond
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		defer cancel()
		gather.Warm(a.projects.Get(root).Index.Peek(ctx, view), location)
	}
}

// Suggest returns an inline completion for the start of location. Its text may be "".
func (a *Assistant) Suggest(ctx context.Context, editor workspace.Editor, location workspace.Location, notice func(string)) inline.Offer {
	return a.completer.Suggest(ctx, editor, location, notice)
}

// Complete lists the commands or mentions that the last word of text may become. location and conversation are optional.
func (a *Assistant) Complete(ctx context.Context, editor workspace.Editor, location *workspace.Location, conversation, text string) ([]gather.Completion, error) {
	return command.Complete(ctx, a.projects, &a.servers, session.Place{Editor: editor, Location: location, Conversation: conversation}, text)
}

// Links finds the places in files that an answer names. root is its turn's, or "". sent lists the paths of its slices.
func (a *Assistant) Links(ctx context.Context, editor workspace.Editor, root string, sent []string, text string) []gather.Link {
	project := a.projects.Get(cmp.Or(root, a.Home(editor, nil).Root))
	settings, _ := a.projects.Settings(project.Root) // No file is read, so broken settings do no harm.
	return gather.Links(project.Index.Peek(ctx, a.projects.ViewWith(settings, editor, project.Root)), sent, text)
}

// Commands returns the table of commands for the workspace of a location, which may be nil. It runs nothing.
func (a *Assistant) Commands(editor workspace.Editor, location *workspace.Location) []command.Command {
	root := a.Home(editor, location).Root
	return command.Table(command.Plugins(a.Sources(), root), a.servers.Known(root, "").Prompts...)
}

// Runnable reports whether /run takes a block, in the workspace of a location.
func (a *Assistant) Runnable(editor workspace.Editor, location *workspace.Location, block edit.Block) bool {
	return command.Runnable(command.Plugins(a.Sources(), a.Home(editor, location).Root), block)
}

// Preview gathers a turn's context. It calls no model, and stores nothing. The turn's text may be empty.
func (a *Assistant) Preview(ctx context.Context, turn Turn, host event.Host) (agent.Preview, error) {
	s, err := a.projects.Open(ctx, turn.place(), host)
	if err != nil {
		return agent.Preview{}, err
	}
	return command.Preview(ctx, s, turn.Message)
}
