// Package command handles what the user sends. One table holds the slash commands, the code actions
// and the plugins, and each family of commands has a file.
package command

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"aiserve/assistant/agent"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session"
	"aiserve/assistant/support/spelling"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// Message is what the user has sent.
type Message struct {
	Text        string
	Invocation  Invocation // a command whose arguments are parsed already; if set, Text is not used
	From        string     // the ID of an earlier turn, which this turn replaces with all that followed it
	Model       string     // the conversation switches to this model first
	Input       string     // text that goes with the question, such as a pipe's
	CodeOnly    bool       // only the code of a free question's answer will be used
	Images      []session.Image
	Location    *workspace.Location
	Diagnostics []gather.Diagnostic
}

// Invocation is a command for a front end that has its arguments already: a Workflow, a Review or a Commit.
type Invocation interface {
	// String returns the slash command that does the same. The history stores it, for /retry.
	String() string
	run(ctx context.Context, env *Env) (Result, error)
}

// Result is how a message was handled.
type Result struct {
	Text     string       // is added to the turn's text
	Finish   model.Finish // "" means model.Stop
	SwitchTo string       // another conversation to go on with
	Reload   bool         // the conversation's turns have changed
	Failed   bool         // what /run was given has run, and has not succeeded
}

func reply(format string, args ...any) (Result, error) {
	return Result{Text: fmt.Sprintf(format, args...)}, nil
}

// Run handles one message. It runs the command that the text starts with, or else asks the model.
func Run(ctx context.Context, deps agent.Deps, message Message) (Result, error) {
	if message.Invocation != nil {
		message.Text = message.Invocation.String()
	}
	env := &Env{Deps: deps, message: message}
	if message.From != "" {
		if err := env.replaceTurn(message.From); err != nil {
			return Result{}, err
		}
	}
	if message.Model != "" && deps.Session.SettingsError() == nil {
		if _, err := switchModel(ctx, env, message.Model); err != nil {
			return Result{}, err
		}
	}
	if message.Invocation != nil {
		return message.Invocation.run(ctx, env)
	}
	return dispatch(ctx, env)
}

func dispatch(ctx context.Context, env *Env) (Result, error) {
	command, argument, err := lookUp(ctx, env, env.message.Text)
	if err != nil {
		return Result{}, err
	}
	if command == nil {
		request := env.aboutSelection(env.message.Text)
		if env.message.CodeOnly {
			request.Title, request.Text = request.Text, request.Text+"\n\nPut the code in one fenced block."
		}
		return env.answer(ctx, withPending(env.Session, request))
	}
	return command.run(ctx, env, argument)
}

// lookUp splits text into a known command and its argument. A misspelt command is an error only
// if it stands alone, because "/docs returns 404" is a question. A path is no command.
func lookUp(ctx context.Context, env *Env, text string) (*Command, string, error) {
	word := text[:strings.IndexFunc(text+" ", unicode.IsSpace)]
	name, slashed := strings.CutPrefix(word, "/")
	if !slashed || strings.ContainsAny(name, `/.\`) {
		return nil, "", nil
	}
	prompts, err := serverPrompts(ctx, env, name)
	if err != nil {
		return nil, "", err
	}
	var names []string
	for _, command := range Table(env.plugins(), prompts...) {
		if strings.EqualFold(name, command.Name) {
			return &command, strings.TrimSpace(text[len(word):]), nil
		}
		names = append(names, command.Name)
	}
	if _, err := os.Lstat(word); err == nil || len(name) > textutil.TitleLength { // It is a path such as /home.
		return nil, "", nil
	}
	nearest := spelling.Nearest(name, names)
	if nearest != "" && word == text {
		return nil, "", event.BadRequest("there is no command %s: did you mean /%s?", word, nearest)
	}
	if nearest != "" {
		env.Session.UI.Notice("There is no command %s, so this is taken as a question. Did you mean /%s?", word, nearest)
	}
	return nil, "", nil
}
