package console

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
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
	return event.Decision{}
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
	if t.overhear(ctx, quiet) {
		stop()
	}
	if t.disarm(); t.Ability == render.Dumb {
		t.release()
		t.ahead = nil
	}
	defer func(ahead []key) { t.ahead = ahead }(t.ahead)
	t.ahead = nil

	var choices []string
	for i, choice := range approval.Labels() {
		choices = append(choices, strings.ReplaceAll(fmt.Sprintf("[%d] %s", i+1, choice), " ", "\u00a0"))
	}
	for question := render.Escaped(approval.Question); ctx.Err() == nil; question = "Type y, n or a number, and then Enter." {
		page.Note(render.Yellow, "", question)
		page.Note(render.Plain, "", strings.Join(choices, "  "))
		typed, err := (&editor{terminal: t, prompt: "y/n? "}).read(ctx)
		if errors.Is(err, errInterrupted) {
			stop()
		}
		if err != nil {
			break
		}
		if label := labelFor(typed, approval.Labels()); label != "" {
			page.Gap()
			return event.Decision{Choice: approval.ChoiceFor(label)}
		}
	}
	return event.Decision{}
}

func labelFor(typed string, choices []string) string {
	typed = strings.ToLower(strings.TrimSpace(typed))
	number, _ := strconv.Atoi(typed)
	switch {
	case typed == "y" || typed == "yes":
		return choices[0]
	case typed == "n" || typed == "no":
		return choices[len(choices)-1]
	case number >= 1 && number <= len(choices):
		return choices[number-1]
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, typed) }); i >= 0 {
		return choices[i]
	}
	return ""
}

// overhear keeps what is typed for the next prompt, until ctx ends or the keyboard has rested for
// so long. It returns early, and true, at a key that stops the turn.
func (t *terminal) overhear(ctx context.Context, rest time.Duration) (stopped bool) {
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
		}
	}
}
