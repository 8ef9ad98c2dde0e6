package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"aiserve/assistant"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// askForJSON ends with a result or an error, even if there was a failure before the turn.
func (p *program) askForJSON(ctx context.Context, turn assistant.Turn, err error) error {
	out := &terminal{}
	out.divert = func(event assistant.Event) bool {
		out.writeJSON(event)
		return event.Type != assistant.EditEvent // which the user must see, to approve it
	}
	var outcome assistant.Outcome
	if err == nil {
		outcome, err = p.runAt(ctx, turn, out)
	}
	if err != nil {
		out.writeJSON(assistant.Event{Type: "error", Conversation: outcome.Conversation, Text: err.Error()})
	} else {
		out.writeJSON(struct {
			Type string `json:"type"`
			assistant.Outcome
		}{"result", outcome})
	}
	return statusOf(outcome, err)
}

// writeJSON loses nothing: it escapes the control characters that JSON would let through.
func (t *terminal) writeJSON(value any) {
	encoded, _ := json.Marshal(value) // events and outcomes are plain data
	var line strings.Builder
	for _, r := range string(encoded) {
		if r > '~' && textutil.Printable(string(r)) == "" {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	t.write(line.String() + "\n")
}

// askForCode prints nothing until the answer is complete, since half a script may do harm.
func (p *program) askForCode(ctx context.Context, turn assistant.Turn) error {
	if !strings.HasPrefix(turn.Text, "/") {
		turn.Text += "\n\nPut the code in one fenced block."
	}
	out := &terminal{divert: func(event assistant.Event) bool { return event.Type == assistant.TextEvent }}
	outcome, err := p.runAt(ctx, turn, out)
	var code string
	if err = statusOf(outcome, err); err == nil {
		code, err = codeIn(outcome.Text)
	}
	if err != nil && outcome.Text != "" {
		fmt.Fprintln(os.Stderr, textutil.Printable(outcome.Text))
	} else if err == nil {
		_, err = fmt.Print(textutil.Printable(code))
	}
	return err
}

// codeIn joins the blocks that are in the language of the longest. The others tell how to run it, or what it prints.
func codeIn(answer string) (string, error) {
	blocks := edit.Blocks(workspace.Decode(answer))
	if len(blocks) == 0 {
		return "", edit.ErrNoCode
	} else if blocks[len(blocks)-1].Unclosed != "" {
		return "", errors.New("the reply ends inside a code block")
	}
	longest := slices.MaxFunc(blocks, func(a, b edit.Block) int { return len(a.Code) - len(b.Code) })
	var code []string
	for i, block := range blocks {
		if block.Language == longest.Language {
			code = append(code, block.Code)
		} else {
			log.Printf("Code block %d was left out, since it is in another language.", i+1)
		}
	}
	return strings.Join(code, "\n"), nil
}
