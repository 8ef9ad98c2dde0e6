package console

import (
	"context"
	"slices"
	"strings"
	"sync"

	"aiserve/assistant/event"
	"aiserve/cmd/aiserve/render"
)

// runBeside starts a /jobs command that was typed during a turn, and reports whether text is one.
// /jobs undo waits for the next prompt, since it asks a question.
func (c *chat) runBeside(ctx context.Context, running *sync.WaitGroup, v *view, conversation, text string) bool {
	words := strings.Fields(strings.ToLower(text))
	if conversation == "" || len(words) == 0 || words[0] != "/jobs" || slices.Contains(words, "undo") {
		return false
	}
	turn := c.turn
	turn.Conversation, turn.Text, turn.Model = conversation, text, ""
	running.Go(func() {
		outcome, err := c.assistant.Run(ctx, turn, noticesOnly{view: v})
		v.mu.Lock()
		defer v.mu.Unlock()
		v.aside(render.Bold, "> ", text)
		if err != nil {
			v.aside(render.Red, "✗ ", err.Error())
		}
		v.aside(render.Plain, "", outcome.Text)
	})
	return true
}

// noticesOnly is the host of a command that runs beside a turn.
type noticesOnly struct {
	event.Unattended
	view *view
}

func (h noticesOnly) Emit(e event.Event) {
	if _, isNotice := e.(event.Notice); isNotice {
		h.view.show(e)
	}
}
