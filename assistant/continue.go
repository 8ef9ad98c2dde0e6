package assistant

import (
	"context"
	"slices"
	"strings"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
)

func (t *running) goOn(ctx context.Context, _ string) (string, error) {
	if last := lastReply(t.entries); last.Text == "" || last.Finish == model.Stop {
		return "", badTurn("there is no answer that was cut off")
	}
	return "", t.ask(ctx, question{text: prompt.Text("continue"), title: "Continue", alone: true, goesOn: true})
}

// lastReply returns the latest answer that has text, joined to those that it goes on from.
func lastReply(entries []history.Entry) history.Entry {
	for i, entry := range slices.Backward(entries) {
		if entry.Kind != history.Answer && entry.Kind != history.Amend || entry.Text == "" {
			continue
		} else if entry.Kind == history.Amend {
			entry.Finish = model.Stop
		} else if history.Last(entries[:i], history.Question).Asked.GoesOn {
			entry.Text = joined(lastReply(entries[:i]).Text, entry.Text)
		}
		return entry
	}
	return history.Entry{}
}

// joined makes one code block of one that was cut off and opened again.
func joined(start, rest string) string {
	cut, reopened := edit.Blocks(start), edit.Blocks(rest)
	if len(cut) == 0 || cut[len(cut)-1].Unclosed == "" || len(reopened) == 0 || strings.TrimSpace(rest[:reopened[0].Start]) != "" {
		return start + rest
	}
	last := cut[len(cut)-1]
	if first, _, _ := strings.Cut(last.Code, "\n"); strings.HasPrefix(reopened[0].Code, first+"\n") {
		return start[:last.Start] + rest[reopened[0].Start:] // the model has begun the block anew
	}
	_, code, _ := strings.Cut(rest[reopened[0].Start:], "\n")
	if unfinished := start[strings.LastIndexByte(start, '\n')+1:]; strings.HasPrefix(strings.TrimSpace(code), strings.TrimSpace(unfinished)) {
		start = strings.TrimSuffix(start, unfinished)
	}
	return start + code
}
