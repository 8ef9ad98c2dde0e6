package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/provider"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/textutil"
)

func readFiles(ctx context.Context, env *Env, argument string) (Result, error) {
	files, err := env.files(ctx)
	if err != nil {
		return Result{}, err
	}
	places := []string{argument}
	if name, _ := gather.SplitLines(argument); !files.Files.IsFile(name) {
		if places, err = splitWords(argument); err != nil {
			return Result{}, err
		}
	}
	if len(places) == 0 || len(places) > gather.MaxMentions {
		return Result{}, event.BadRequest("write /read PATH, with %d paths at most", gather.MaxMentions)
	}
	var mentions, listed []string
	for _, place := range places {
		mention, size, err := mentionOf(files, strings.TrimPrefix(place, "@"))
		if err != nil {
			return Result{}, event.BadRequest("%w", err)
		}
		mentions, listed = append(mentions, mention), append(listed, fmt.Sprintf("- %s (%s)\n", textutil.Literal(place), size))
	}
	env.Session.Append(&history.Mentions{Header: env.Session.Header(strings.Join(mentions, " "))})
	return reply("This goes with your next question:\n\n%s", strings.Join(listed, ""))
}

// mentionOf checks that a file, some lines or a folder can be sent.
func mentionOf(env tool.Env, place string) (mention, size string, err error) {
	written, lines := gather.SplitLines(place)
	name, err := env.Resolve(written, env.Files.IsFolder(written))
	if err != nil {
		return "", "", err
	}
	if mention, err = Mention(name); err != nil {
		return "", "", err
	}
	mention += place[len(written):]
	if env.Files.IsFolder(name) && lines == nil {
		return mention, "a folder", nil
	}
	source, err := env.Files.Load(name)
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", written, err)
	}
	text := source.Text
	if lines != nil && lines.First >= source.LineCount() {
		return "", "", fmt.Errorf("%s has %d lines", written, source.LineCount())
	} else if lines != nil {
		text = source.TextOf(source.SpanOf(*lines))
	}
	return mention, fmt.Sprintf("about %d tokens", tokens.Estimate(text)), nil
}

// withPending adds to a request what /read has named since the last question. If the model gets
// no earlier turn that could carry the pending notes, it attaches them too.
func withPending(s *session.Session, request agent.Request) agent.Request {
	var notes []string
	for _, entry := range history.Since[history.Clear](history.Since[history.Question](s.Log())) {
		switch entry := entry.(type) {
		case *history.Mentions:
			request.Code.Pending = append(request.Code.Pending, entry.Text)
		case *history.Note:
			notes = append(notes, entry.Text)
		case *history.Summary:
			notes = nil
		}
	}
	if _, recent := history.Summarised(s.Log()); len(recent) == 0 {
		request.Attached = strings.Join(notes, "\n\n")
	}
	return request
}

// Preview gathers the context that a message would send. It calls no server, and stores nothing.
func Preview(ctx context.Context, s *session.Session, message Message) (agent.Preview, error) {
	env := &Env{Deps: agent.Deps{Session: s}, message: message}
	return preview(ctx, env, message.Text, agent.ConfiguredEndpoint(s))
}

func preview(ctx context.Context, env *Env, question string, endpoint provider.Endpoint) (agent.Preview, error) {
	request := env.aboutSelection(question)
	request.Action = "Context"
	return agent.PreviewOf(ctx, env.Session, withPending(env.Session, request), endpoint)
}

func showContext(ctx context.Context, env *Env, question string) (Result, error) {
	if turns := history.Turns(env.Session.Log()); env.message.Location == nil && question == "" && len(turns) > 0 {
		last := turns[len(turns)-1]
		inHand := append(agent.FilesInHand(last.Question.Slices), agent.FilesUsed(last.Steps)...)
		return reply("Sent with the last question:\n\n%s%s", textutil.Literal(slice.List(last.Question.Slices)), listLoaded(env, cmp.Or(last.Question.Root, env.Session.Home.Root), inHand))
	}
	endpoint, _ := env.endpoint(ctx) // With no model, only the settings limit the budget.
	found, err := preview(ctx, env, question, endpoint)
	if err != nil {
		return Result{}, err
	}
	env.Session.UI.Emit(event.Context{Slices: found.Slices, Tokens: found.Tokens})
	return reply("This would be sent:\n\n%s%s", textutil.Literal(slice.List(found.Slices)), listLoaded(env, env.Session.Code.Root, agent.FilesInHand(found.Slices)))
}
