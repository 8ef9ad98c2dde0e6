// Package session is a conversation during one turn: its log, its workspace and its user. It is
// the only writer of history, and it masks all that it stores or shows.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aiserve/assistant/config"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/session/history"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
)

// Session is one conversation, open for one turn. Only the turn's own goroutine may change it.
type Session struct {
	*Scope
	ID string
	UI *UI

	log        []history.Entry
	complete   bool // log holds the old entries too
	temporary  bool // its entries are kept in memory only
	isNew      bool // this turn has started the conversation
	mode       config.Mode
	lastAnswer *history.Answer
	appended   []history.Entry // by this turn
	local      *history.Local  // the local command that is running, if any
}

// Place is where a turn is asked.
type Place struct {
	Conversation string // "" starts a conversation
	Location     *workspace.Location
	Editor       workspace.Editor
	Now          func() workspace.Editor // nil if the editor cannot change
}

// The topics of notices that a turn gives once.
const unreadTopic, unsavedTopic = "unread", "unsaved"

// Open finds a turn's conversation and workspace, and announces them to host.
func (p *Projects) Open(ctx context.Context, place Place, host event.Host) (*Session, error) {
	s := &Session{
		Scope: &Scope{Projects: p, Editor: place.Editor, now: place.Now, loaded: map[string]loadedSettings{}},
		ID:    place.Conversation, lastAnswer: &history.Answer{},
	}
	var unread error
	if place.Conversation == "" {
		s.ID, s.Home = history.NewConversationID(), p.Home(place.Editor, place.Location)
		s.isNew, s.complete = true, true
	} else if s.Home, s.log, unread = p.Find(place.Editor, place.Location, s.ID); errors.Is(unread, event.ErrBadRequest) {
		return nil, unread
	}
	if err := s.Home.state.Err(); err != nil {
		return nil, err
	}
	s.UI = &UI{host: host, secrets: p.Secrets, conversation: s.ID, noticed: &p.noticed}
	s.mode = config.Mode(history.Last[history.Mode](s.log).Text)
	p.Secrets.LearnProject(s.Home.Root, s.Settings())
	s.SetLocation(place.Location)

	s.UI.Emit(event.Start{Conversation: s.ID, Root: s.Code.Root})
	if notice := s.Home.state.TakeNotice(); notice != "" {
		s.UI.Notice("%s", notice)
	}
	if unread != nil {
		s.UI.NoticeOn(unreadTopic, fmt.Sprintf("The earlier turns could not be read, so the model does not have them (%v).", unread))
	}
	return s, s.LearnEnvFiles(ctx)
}

// SetLocation makes the project around location the one whose code the turn is about. location may be nil.
func (s *Session) SetLocation(location *workspace.Location) {
	s.Code = s.Home
	if location != nil {
		_, root := s.Projects.RootsFor(s.Editor, location)
		s.Code = s.Projects.Get(root)
	}
	// Code that must stay on this computer does so in any conversation.
	for _, root := range s.OtherRoots() {
		settings, _ := s.settingsOf(root) // If they cannot be read, neither can the root's code.
		s.localOnly = s.localOnly || settings.LocalOnly
		s.Projects.Secrets.LearnProject(root, settings)
	}
}

// OtherRoots lists the other projects whose code the conversation holds, even in a summary, or is about to hold.
func (s *Session) OtherRoots() []string {
	roots := history.Last[history.Question](history.Since[history.Clear](s.log)).Roots
	if s.Code != s.Home && !slices.Contains(roots, s.Code.Root) {
		return append(slices.Clip(roots), s.Code.Root)
	}
	return roots
}

// Reload starts a new step of the turn. It reads the settings and the conversation's mode again,
// because the user may have changed them meanwhile.
func (s *Session) Reload() {
	s.expireSettings()
	if s.UI.topics.Has(unsavedTopic) {
		return // A turn waits for a locked database only once.
	}
	if mode, err := s.Home.History.CurrentMode(s.ID); err == nil {
		s.mode = config.Mode(mode.Text)
	}
}

// Mode is the mode that /mode has set for the conversation, or else the mode in the settings.
func (s *Session) Mode() config.Mode { return cmp.Or(s.mode, s.Settings().Mode) }

// ModelName is the model that /model has set for the conversation, or "" for the model in the settings.
func (s *Session) ModelName() string { return history.Last[history.Model](s.log).Text }

// Log returns the conversation's recent entries, or all of them after LoadAll. The caller must not change them.
func (s *Session) Log() []history.Entry { return slices.Clip(s.log) }

// LastAnswer returns the latest answer of this turn. It is empty if no model has answered.
func (s *Session) LastAnswer() history.Answer { return *s.lastAnswer }

// LoadAll reads the old part of the log too, which few turns need. It reports whether it could.
func (s *Session) LoadAll() bool {
	if s.complete {
		return true
	}
	entries, err := s.Home.History.Entries(s.ID)
	if err != nil {
		s.UI.NoticeOn(unreadTopic, fmt.Sprintf("The older turns could not be read (%v).", err))
		return false
	}
	s.log, s.complete = entries, true
	return true
}

// Rewind drops a turn and all later turns from the log in memory, and returns that turn's
// question. The stored log changes only when a question that replaces it is appended.
func (s *Session) Rewind(id string) (*history.Question, error) {
	s.LoadAll()
	if at := history.Index(s.log, id); at >= 0 {
		if question, ok := s.log[at].(*history.Question); ok {
			s.log = history.Rewound(s.log, id)
			return question, nil
		}
	}
	return nil, event.BadRequest("this conversation has no turn %.40q", id)
}

// Header starts an entry that belongs to the conversation's latest turn.
func (s *Session) Header(text string) history.Header {
	return history.NewHeader(s.ID, history.Last[history.Question](s.log).ID, text)
}

// Append masks an entry in place and stores it. It replaces an entry that has the same ID. The
// caller must not change the entry afterwards.
func (s *Session) Append(entry history.Entry) {
	if history.Is[*history.Question](entry) {
		s.endLocal()
	}
	s.save(entry)
	if entry.Head().Conversation != s.ID {
		return
	}
	s.appended = append(s.appended, entry)
	switch entry := entry.(type) {
	case *history.Answer:
		s.lastAnswer = entry
	case *history.Mode:
		s.mode = config.Mode(entry.Text)
	}
	if at := history.Index(s.log, entry.Head().ID); at >= 0 {
		s.log[at] = entry
	} else {
		s.log = append(s.log, entry)
	}
}

func (s *Session) save(entry history.Entry) {
	if s.temporary {
		history.Mask(entry, s.Projects.Secrets.Mask)
	} else {
		s.Home.save(entry)
	}
}

// AppendNote stores text that goes to the model with the next message.
func (s *Session) AppendNote(text string) { s.Append(&history.Note{Header: s.Header(text)}) }

// EnsureStored stores a new conversation that has no entries yet, so that its ID can be used.
func (s *Session) EnsureStored() {
	if s.isNew && len(s.log) == 0 {
		s.Append(&history.Start{Header: s.Header("")})
	}
}

// Flush waits briefly for the history to reach the disk, and warns the user if it has not.
func (s *Session) Flush() {
	if s.UI.topics.Has(unsavedTopic) {
		return // A turn waits for a locked database only once.
	}
	if err := s.Home.History.Flush(); err != nil {
		s.UI.NoticeOn(unsavedTopic, fmt.Sprintf("This conversation could not be saved (%v). It is kept in memory, and is saved as soon as that is possible.", err))
	}
}

// Ask puts a question to the user. It saves the history first, because the wait may be long.
func (s *Session) Ask(ctx context.Context, approval event.Approval) event.Decision {
	if ctx.Err() != nil {
		return event.Decision{}
	}
	s.Flush()
	return s.UI.ask(ctx, approval)
}

// Masker returns the masker, for code that must mask a text before it measures or cuts it.
func (s *Session) Masker() *redact.Masker { return s.Projects.Secrets.Masker() }

// Shorten cuts the middle out of a text that has more than limit tokens. It masks before it
// cuts, so that no secret is left in half.
func (s *Session) Shorten(text string, limit int) (short string, cut bool) {
	return tokens.Shorten(s.Masker().Mask(text), limit)
}

// CapOutput is Shorten for the output of a tool or a command, which also has a limit in bytes.
func (s *Session) CapOutput(text string, limit int) string {
	const maxBytes = 90_000
	short, _ := s.Shorten(strings.ToValidUTF8(text, "\uFFFD"), limit)
	for len(short) > maxBytes {
		limit /= 2
		short, _ = tokens.Shorten(short, limit)
	}
	return short
}
