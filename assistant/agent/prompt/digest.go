package prompt

import (
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
)

// Digest is the job of summarising turns.
type Digest struct {
	Summary string // of those before them
	Focus   string // what the user wants kept
	Limit   int    // in tokens
}

// minRetoldTokens still holds the start of a question and the end of its answer.
const minRetoldTokens = 200

// Batches retells all the turns as texts that each fit, with the job, in room tokens. To keep to most
// batches it shortens the longest turns, but not the first, which usually states the task.
// If that is not enough, there are more batches.
func (d Digest) Batches(turns []history.Turn, room, most int) []string {
	d.Summary = ""
	room = max(room-tokens.OfRequest(d.Request(""))-d.Limit*3/2, room/4)
	texts := make([]string, len(turns))
	for i, turn := range turns {
		texts[i], _ = tokens.Shorten(retell(turn), room*9/10)
	}
	batches := pack(texts, room)
	for limit := room / 2; len(batches) > most && limit >= minRetoldTokens; limit = limit * 3 / 4 {
		shortened := slices.Clone(texts)
		for i := 1; i < len(texts); i++ {
			shortened[i], _ = tokens.Shorten(texts[i], limit)
		}
		batches = pack(shortened, room)
	}
	return batches
}

// pack joins neighbouring texts for as long as they fit in room tokens.
func pack(texts []string, room int) (batches []string) {
	used := 0
	for _, text := range texts {
		size := tokens.Estimate(text)
		if used += size; used > room || batches == nil {
			batches, used = append(batches, ""), size
		}
		batches[len(batches)-1] += text
	}
	return batches
}

// Request asks for the summary so far, brought up to the end of a batch.
func (d Digest) Request(batch string) model.Request {
	if d.Summary != "" {
		batch = "A summary of the turns before these:\n" + d.Summary + "\n\n" + batch
	}
	instruction := fmt.Sprintf("Summarise the conversation above in at most %d words.", d.Limit*2/3)
	if d.Focus != "" {
		instruction += " Above all, keep this: " + d.Focus
	}
	return model.Request{Messages: []model.Message{
		{Role: model.System, Text: Text("summary")}, {Role: model.User, Text: "<conversation>\n" + batch + "</conversation>\n\n" + instruction},
	}}
}

// retell leaves out the code that was sent, and most of what tools gave: both can be read again.
func retell(turn history.Turn) string {
	const toolTokens = 150
	var out strings.Builder
	fmt.Fprintf(&out, "User: %s\n", turn.Question.Text)
	if asked := turn.Question.Asked; asked.Input != "" {
		fmt.Fprintf(&out, "(With this text: %s)\n", tokens.Head(asked.Input, 4*toolTokens))
	}
	if sent := turn.Question.Slices; len(sent) > 0 && len(sent[0].Lines) > 0 {
		fmt.Fprintf(&out, "(About %s %s)\n", sent[0].Place(), sent[0].Symbol)
	}
	progress, steps := turn.Condensed()
	out.WriteString(progress)
	for _, step := range steps {
		switch step := step.(type) {
		case *history.Answer:
			if step.Text != "" {
				fmt.Fprintf(&out, "Assistant: %s\n", step.Text)
			}
			for _, call := range step.Calls {
				fmt.Fprintf(&out, "(The assistant used %s with %s)\n", call.Name, tokens.Head(call.Arguments, toolTokens))
			}
		case *history.Result, *history.Note, *history.Feedback:
			fmt.Fprintf(&out, "(Outcome: %s)\n", tokens.Head(step.Head().Text, toolTokens))
		}
	}
	return out.String() + "\n"
}
