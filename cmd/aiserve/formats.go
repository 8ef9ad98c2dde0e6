package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"aiserve/assistant"
	"aiserve/assistant/event"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
)

// resultEvent and errorEvent end the lines of --json.
type resultEvent struct{ assistant.Outcome }

type errorEvent struct {
	Conversation string `json:"conversation,omitempty"`
	Text         string `json:"text"`
}

func (resultEvent) Type() string { return "result" }
func (errorEvent) Type() string  { return "error" }

// askForJSON ends with a result or an error, even if there was a failure before the turn.
func (p *program) askForJSON(ctx context.Context, turn assistant.Turn, err error) error {
	out := &terminal{}
	out.divert = func(e event.Event) bool {
		out.writeEvent(e)
		_, isEdit := e.(event.Edit)
		return !isEdit // The user must see an edit to approve it.
	}
	var outcome assistant.Outcome
	if err == nil {
		outcome, err = p.runAt(ctx, turn, out)
	}
	if err != nil {
		out.writeEvent(errorEvent{Conversation: outcome.Conversation, Text: err.Error()})
	} else {
		out.writeEvent(resultEvent{outcome})
	}
	return statusOf(outcome, err)
}

// writeEvent loses nothing: it escapes the control characters that JSON would let through.
func (t *terminal) writeEvent(e event.Event) {
	var line strings.Builder
	for _, r := range string(event.JSON(e)) {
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
	turn.CodeOnly = true
	out := &terminal{divert: func(e event.Event) bool {
		_, isText := e.(event.Text)
		return isText
	}}
	outcome, err := p.runAt(ctx, turn, out)
	var code string
	if err = statusOf(outcome, err); err == nil {
		code, err = codeIn(outcome.Text)
	}
	if err == nil {
		code, err = p.assistant.Unmask(ctx, turn, textutil.Printable(code), &terminal{})
	}
	if err != nil && outcome.Text != "" {
		fmt.Fprintln(os.Stderr, textutil.Printable(outcome.Text))
	} else if err == nil {
		_, err = fmt.Print(code)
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
