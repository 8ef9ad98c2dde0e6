package command

import (
	"context"
	"slices"
	"strings"

	"aiserve/assistant/agent"
	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
)

func continueAnswer(ctx context.Context, env *Env, _ string) (Result, error) {
	log := env.Session.Log()
	cutBeforeText := history.Last[history.Answer](log).Finish == model.Length // as in its reasoning, or in a call
	if text, finish := lastReply(log); !cutBeforeText && (text == "" || finish == model.Stop) {
		return Result{}, event.BadRequest("there is no answer that was cut off")
	}
	request := env.withoutSelection(prompt.Text("continue"), agent.NoSearch)
	request.Title, request.Kind = "Continue", agent.Continuation
	return env.answer(ctx, request)
}

// lastReply returns the latest answer that has text, joined to the answers that it continues.
func lastReply(log []history.Entry) (text string, finish model.Finish) {
	for i, entry := range slices.Backward(log) {
		if entry.Head().Text == "" {
			continue
		}
		switch entry := entry.(type) {
		case *history.Amend:
			return entry.Text, model.Stop
		case *history.Answer:
			if !history.Last[history.Question](log[:i]).Asked.Continues {
				return entry.Text, entry.Finish
			}
			start, finish := lastReply(log[:i])
			if finish == model.Stop { // The answer that was cut off had no text, so this is an older one.
				start = ""
			}
			return joinReplies(start, entry.Text), entry.Finish
		}
	}
	return "", ""
}

// joinReplies appends a continuation. A code block that was cut off and opened again becomes one block.
func joinReplies(start, rest string) string {
	cut, reopened := edit.Blocks(start), edit.Blocks(rest)
	if len(cut) == 0 || cut[len(cut)-1].Unclosed == "" || len(reopened) == 0 || strings.TrimSpace(rest[:reopened[0].Start]) != "" {
		return start + rest
	}
	last := cut[len(cut)-1]
	if first, _, _ := strings.Cut(last.Code, "\n"); strings.HasPrefix(reopened[0].Code, first+"\n") {
		return start[:last.Start] + rest[reopened[0].Start:] // The model has begun the block anew.
	}
	_, code, _ := strings.Cut(rest[reopened[0].Start:], "\n")
	if unfinished := start[strings.LastIndexByte(start, '\n')+1:]; strings.HasPrefix(strings.TrimSpace(code), strings.TrimSpace(unfinished)) {
		start = strings.TrimSuffix(start, unfinished)
	}
	return start + code
}
