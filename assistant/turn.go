package assistant

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/history"
	"aiserve/assistant/workspace"
)

// running is a turn in progress.
type running struct {
	Turn
	assistant *Assistant
	host      Host
	outcome   Outcome
	text      strings.Builder // of the outcome
	exchange  *exchange       // nil until the question is stored

	home     *project // holds the conversation
	code     *project // holds the code that it is about
	entries  []history.Entry
	settings config.Settings
	failure  error // of the settings, which only some commands can do without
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
	a.rememberEnv(filepath.Join(t.code.root, ".env"))

	host.Emit(Event{Type: StartEvent, Conversation: t.outcome.Conversation, Root: t.code.root})
	if unread != nil {
		t.notice("The earlier turns could not be read, so the model does not have them (%v).", unread)
	}
	return t, nil
}

// run takes the turn from its beginning to its end.
func (t *running) run(ctx context.Context) error {
	defer func() {
		if t.Conversation == "" && len(t.entries) == 0 { // the id has been given out, so it must work
			t.home.history.Save(history.NewEntry(t.outcome.Conversation, history.Start))
		}
	}()
	return t.dispatch(ctx)
}

// say adds to the turn's text. What begins anew is set apart from what came before.
func (t *running) say(text string, anew bool) {
	if text == "" {
		return
	} else if anew && t.text.Len() > 0 {
		text = "\n\n" + text
	}
	t.text.WriteString(text)
	t.host.Emit(Event{Type: TextEvent, Text: text})
}

func (t *running) now() workspace.Editor {
	if t.Now == nil {
		return t.Editor
	}
	return t.Now()
}

// newEntry starts an entry that belongs to the conversation's latest turn.
func (t *running) newEntry(kind history.Kind) history.Entry {
	entry := history.NewEntry(t.outcome.Conversation, kind)
	entry.Turn = lastQuestion(t.entries)
	return entry
}

func lastQuestion(entries []history.Entry) string {
	for _, entry := range slices.Backward(entries) {
		if entry.Kind == history.Question {
			return entry.ID
		}
	}
	return ""
}

func (t *running) record(entry history.Entry) {
	t.entries = append(t.entries, entry)
	t.home.history.Save(entry)
}

// tell records text for the model.
func (t *running) tell(kind history.Kind, text string) {
	entry := t.newEntry(kind)
	entry.Text = t.assistant.Mask(text)
	t.record(entry)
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
	if t.warned {
		return // a turn waits for a locked database once
	}
	if err := t.home.history.Flush(); err != nil {
		t.warned = true
		t.notice("This conversation could not be saved (%v). It is kept in memory, and saving is tried again on each turn.", err)
	}
}
