package assistant

import (
	"context"
	"fmt"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/history"
	"aiserve/assistant/model"
)

// running is a turn in progress.
type running struct {
	Turn
	assistant *Assistant
	host      Host
	outcome   Outcome

	home     *project // holds the conversation
	code     *project // holds the code that it is about
	entries  []history.Entry
	settings config.Settings
	failure  error // of the settings, which only some commands can do without
	asked    bool  // the question is in the history
	warned   bool  // that the history is not being saved
}

// begin finds the turn's workspace and conversation, and announces them.
func (a *Assistant) begin(turn Turn, host Host) (*running, error) {
	t := &running{Turn: turn, assistant: a, host: host, outcome: Outcome{Conversation: turn.Conversation}}
	if t.Text = strings.TrimSpace(turn.Text); t.Text == "" {
		return t, fmt.Errorf("%w: the question is empty", ErrBadTurn)
	}
	home, code := a.rootsFor(turn.Editor, turn.Location)
	t.home = a.project(home)
	var unread error
	if turn.Conversation == "" {
		t.outcome.Conversation = history.NewConversationID()
	} else if t.home, t.entries, unread = a.find(turn.Editor, home, turn.Conversation); len(t.entries) == 0 && unread == nil {
		return t, fmt.Errorf("%w: this workspace has no conversation %.40q (/list shows those that it has)", ErrBadTurn, turn.Conversation)
	}
	if t.code = a.project(code); turn.Location == nil {
		t.code = t.home
	}
	t.settings, t.failure = a.Sources().Load(t.home.root)
	a.rememberKeys(t.settings)

	host.Emit(Event{Type: StartEvent, Conversation: t.outcome.Conversation})
	if unread != nil {
		t.notice("The earlier turns could not be read, so the model does not have them (%v).", unread)
	}
	return t, nil
}

// dispatch runs the command that the text starts with, or else asks the model.
func (t *running) dispatch(ctx context.Context) error {
	defer func() {
		if t.Conversation == "" && !t.asked { // the id has been given out, so it must work
			t.home.history.Save(history.NewEntry(t.outcome.Conversation, history.Start))
		}
	}()
	command, argument := commandIn(t.Text)
	switch {
	case command == nil:
		return t.ask(ctx, question{text: t.Text})
	case command.Prompt != "":
		return t.ask(ctx, command.question(argument))
	}
	text, err := command.run(t, ctx, argument)
	if err != nil {
		return err
	}
	t.flush()
	t.outcome.Text, t.outcome.Finish = text, model.Stop
	t.host.Emit(Event{Type: TextEvent, Text: text})
	return nil
}

func (t *running) notice(format string, args ...any) {
	t.host.Emit(Event{Type: NoticeEvent, Text: t.assistant.Mask(fmt.Sprintf(format, args...))})
}

// noticeOnce is for what would be just as true on every turn of the conversation.
func (t *running) noticeOnce(text string) {
	if _, told := t.assistant.told.LoadOrStore(t.outcome.Conversation+text, true); !told {
		t.notice("%s", text)
	}
}

// flush waits briefly for the history to reach the disk, and warns if it has not.
func (t *running) flush() {
	if err := t.home.history.Flush(); err != nil && !t.warned {
		t.warned = true
		t.notice("This conversation could not be saved (%v). It is kept in memory, and saving is tried again on each turn.", err)
	}
}
