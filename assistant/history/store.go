package history

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

// Store is one workspace's history, shared with other processes. It opens on first use. What
// cannot be written is kept in memory, where it is still read, and goes out with the next write.
type Store struct {
	Path string

	opening sync.Mutex
	db      *sql.DB

	mu      sync.Mutex
	unsaved []*Entry
	writing chan struct{} // closed when the writer at work has finished
	failure error
}

// writeWait is the longest that a turn waits for one write.
const writeWait = busyTimeout + 200*time.Millisecond

var errSlow = errors.New("the database is locked or the disk is slow")

// Save stores entries, replacing those with the same ids. It does not wait: see Flush.
func (s *Store) Save(entries ...Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		if i := slices.IndexFunc(s.unsaved, func(old *Entry) bool { return old.ID == entry.ID }); i >= 0 {
			s.unsaved[i] = &entry
		} else {
			s.unsaved = append(s.unsaved, &entry)
		}
	}
	if s.writing == nil && len(s.unsaved) > 0 {
		s.writing = make(chan struct{})
		go s.write()
	}
}

// Flush waits, for under a second, until all that was saved is on disk.
func (s *Store) Flush() error {
	s.Save()
	s.mu.Lock()
	writing := s.writing
	s.mu.Unlock()
	if writing != nil {
		select {
		case <-writing:
		case <-time.After(writeWait):
			return s.explain(errSlow)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.explain(s.failure)
}

func (s *Store) write() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.failure = nil; s.failure == nil && len(s.unsaved) > 0; {
		batch := slices.Clone(s.unsaved)
		s.mu.Unlock()
		db, err := s.database()
		if err == nil {
			err = writeEntries(db, copies(batch))
		}
		s.mu.Lock()
		if s.failure = err; err == nil {
			s.unsaved = slices.DeleteFunc(s.unsaved, func(entry *Entry) bool { return slices.Contains(batch, entry) })
		}
	}
	close(s.writing)
	s.writing = nil
}

// Entries returns a conversation's log, which is empty if there is no such conversation.
// With an error it returns what is in memory.
func (s *Store) Entries(conversation string) ([]Entry, error) {
	unsaved := s.inMemory() // before the read, so that an entry being written is in one or both
	entries, err := read(s, func(db *sql.DB) ([]Entry, error) { return readEntries(db, "conversation = ?", conversation) })
	for _, entry := range unsaved {
		if i := slices.IndexFunc(entries, func(old Entry) bool { return old.ID == entry.ID }); i >= 0 {
			entries[i] = entry
		} else if entry.Conversation == conversation {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// LastEdited returns the conversation that applied the newest edit, or "".
func (s *Store) LastEdited() (string, error) {
	edits, err := read(s, func(db *sql.DB) ([]Entry, error) {
		return readEntries(db, "sequence = (SELECT max(sequence) FROM entries WHERE kind = 'edit')")
	})
	for _, entry := range slices.Backward(append(edits, s.inMemory()...)) {
		if entry.Kind == Edit {
			return entry.Conversation, nil
		}
	}
	return "", err
}

// Conversations lists those that have a question, newest first.
func (s *Store) Conversations() ([]Conversation, error) {
	unsaved := s.inMemory()
	all, err := read(s, readConversations)
	for _, entry := range unsaved {
		if entry.Title != "" && !slices.ContainsFunc(all, func(c Conversation) bool { return c.ID == entry.Conversation }) {
			all = slices.Insert(all, 0, Conversation{entry.Conversation, entry.Title, entry.At})
		}
	}
	return all, err
}

// Check proves that the database is sound and can be written.
func (s *Store) Check() error {
	db, err := s.database()
	if err != nil {
		return s.explain(err)
	}
	return s.explain(transact(db, func(tx *sql.Tx) error {
		var verdict string
		if err := tx.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict != "ok" {
			return cmp.Or(err, errors.New(verdict))
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", SchemaVersion))
		return err
	}))
}

// Close writes what it can and closes the database.
func (s *Store) Close() error {
	if err := s.Flush(); err != nil {
		return err
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	db := s.db
	if s.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

func read[T any](s *Store, work func(*sql.DB) ([]T, error)) (items []T, err error) {
	if _, err := os.Stat(s.Path); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	db, err := s.database()
	if err == nil {
		items, err = work(db)
	}
	return items, s.explain(err)
}

func (s *Store) database() (db *sql.DB, err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.db == nil {
		s.db, err = open(s.Path)
	}
	return s.db, err
}

func (s *Store) inMemory() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return copies(s.unsaved)
}

func copies(entries []*Entry) (values []Entry) {
	for _, entry := range entries {
		values = append(values, *entry)
	}
	return values
}

func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.Path, err)
}
