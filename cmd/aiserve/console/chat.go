// Package console is the assistant at a terminal: the input line, the view of a turn, and approvals.
package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"aiserve/assistant"
	"aiserve/assistant/code/gather"
	"aiserve/assistant/event"
	"aiserve/assistant/workspace"
	"aiserve/cmd/aiserve/render"
)

// chat is a run of turns.
type chat struct {
	assistant *assistant.Assistant
	turn      assistant.Turn // all of the next one but its text
	terminal  *terminal
	page      *render.Page
	attended  bool
	inputs    []string // of this run, newest first
	placed    string   // the file's text when its lines were named
}

// Chat converses until the user leaves. It starts with turn, which needs no text. It reports
// whether all went well, which for a person it always has, and for a file of questions only if
// each was answered.
func Chat(ctx context.Context, a *assistant.Assistant, turn assistant.Turn) (ok bool, err error) {
	c := &chat{assistant: a, turn: turn, terminal: newTerminal(os.Stdin, os.Stdout), attended: IsTerminal(os.Stdin) && IsTerminal(os.Stdout)}
	c.page, c.placed = c.terminal.newPage(), c.placeText()
	if c.attended {
		var stop func()
		ctx, stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		signal.Notify(c.terminal.signals, os.Interrupt)
		if notifyOfResize(c.terminal.signals); c.terminal.Ability > render.Dumb {
			if err := c.terminal.take(); err != nil {
				return false, err
			}
			defer c.terminal.release()
		}
		c.page.Note(render.Dim, "", "aiserve in "+turn.Editor.Roots[0]+"\n/help lists the commands, Tab completes them and @mentions, and Ctrl+D leaves.")
		c.recap()
		a.Index(turn.Editor)
	}
	ok = true
	for text := turn.Text; ctx.Err() == nil; text = "" {
		if text != "" {
			c.echo(text)
		} else if text, err = c.read(ctx); err != nil {
			break
		}
		if slices.Contains([]string{"/quit", "quit", "/exit", "exit"}, strings.ToLower(text)) {
			break
		}
		ok = c.run(ctx, text) && ok
	}
	return ok || c.attended, nil
}

// read returns the next input that is not empty.
func (c *chat) read(ctx context.Context) (string, error) {
	for {
		c.page.Gap()
		if c.attended {
			c.page.Yield()
		}
		complete := func(text string) []gather.Completion { return c.complete(ctx, text) }
		text, err := (&editor{terminal: c.terminal, prompt: "> ", complete: complete, history: c.history}).read(ctx)
		if text = strings.TrimSpace(text); text != "" {
			c.inputs = slices.Insert(c.inputs, 0, text)
		}
		switch {
		case errors.Is(err, errInterrupted) && text == "":
			c.page.Note(render.Dim, "", "Ctrl+D or /quit leaves.")
		case errors.Is(err, errInterrupted):
		case err != nil:
			return "", io.EOF
		case text != "":
			if !c.attended {
				c.echo(text)
			}
			return text, nil
		}
	}
}

func (c *chat) echo(question string) {
	c.page.Gap()
	c.page.Note(render.Bold, "> ", question)
}

func (c *chat) complete(ctx context.Context, text string) []gather.Completion {
	found, _ := c.assistant.Complete(ctx, c.turn.Editor, c.turn.Location, c.turn.Conversation, text) // the next turn tells of a fault in the settings
	if strings.HasPrefix("/quit", cmp.Or(strings.ToLower(text), " ")) {
		found = append(found, gather.Completion{Text: "/quit", Kind: "command", Detail: "Leave the console"})
	}
	return found
}

// run runs a turn, and reports whether it had an answer.
func (c *chat) run(ctx context.Context, text string) bool {
	c.page.Gap()
	if c.placeText() != c.placed {
		c.turn.Location, c.placed = workspace.WholeFile(c.turn.Location.URI), ""
		c.page.Note(render.Yellow, "! ", "The file has changed since its lines were named, so all of it is meant from now on.")
	}
	if c.turn.Text = text; strings.HasPrefix(text, "/model") {
		c.turn.Model = "" // --model holds until it has worked, but must not stand in the way of its own cure
	}
	v := &view{terminal: c.terminal, page: c.page, attended: c.attended, steer: c.assistant.Steer}
	var besides sync.WaitGroup
	v.beside = func(conversation, text string) bool { return c.runBeside(ctx, &besides, v, conversation, text) }
	outcome, err := v.run(ctx, func(ctx context.Context, host event.Host) (assistant.Outcome, error) {
		return c.assistant.Run(ctx, c.turn, host)
	})
	besides.Wait()
	if v.conversation == "" && errors.Is(err, event.ErrBadRequest) && c.turn.Conversation != "" { // it was deleted elsewhere
		c.turn.Conversation = ""
		c.page.Note(render.Yellow, "! ", "That conversation is gone, so this is a new one.")
		return c.run(ctx, text)
	}
	c.turn.Conversation = outcome.Conversation
	if err != nil {
		c.page.Note(render.Red, "✗ ", err.Error())
		c.terminal.disarm()
		return false
	}
	if c.turn.Model = ""; outcome.Reload && c.attended {
		c.inputs = nil // some may be of turns that are gone
		c.recap()
	}
	return true
}

// placeText is the text of the file, if the turns are about some of its lines.
func (c *chat) placeText() string {
	if at := c.turn.Location; at == nil || *at == *workspace.WholeFile(at.URI) {
		return ""
	}
	text, _ := workspace.ReadText(workspace.PathOf(c.turn.Location.URI))
	return text
}
