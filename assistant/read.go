package assistant

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/agent/tool"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
)

// readEntry holds a mention for the next question, which so gets the file as it is by then.
const readEntry history.Kind = "read"

func (t *running) read(ctx context.Context, argument string) (string, error) {
	env, err := t.toolEnv(ctx)
	if err != nil {
		return "", err
	}
	places := []string{argument}
	if name, _ := gather.SplitLines(argument); !env.Files.IsFile(name) {
		if places, err = words(argument); err != nil {
			return "", err
		}
	}
	if len(places) == 0 || len(places) > gather.MaxMentions {
		return "", badTurn("write /read PATH, with %d paths at most", gather.MaxMentions)
	}
	var mentions, listed []string
	for _, place := range places {
		mention, size, err := mentionOf(env, strings.TrimPrefix(place, "@"))
		if err != nil {
			return "", badTurn("%w", err)
		}
		mentions, listed = append(mentions, mention), append(listed, fmt.Sprintf("- %s (%s)\n", place, size))
	}
	t.tell(readEntry, strings.Join(mentions, " "))
	return "This goes with your next question:\n\n" + strings.Join(listed, ""), nil
}

// mentionOf checks that a file, some lines or a folder can be sent.
func mentionOf(env tool.Env, place string) (mention, size string, err error) {
	written, lines := gather.SplitLines(place)
	name, err := env.Resolve(written, env.Files.IsFolder(written))
	if err != nil {
		return "", "", err
	} else if strings.ContainsAny(name, "\"`\n") {
		return "", "", fmt.Errorf("%q cannot be sent, since its name holds a quote or a line break", name)
	}
	mention = `@"./` + name + `"` + place[len(written):]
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

// withPending adds to a question what the user has read since the last one. It adds the notes too
// that have no turn to go with, since there is none or all are summarised.
func (t *running) withPending(q question) question {
	var mentions, notes []string
	for _, entry := range history.Since(history.Since(t.entries, history.Question), history.Clear) {
		switch entry.Kind {
		case readEntry:
			mentions = append(mentions, entry.Text)
		case history.Note:
			notes = append(notes, entry.Text)
		case history.Summary:
			notes = nil
		}
	}
	if _, recent := history.Summarised(t.entries); len(recent) == 0 {
		q.attached = strings.Join(notes, "\n\n")
	}
	if adjust := q.gather; len(mentions) > 0 {
		q.gather = func(request *gather.Request) {
			if request.Question = q.text; adjust != nil {
				adjust(request)
			}
			request.Question = strings.Join(append(mentions, request.Question), "\n")
		}
	}
	return q
}

// mentioning sends only the code that text mentions. What the question itself holds is then no mention.
func mentioning(text string) func(*gather.Request) {
	return func(request *gather.Request) { request.Question, request.Alone, request.Bare = text, false, true }
}
