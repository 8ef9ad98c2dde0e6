package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"aiserve/assistant"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/cmd/aiserve/console"
)

// terminal writes the answer alone to standard output, and all else to standard error.
type terminal struct {
	gone    func()                     // stops the turn, as when nobody reads the output any more
	divert  func(assistant.Event) bool // takes an event, if it is to be shown otherwise; may be nil
	midLine bool
}

func (t *terminal) Emit(event assistant.Event) {
	if t.divert != nil && t.divert(event) {
		return
	}
	switch text := textutil.Printable(event.Text); event.Type {
	case assistant.TextEvent:
		t.write(text)
	case assistant.NoticeEvent:
		t.endLine()
		log.Print(text)
	case assistant.ToolEvent:
		t.endLine()
		fmt.Fprintln(os.Stderr, textutil.Printable(strings.TrimSpace(cmp.Or(event.Output, event.Name+" "+text))))
	case assistant.EditEvent:
		t.endLine()
		console.ShowDiff(event.Diff)
	}
}

// Approve asks at the keyboard. With nobody there, the answer is no.
func (t *terminal) Approve(ctx context.Context, approval assistant.Approval) assistant.Decision {
	t.endLine()
	return console.Approve(ctx, approval, t.stop)
}

func (t *terminal) stop() {
	if t.gone != nil {
		t.gone()
	}
}

// Apply is for open documents, and a shell has none: its edits go to the disk.
func (t *terminal) Apply(context.Context, *workspace.Document, string) error {
	return errors.ErrUnsupported
}

func (t *terminal) write(text string) {
	if _, err := io.WriteString(os.Stdout, text); err != nil {
		t.stop()
	}
	if text != "" {
		t.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (t *terminal) endLine() {
	if t.midLine {
		t.write("\n")
	}
}
