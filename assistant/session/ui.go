package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/event"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// UI is a turn's way to its user. It masks what it shows, apart from the model's own streamed words.
type UI struct {
	host         event.Host
	secrets      *Secrets
	conversation string
	noticed      *SeenSet // lasts from turn to turn
	topics       SeenSet  // of this turn's notices
	text         strings.Builder
	unasked      bool
	recording    bool // a local command is running, whose steps are kept
	steps        []history.Step
}

// Emit masks an event and hands it to the front end.
func (u *UI) Emit(e event.Event) {
	mask := u.secrets.Mask
	switch typed := e.(type) {
	case event.Notice:
		typed.Text = mask(typed.Text)
		e = typed
	case event.Steer:
		e = event.Steer{Text: mask(typed.Text)}
	case event.Rewind:
		typed.Question = mask(typed.Question)
		e = typed
	case event.Context:
		typed.Title = mask(typed.Title)
		e = typed
	case event.ToolStart:
		typed.Subject, typed.Command = mask(typed.Subject), mask(typed.Command)
		e = typed
	case event.ToolUpdate:
		typed.Output = mask(typed.Output)
		e = typed
	case event.Edit:
		typed.Diff = mask(typed.Diff)
		e = typed
	case event.Text:
		u.text.WriteString(typed.Text)
	}
	if u.recording {
		u.record(e)
	}
	u.host.Emit(e)
}

// Text returns all the text of the turn so far.
func (u *UI) Text() string { return u.text.String() }

// Unasked reports whether something was refused because there was nobody to ask.
func (u *UI) Unasked() bool { return u.unasked }

// Say adds a paragraph of aiserve's own to the turn's text.
func (u *UI) Say(text string) {
	if text != "" {
		u.StartParagraph(u.secrets.Mask(text))
	}
}

// StartParagraph emits the first piece of an answer, apart from any text before it.
func (u *UI) StartParagraph(text string) {
	if u.text.Len() > 0 {
		text = "\n\n" + text
	}
	u.Emit(event.Text{Text: text})
}

// Retract takes the last paragraph out of the turn's text, and says why.
func (u *UI) Retract(paragraph, why string) {
	all := u.text.String()
	kept := strings.TrimSuffix(strings.TrimSuffix(all, paragraph), "\n\n")
	u.text.Reset()
	u.text.WriteString(kept)
	u.Emit(event.Notice{Text: why, Retracts: all[len(kept):]})
}

// Notice tells the user something.
func (u *UI) Notice(format string, args ...any) {
	u.Emit(event.Notice{Text: fmt.Sprintf(format, args...)})
}

// NoticeOn gives only the turn's first notice on a topic. A notice with the topic "" is always given.
func (u *UI) NoticeOn(topic, text string) {
	if topic == "" || u.topics.Add(topic) {
		u.Emit(event.Notice{Text: text})
	}
}

// NoticeOnce gives a notice once in a conversation. It is for what is true on every turn.
func (u *UI) NoticeOnce(text string) {
	if u.noticed.Add(u.conversation + text) {
		u.Emit(event.Notice{Text: text})
	}
}

// ask takes any answer that was not offered as no.
func (u *UI) ask(ctx context.Context, approval event.Approval) event.Decision {
	approval.Question, approval.Heading = u.secrets.Mask(approval.Question), u.secrets.Mask(approval.Heading)
	approval.Command = u.secrets.Mask(approval.Command)
	decision := u.host.Approve(ctx, approval)
	u.unasked = u.unasked || decision.Unasked
	offered := slices.ContainsFunc(approval.Options, func(option event.Option) bool { return option.Choice == decision.Choice })
	if ctx.Err() != nil || !offered {
		return event.Decision{}
	}
	return decision
}

// WriteBuffer makes an open document hold text. Only the gate calls it.
func (u *UI) WriteBuffer(ctx context.Context, document *workspace.Document, text string) error {
	return u.host.Apply(ctx, document, text)
}
