package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/cmd/aiserve/console"
)

// terminal writes the answer alone to standard output, and all else to standard error.
type terminal struct {
	gone    func()                 // stops the turn, as when nobody reads the output any more
	divert  func(event.Event) bool // takes an event, if it is to be shown otherwise; may be nil
	midLine bool
}

func (t *terminal) Emit(e event.Event) {
	if t.divert != nil && t.divert(e) {
		return
	}
	switch e := e.(type) {
	case event.Text:
		t.write(textutil.Printable(e.Text))
	case event.Notice:
		t.endLine()
		log.Print(textutil.Printable(e.Text))
	case event.ToolStart:
		t.aside(e.Name + " " + e.WholeSubject())
	case event.ToolUpdate:
		t.aside(e.Remark())
	case event.Edit:
		t.endLine()
		console.ShowDiff(e.Diff)
	}
}

func (t *terminal) aside(text string) {
	if text != "" {
		t.endLine()
		fmt.Fprintln(os.Stderr, textutil.Printable(strings.TrimSpace(text)))
	}
}

// Approve asks at the keyboard. With nobody there, the answer is no.
func (t *terminal) Approve(ctx context.Context, approval event.Approval) event.Decision {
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
