// Package assistant runs one turn of a conversation, for any front end. It only wires its sub-packages together.
package assistant

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/mcp"
	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/gate"
	"aiserve/assistant/inline"
	"aiserve/assistant/llm"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/support/recovery"
	"aiserve/assistant/workspace"
)

// Turn is one message from the user, with what their editor showed at that moment.
type Turn struct {
	command.Message
	Conversation string // "" starts a conversation
	Editor       workspace.Editor
	Now          func() workspace.Editor // returns the editor at any later moment; nil if it cannot change

	// Servers are MCP servers that the front end adds to this conversation alone. It gives them with every
	// turn. Their values are used as they are, and they replace the settings' servers of the same names.
	Servers map[string]config.Server
}

// Outcome is how a turn ended.
type Outcome struct {
	Conversation string       `json:"conversation"`
	Text         string       `json:"text"`
	Finish       model.Finish `json:"finish"`
	Usage        model.Usage  `json:"usage"`
	Reload       bool         `json:"reload,omitzero"`  // a command has changed which turns the conversation has
	Unasked      bool         `json:"unasked,omitzero"` // something was refused because there was nobody to ask
	Failed       bool         `json:"failed,omitzero"`  // the command or block of a /run has not succeeded
}

// Assistant serves any number of turns at once. It opens nothing until a turn needs it.
type Assistant struct {
	projects  *session.Projects
	models    *llm.Pool
	servers   mcp.Pool
	inboxes   agent.Inboxes
	jobs      gate.Jobs
	completer inline.Completer
	warming   atomic.Bool
}

// New returns an assistant that takes its settings from sources.
func New(sources config.Sources) *Assistant {
	projects := session.NewProjects(sources)
	models := llm.NewPool(sources.StateDir(), projects.Secrets.LearnKeys)
	a := &Assistant{projects: projects, models: models, completer: inline.Completer{Projects: projects, Models: models}}
	projects.BeforeDelete = a.jobs.Forget
	return a
}

// Run runs a turn to its end. Cancelling ctx is no error: the outcome says so, and keeps the
// text. An error means that there is no answer at all.
func (a *Assistant) Run(ctx context.Context, turn Turn, host event.Host) (Outcome, error) {
	outcome, err := a.run(ctx, turn, host)
	if err != nil && ctx.Err() != nil {
		outcome.Finish, err = model.Cancelled, nil
	}
	if _, explained := errors.AsType[*event.FailureError](err); err != nil && !explained {
		err = a.explain(a.Home(turn.Editor, turn.Location).Root, err)
	}
	return outcome, err
}

func (a *Assistant) run(ctx context.Context, turn Turn, host event.Host) (outcome Outcome, err error) {
	defer recovery.Recover(&err) // The front end must still end its progress and its outbox.
	outcome.Conversation = turn.Conversation
	turn.Text = strings.TrimSpace(turn.Text)
	if turn.Text == "" && turn.Invocation == nil {
		return outcome, event.BadRequest("the question is empty")
	}
	s, err := a.projects.Open(ctx, turn.place(), host)
	if err != nil {
		return outcome, err
	}
	client := a.models.Client(s.Home.Root, s.Settings, s.UI.NoticeOn)
	deps := agent.Deps{Session: s, Gate: gate.New(s), LLM: client, Servers: a.servers.For(s, turn.Servers), Inboxes: &a.inboxes}

	deps.Gate.Recover(ctx)
	result, err := runCommand(ctx, deps, &a.jobs, turn.Message)
	var failure *event.Failure
	if err == nil {
		s.UI.Say(result.Text)
	} else if ctx.Err() == nil {
		explained := a.explain(s.Home.Root, err)
		failure, err = explained.Failure, explained
	}
	deps.Gate.Summarize()
	s.End(failure)
	if result.SwitchTo == "" {
		s.EnsureStored()
	}
	answer := s.LastAnswer()
	answer.Spent = client.Spent()
	if usage, used := session.UsageEvent(answer); used {
		s.UI.Emit(usage)
	}
	return Outcome{
		Conversation: cmp.Or(result.SwitchTo, s.ID), Text: s.UI.Text(), Finish: cmp.Or(result.Finish, model.Stop),
		Usage: client.Reported(), Reload: result.Reload, Unasked: s.UI.Unasked(), Failed: result.Failed,
	}, err
}

// runCommand handles a message, with the conversation's jobs checked before and after it.
func runCommand(ctx context.Context, deps agent.Deps, jobs *gate.Jobs, message command.Message) (command.Result, error) {
	defer deps.Gate.Attend(ctx, jobs)()
	return command.Run(ctx, deps, message)
}

// Steer hands text to the model that is at work in a conversation, which gets it with its next
// call. It reports whether a model is at work there. A slash command is never taken.
func (a *Assistant) Steer(conversation, text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !strings.HasPrefix(text, "/") && a.inboxes.Send(conversation, text)
}

// CloseServers ends the MCP servers that a front end has added to a conversation. Its next turn starts them again.
func (a *Assistant) CloseServers(conversation string) { a.servers.CloseAdded(conversation) }

func (t Turn) place() session.Place {
	return session.Place{Conversation: t.Conversation, Location: t.Location, Editor: t.Editor, Now: t.Now}
}

// Close saves what is unsaved, and stops all background work.
func (a *Assistant) Close() {
	var closing sync.WaitGroup
	closing.Go(func() {
		a.jobs.Close() // It still writes to the projects' journals.
		a.projects.Close()
	})
	closing.Go(a.servers.Close)
	a.models.Close()
	closing.Wait()
}
