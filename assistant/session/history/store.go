package history

import (
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"aiserve/assistant/support/sqlite"
)

// Store is one workspace's history, shared with other processes. It opens on first use. What
// cannot be written is kept in memory, where it is still read, and is tried again until it can.
type Store struct {
	Path string
	// CurrentPath says where a path that was stored at some time is now. It may be nil.
	CurrentPath func(path string, storedAt time.Time) string

	database sqlite.Shared

	mu      sync.Mutex
	unsaved []Entry
	writing chan struct{} // closed when the writer at work has finished
	failure error
	closed  bool

	retrying bool
	pause    time.Duration // before that
}

// writeWait is the longest that a turn waits for one write.
const writeWait = sqlite.BusyTimeout + 200*time.Millisecond

const firstPause, longestPause = 100 * time.Millisecond, 10 * time.Second

var errSlow = errors.New("the database is locked or the disk is slow")

// Save stores entries, replacing those with the same ids. It does not wait: see Flush. The
// caller must not change the entries afterwards.
func (s *Store) Save(entries ...Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		if i := Index(s.unsaved, entry.Head().ID); i >= 0 {
			s.unsaved[i] = entry
		} else {
			s.unsaved = append(s.unsaved, entry)
		}
	}
	s.startWriter()
}

func (s *Store) startWriter() {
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
		err := s.transact(func(tx *sql.Tx) error { return writeEntries(tx, batch) })
		s.mu.Lock()
		if s.failure = err; err == nil {
			s.unsaved = slices.DeleteFunc(s.unsaved, func(entry Entry) bool { return slices.Contains(batch, entry) })
		}
	}
	close(s.writing)
	s.writing = nil
	if s.failure == nil {
		s.pause = 0
	} else if !s.retrying {
		s.retrying, s.pause = true, min(max(2*s.pause, firstPause), longestPause)
		time.AfterFunc(s.pause, s.retry)
	}
}

// retry saves what a lock or a full disk has held up, since no further turn may come.
func (s *Store) retry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retrying = false; !s.closed {
		s.startWriter()
	}
}

func (s *Store) transact(work func(*sql.Tx) error) error {
	db, err := s.database.Open(s.Path, format)
	if err != nil {
		return err
	}
	return sqlite.Transact(db, work)
}

// Close writes what it can and closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	if err := s.Flush(); err != nil {
		return err
	}
	return s.database.Close()
}

func (s *Store) inMemory() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.unsaved)
}

func (s *Store) explain(err error) error { return sqlite.Explain(s.Path, err) }
