package command

import (
	"context"
	"errors"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/command/plugin"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/provider"
)

// Env is what a command works with: the session, the gate, a way to ask the model, and the user's message.
type Env struct {
	agent.Deps
	message Message

	replaces  string // the ID of the question that this turn replaces
	oldTarget string // a digest of the code that the replaced question was to rewrite
	asked     bool   // the user's message has gone with a question
}

// aboutSelection returns a request about the user's selection, if there is one.
func (e *Env) aboutSelection(text string) agent.Request {
	return agent.Request{Text: text, Code: agent.Code{Editor: e.Session.Editor, Location: e.message.Location, Diagnostics: e.message.Diagnostics}}
}

// withoutSelection returns a request that has no selection, and looks for code only as far as search says.
func (e *Env) withoutSelection(text string, search agent.Search) agent.Request {
	request := e.aboutSelection(text)
	request.Code.Location, request.Code.Search = nil, search
	return request
}

// ask runs the agent. The user's input, images and resources go with the turn's first question.
func (e *Env) ask(ctx context.Context, request agent.Request) (agent.Result, error) {
	if !e.asked {
		e.attachResources(ctx, &request)
		images, err := e.images(e.message.Images)
		if err != nil {
			return agent.Result{}, err
		}
		e.asked = true
		request.Message = &agent.UserMessage{
			Text: e.message.Text, Input: e.message.Input, Images: images, Location: e.message.Location,
			Replaces: e.replaces, OldTarget: e.oldTarget,
		}
	}
	return agent.Run(ctx, request, e.Deps)
}

// answer is ask for a command that ends with the model's answer.
func (e *Env) answer(ctx context.Context, request agent.Request) (Result, error) {
	result, err := e.ask(ctx, request)
	return Result{Finish: result.Finish}, err
}

// askForWhole is ask for a command that uses the reply. It fails unless the reply is complete.
func (e *Env) askForWhole(ctx context.Context, request agent.Request) (agent.Result, error) {
	result, err := e.ask(ctx, request)
	switch {
	case err != nil:
		return result, err
	case result.Finish != model.Stop:
		return result, errors.New("the reply is incomplete, so it was not used")
	case strings.TrimSpace(result.Answer) == "":
		return result, errors.New("the reply is empty")
	}
	return result, nil
}

// endpoint returns the conversation's model.
func (e *Env) endpoint(ctx context.Context) (provider.Endpoint, error) {
	if err := e.Session.SettingsError(); err != nil {
		return provider.Endpoint{}, err
	}
	return e.LLM.Find(ctx, e.Session.ModelName())
}

// outputLimit is the most tokens of a command's output that go to the model.
func (e *Env) outputLimit() int {
	return agent.Budget(e.Session, agent.ConfiguredEndpoint(e.Session)).Result / 4
}

// files shows the workspace as it is at this moment.
func (e *Env) files(ctx context.Context) (tool.Env, error) {
	return agent.ToolEnv(ctx, e.Session, e.outputLimit())
}

// draft opens a file for an edit, and also returns the files among which it was found.
func (e *Env) draft(ctx context.Context, name string) (tool.Env, *tool.Draft, error) {
	files, err := e.files(ctx)
	if err != nil {
		return files, nil, err
	}
	draft, err := files.Draft(name)
	return files, draft, err
}

func (e *Env) plugins() plugin.Catalog {
	return Plugins(e.Session.Projects.Sources(), e.Session.Home.Root)
}
