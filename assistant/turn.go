package assistant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
)

// running is a turn in progress.
type running struct {
	Turn
	assistant  *Assistant
	host       Host
	outcome    Outcome
	text       strings.Builder // of the outcome
	exchange   *exchange       // nil until the question is stored
	line       *line
	lastAnswer string          // as the model wrote it
	told       map[string]bool // the topics of this turn's notices

	replaces  string // the id of an earlier question
	oldTarget string // a digest of what that one was to rewrite, if its location is used again

	home     *project        // holds the conversation
	code     *project        // holds the code that it is about
	entries  []history.Entry // the recent ones, until loadWhole
	whole    bool
	settings config.Settings
	failure  error // of the settings, which only some commands can do without
}

// begin finds the turn's workspace and conversation, and announces them.
func (a *Assistant) begin(turn Turn, host Host) (*running, error) {
	t := &running{Turn: turn, assistant: a, host: host, told: map[string]bool{}, whole: turn.Conversation == "", outcome: Outcome{Conversation: turn.Conversation}}
	if t.Text = strings.TrimSpace(turn.Text); t.Text == "" {
		return t, badTurn("the question is empty")
	}
	home := a.Home(turn.Editor, turn.Location)
	t.home = a.project(home)
	var unread error
	if turn.Conversation == "" {
		t.outcome.Conversation = history.NewConversationID()
	} else if t.home, t.entries, unread = a.find(turn.Editor, home, turn.Conversation); errors.Is(unread, ErrBadTurn) {
		return t, unread
	}
	t.settings, t.failure = a.Sources().Load(t.home.root)
	t.line = &line{assistant: a, root: t.home.root, notice: t.noticeOn}
	a.rememberSecrets(t.home.root, t.settings)
	t.findCode()

	host.Emit(Event{Type: StartEvent, Conversation: t.outcome.Conversation, Root: t.code.root})
	if unread != nil {
		t.noticeOn("unread", fmt.Sprintf("The earlier turns could not be read, so the model does not have them (%v).", unread))
	}
	return t, nil
}

func (t *running) findCode() {
	if t.code = t.home; t.Location != nil {
		_, root := t.assistant.rootsFor(t.Editor, t.Location)
		t.code = t.assistant.project(root)
	}

	// Code from a project that must stay on this computer does so in any conversation.
	for _, root := range t.otherRoots() {
		theirs, _ := t.assistant.Sources().Load(root) // if they cannot be read, neither can its code
		t.settings.LocalOnly = t.settings.LocalOnly || theirs.LocalOnly
		t.assistant.rememberSecrets(root, theirs)
	}
	t.line.settings = t.settings
}

// otherRoots lists those besides its own whose code the conversation holds, if only in a summary, or is about to.
func (t *running) otherRoots() []string {
	roots := history.Last(history.Since(t.entries, history.Clear), history.Question).Roots
	if t.code != t.home && !slices.Contains(roots, t.code.root) {
		return append(slices.Clip(roots), t.code.root)
	}
	return roots
}

// loadWhole reads the older part of the log too, which few turns need. It reports whether it could.
func (t *running) loadWhole() bool {
	if t.whole {
		return true
	}
	entries, err := t.home.history.Entries(t.outcome.Conversation)
	if err != nil {
		t.noticeOn("unread", fmt.Sprintf("The older turns could not be read (%v).", err))
		return false
	}
	t.entries, t.whole = entries, true
	return true
}

// run takes the turn from its beginning to its end.
func (t *running) run(ctx context.Context) error {
	defer func() {
		if t.Conversation == "" && len(t.entries) == 0 { // the id has been given out, so it must work
			t.home.history.Save(history.NewEntry(t.outcome.Conversation, history.Start))
		}
	}()
	defer t.reportUsage()
	if t.From != "" {
		if err := t.goBack(t.From); err != nil {
			return err
		}
	}
	if t.Model != "" && t.failure == nil {
		if _, err := t.switchModel(ctx, t.Model); err != nil {
			return err
		}
	}
	return t.dispatch(ctx)
}

func (t *running) reportUsage() {
	var last history.Entry
	if t.exchange != nil {
		last = history.Last(t.entries, history.Answer)
	}
	if last.Spent, t.outcome.Usage = t.line.spent, t.line.reported; last.Spent.Calls > 0 || last.Reused {
		t.host.Emit(usageEvent(last))
	}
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
	entry.Turn = history.Last(t.entries, history.Question).ID
	return entry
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

// noticeOn speaks of a topic once in the turn.
func (t *running) noticeOn(topic, text string) {
	if !t.told[topic] {
		t.told[topic] = true
		t.notice("%s", text)
	}
}

// noticeOnce is for what would be just as true on every turn of the conversation.
func (t *running) noticeOnce(text string) {
	if t.assistant.told.first(t.outcome.Conversation + text) {
		t.notice("%s", text)
	}
}

// flush waits briefly for the history to reach the disk, and warns if it has not.
func (t *running) flush() {
	const topic = "unsaved"
	if t.told[topic] {
		return // a turn waits for a locked database once
	}
	if err := t.home.history.Flush(); err != nil {
		t.noticeOn(topic, fmt.Sprintf("This conversation could not be saved (%v). It is kept in memory, and is saved as soon as that is possible.", err))
	}
}
