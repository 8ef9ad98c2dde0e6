package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// BusyTimeout is the longest that a statement waits for another process's lock.
const BusyTimeout = 700 * time.Millisecond

// Format is a schema, and the number that stands for it in SQLite's user_version.
type Format struct {
	Version  int
	Schema   string         // makes what is missing
	Upgrades map[int]string // by version, what changes the tables of the version before; a new file gets them too
}

// Shared is a database of aiserve's own, which several processes use at once. It opens on
// first use, so its zero value is ready.
type Shared struct {
	mu   sync.Mutex
	db   *sql.DB
	file os.FileInfo // that db has open
}

// Open returns the database at path, making it if there is none. A damaged one, or one of a
// newer format, is refused and left as it is.
func (s *Shared) Open(path string, format Format) (db *sql.DB, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		if now, err := os.Stat(path); err == nil && os.SameFile(now, s.file) {
			return s.db, nil
		}
		_ = s.db.Close() // the file was moved or deleted, so nobody would find what went into it
	}
	if s.db, err = format.open(path); err == nil {
		s.file, _ = os.Stat(path) // if it has gone already, the next use finds that
	}
	return s.db, err
}

// Close closes the database, if it is open.
func (s *Shared) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db := s.db
	if s.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

func (f Format) open(path string) (*sql.DB, error) {
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	db, err := Open(path, fmt.Sprintf("busy_timeout(%d)", BusyTimeout.Milliseconds()), "synchronous(normal)", "secure_delete(on)")
	if err != nil {
		return nil, err
	}
	// SQLite keeps the descriptor of a closed connection while any other has the file.
	const connections = 4
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	// The switch to WAL does not wait for a lock, and ten windows may open a new file at once.
	for deadline := time.Now().Add(BusyTimeout); ; time.Sleep(5 * time.Millisecond) {
		if err = f.prepare(db); !Busy(err) || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// createPrivately makes the file before SQLite does, which gives its journals the same mode.
// An existing file is never opened here: closing it would drop this process's locks on it.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The journal's index outlives a file that was moved while it was open, and would mislead a new one.
	if _, err := os.Stat(path + "-shm"); err == nil {
		if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
			_ = os.Remove(path + "-shm") // another window may have
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (f Format) prepare(db *sql.DB) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == f.Version {
		return err
	}
	if version > f.Version {
		return fmt.Errorf("a newer aiserve wrote it (format %d, and this one reads %d), so it is left as it is", version, f.Version)
	}
	if _, err := db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return Transact(db, func(tx *sql.Tx) error {
		// Another window may have upgraded it while this one waited for the lock.
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version >= f.Version {
			return err
		}
		statements := f.Schema
		for next := version + 1; next <= f.Version; next++ {
			statements += f.Upgrades[next]
		}
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", statements, f.Version))
		return err
	})
}

// Transact does all of work or none.
func Transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // a full disk has rolled it back already
		return err
	}
	return tx.Commit()
}

// Querier is a database or a transaction.
type Querier interface {
	Query(statement string, args ...any) (*sql.Rows, error)
}

// Query returns an item for each row, or none: the rows before a damaged page would pass for all.
// fields lists where an item's columns go.
func Query[T any](db Querier, fields func(*T) []any, statement string, args ...any) (items []T, err error) {
	rows, err := db.Query(statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var item T
	for targets := fields(&item); rows.Next(); item = *new(T) {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return items, nil
}
