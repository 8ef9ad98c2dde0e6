package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"aiserve/assistant"
	"aiserve/assistant/workspace"
)

// terminal writes the answer alone to standard output, and all else to standard error.
type terminal struct {
	gone    func() // called when nobody reads the output any more
	midLine bool
}

func (t *terminal) Emit(event assistant.Event) {
	switch text := assistant.Printable(event.Text); event.Type {
	case assistant.TextEvent:
		t.write(text)
	case assistant.NoticeEvent:
		t.endLine()
		log.Print(text)
	case assistant.ToolEvent, assistant.EditEvent:
		t.endLine()
		fmt.Fprintln(os.Stderr, assistant.Printable(strings.TrimSpace(cmp.Or(event.Diff, event.Output, event.Name+" "+text))))
	}
}

// Approve asks at the keyboard. With nobody there, the answer is no.
func (t *terminal) Approve(ctx context.Context, approval assistant.Approval) assistant.Decision {
	return assistant.Decision{Choice: t.choice(ctx, approval)}
}

func (t *terminal) choice(ctx context.Context, approval assistant.Approval) string {
	t.endLine()
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		log.Printf("%s (Not approved: there is no terminal to ask at.)", approval.Question)
		return ""
	}
	fmt.Fprintln(os.Stderr, approval.Question)
	for i, choice := range approval.Choices {
		fmt.Fprintf(os.Stderr, "[%d] %s  ", i+1, choice)
	}
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		if n, err := strconv.Atoi(line); err == nil && n >= 1 && n <= len(approval.Choices) {
			return approval.Choices[n-1]
		} else if strings.EqualFold(line, "y") || strings.EqualFold(line, "yes") {
			return approval.Choices[0]
		}
	case <-ctx.Done():
	}
	return ""
}

// Apply is for open documents, and a shell has none: its edits go to the disk.
func (t *terminal) Apply(context.Context, *workspace.Document, string) error {
	return errors.ErrUnsupported
}

func (t *terminal) write(text string) {
	if _, err := io.WriteString(os.Stdout, text); err != nil && t.gone != nil {
		t.gone()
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
