package history

import (
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
)

// Entries returns a conversation's log, which is empty if there is no such conversation.
// With an error it returns what is in memory.
func (s *Store) Entries(conversation string) ([]Entry, error) {
	return s.log(conversation, func(db *sql.DB) ([]Entry, error) { return readEntries(db, "conversation = ?", conversation) })
}

// EntriesToShow is Entries for a caller that sends nothing to a model. Its questions may lack their Context.
// If last is positive, it may leave out the start of the log, as long as more than that many turns remain.
func (s *Store) EntriesToShow(conversation string, last int) ([]Entry, error) {
	return s.log(conversation, func(db *sql.DB) ([]Entry, error) { return readEnd(db, conversation, last) })
}

// EntriesToCount is Entries with only what is needed to count the turns, their answers and what they have spent.
func (s *Store) EntriesToCount(conversation string) ([]Entry, error) {
	return s.log(conversation, func(db *sql.DB) ([]Entry, error) {
		return selectEntries(db, countedColumns, "conversation = ? AND "+counted, conversation)
	})
}

// Recent is Entries without what the last request had left behind, so that its cost does not
// grow with the conversation.
func (s *Store) Recent(conversation string) ([]Entry, error) {
	return s.log(conversation, func(db *sql.DB) ([]Entry, error) { return readRecent(db, conversation) })
}

func (s *Store) log(conversation string, stored func(*sql.DB) ([]Entry, error)) ([]Entry, error) {
	unsaved := s.inMemory() // before the read, so that an entry being written is in one or both
	entries, err := read(s, stored)
	for _, entry := range entries {
		s.relocate(entry)
	}
	for _, entry := range unsaved {
		if entry.Head().Conversation != conversation {
			continue
		}
		if i := Index(entries, entry.Head().ID); i >= 0 {
			entries[i] = entry
		} else {
			entries = append(entries, entry)
		}
	}
	return withoutReplaced(entries), err
}

// CurrentMode returns the conversation's latest choice of mode, which another window may have made.
func (s *Store) CurrentMode(conversation string) (*Mode, error) {
	entries, err := s.log(conversation, func(db *sql.DB) ([]Entry, error) {
		return readEntries(db, "sequence = "+latest("mode"), conversation)
	})
	return Last[Mode](entries), err
}

// Changes returns the whole files of the edit or proposal that has this ID.
func (s *Store) Changes(id string, files Files) ([]Change, error) {
	if files.Changes != nil {
		return files.Changes, nil
	}
	return read(s, func(db *sql.DB) (changes []Change, err error) {
		err = db.QueryRow("SELECT changes FROM entries WHERE id = ?", id).Scan(encoded{&changes})
		return changes, err
	})
}

// LastEdited returns the conversation that applied the newest edit, or "".
func (s *Store) LastEdited() (string, error) {
	edits, err := read(s, func(db *sql.DB) ([]Entry, error) {
		return readEntries(db, "sequence = (SELECT max(sequence) FROM entries WHERE kind = 'edit')")
	})
	if last := Last[Edit](append(edits, s.inMemory()...)); last.ID != "" {
		return last.Conversation, nil
	}
	return "", err
}

// CachedAnswer returns the latest answer that was stored under a cache key after a moment.
func (s *Store) CachedAnswer(key string, after time.Time) (answer *Answer, found bool) {
	answers, _ := read(s, func(db *sql.DB) ([]Entry, error) { // After an error the model is asked.
		return readEntries(db, "request = ? AND request != '' AND at > ?", key, after.UnixMicro())
	})
	answer = Last[Answer](answers)
	return answer, answer.ID != ""
}

// Conversations lists those that have a title, newest first.
func (s *Store) Conversations() ([]Conversation, error) {
	unsaved := s.inMemory()
	all, err := read(s, func(db *sql.DB) ([]Conversation, error) { return readConversations(db, "title != ''") })
	for _, entry := range unsaved {
		header, title := entry.Head(), titleOf(entry)
		if title != "" && !slices.ContainsFunc(all, func(c Conversation) bool { return c.ID == header.Conversation }) {
			all = slices.Insert(all, 0, Conversation{ID: header.Conversation, Title: title, Updated: header.At})
		}
	}
	return slices.DeleteFunc(all, func(c Conversation) bool { return IsCheckpoint(c.ID) }), err
}

// Title returns a conversation's title, or "".
func (s *Store) Title(conversation string) string {
	found, _ := read(s, func(db *sql.DB) ([]Conversation, error) { return readConversations(db, "id = ?", conversation) })
	return append(found, Conversation{})[0].Title
}

// A checkpoint is a copy of a conversation, whose id is the original's, this mark and its name.
const checkpointMark = "/"

// CheckpointID returns the id under which a conversation's checkpoint is stored.
func CheckpointID(conversation, name string) string { return conversation + checkpointMark + name }

// SplitCheckpoint is the reverse of CheckpointID.
func SplitCheckpoint(id string) (conversation, name string) {
	conversation, name, _ = strings.Cut(id, checkpointMark)
	return conversation, name
}

// IsCheckpoint reports whether id is a checkpoint's.
func IsCheckpoint(id string) bool { return strings.Contains(id, checkpointMark) }

// Checkpoints lists those of every conversation, newest first.
func (s *Store) Checkpoints() ([]Conversation, error) {
	return read(s, func(db *sql.DB) ([]Conversation, error) { return readConversations(db, "instr(id, ?)", checkpointMark) })
}

func read[T any](s *Store, work func(*sql.DB) ([]T, error)) (items []T, err error) {
	if _, err := os.Stat(s.Path); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	db, err := s.database.Open(s.Path, format)
	if err == nil {
		items, err = work(db)
	}
	return items, s.explain(err)
}
