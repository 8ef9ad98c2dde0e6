package console

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"aiserve/assistant/event"
	"aiserve/cmd/aiserve/render"
)

// quiet is how long the keyboard must rest before a question is put.
const quiet = 400 * time.Millisecond

// Approve asks at the terminal that standard error goes to, whatever standard input is. With
// none, the user has not seen what the question is about, and the answer is no. Ctrl+C calls stop.
func Approve(ctx context.Context, approval event.Approval, stop func()) event.Decision {
	if IsTerminal(os.Stderr) {
		if keys, err := os.OpenFile(controllingTerminal, os.O_RDWR, 0); err == nil {
			defer func() { _ = keys.Close() }()
			t := newTerminal(keys, os.Stderr)
			return t.approve(ctx, t.newPage(), approval, stop)
		}
	}
	log.Printf("%s (Not approved: there is no terminal to ask at.)", render.Escaped(approval.Question))
	return event.Decision{Unasked: true}
}

// ShowDiff draws on standard error what an approval will be about.
func ShowDiff(diff string) { newTerminal(nil, os.Stderr).newPage().Diff(diff) }

// approve takes only a whole answer that was typed after the question was on the screen.
func (t *terminal) approve(ctx context.Context, page *render.Page, approval event.Approval, stop func()) event.Decision {
	if t.cooked == nil {
		if t.take() != nil {
			return event.Decision{}
		}
		defer t.release()
	}
	page.Gap()
	if t.overhear(ctx, quiet, nil) {
		stop()
	}
	if t.disarm(); t.Ability == render.Dumb {
		t.release()
		t.ahead = nil
	}
	defer func(ahead []key) { t.ahead = ahead }(t.ahead)
	t.ahead = nil

	var choices []string
	for i, key := range keysOf(approval) {
		choices = append(choices, strings.ReplaceAll(fmt.Sprintf("[%s] %s", key, approval.Options[i].Label), " ", "\u00a0"))
	}
	for question := render.Escaped(approval.Question); ctx.Err() == nil; {
		page.Note(render.Yellow, "", question)
		page.Note(render.Plain, "", strings.Join(choices, "  "))
		typed, err := (&editor{terminal: t, prompt: "y/n? "}).read(ctx)
		if errors.Is(err, errInterrupted) {
			stop()
		}
		if err != nil {
			break
		}
		if strings.TrimSpace(typed) == "/diff" && page.Unfold() {
			question = render.Escaped(approval.Question)
			continue
		}
		question = "Type y, n or a number, and then Enter. After n and a space, you can give a reason."
		if decision, ok := decisionFor(typed, approval); ok {
			page.Gap()
			return decision
		}
	}
	return event.Decision{}
}

// keysOf returns what to type for each option. Auto mode has a letter, so that the number of a
// refusal is the same whether or not that is offered.
func keysOf(approval event.Approval) (keys []string) {
	number := 0
	for _, option := range approval.Options {
		if option.Choice == event.YesAndAuto {
			keys = append(keys, "auto")
			continue
		}
		number++
		keys = append(keys, strconv.Itoa(number))
	}
	return keys
}

// decisionFor reads y, n, n and a reason, an option's key, or its label.
func decisionFor(typed string, approval event.Approval) (decision event.Decision, ok bool) {
	typed = strings.TrimSpace(typed)
	first, reason, _ := strings.Cut(typed, " ")
	switch first = strings.ToLower(strings.TrimRight(first, ",:")); {
	case first == "n" || first == "no":
		return event.Decision{Choice: event.No, Reason: reason}, true
	case reason == "" && (first == "y" || first == "yes"):
		return event.Decision{Choice: event.Yes}, true
	}
	for i, key := range keysOf(approval) {
		if option := approval.Options[i]; strings.EqualFold(typed, key) || strings.EqualFold(typed, option.Label) {
			return event.Decision{Choice: option.Choice}, true
		}
	}
	return event.Decision{}, false
}

// overhear keeps what is typed for the next prompt, until ctx ends or the keyboard has rested for
// so long. It returns early, and true, at a key that stops the turn. It calls typed, which may
// be nil, after each other key.
func (t *terminal) overhear(ctx context.Context, rest time.Duration, typed func()) (stopped bool) {
	if t.cooked == nil { // the terminal keeps the keys, and Ctrl+C is a signal
		for {
			select {
			case signal := <-t.signals:
				if signal == os.Interrupt {
					return true
				}
			case <-ctx.Done():
				return false
			}
		}
	}
	for {
		switch pressed, err := t.fresh(ctx, rest); {
		case err != nil:
			return t.ended
		case pressed.name == "interrupt" || pressed.name == "escape":
			t.disarm()
			return true
		case pressed.name != "suspend": // which would come as a surprise later
			t.ahead = append(t.ahead, pressed)
			if typed != nil {
				typed()
			}
		}
	}
}
