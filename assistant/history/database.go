package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"aiserve/assistant/sqlite"
)

// SchemaVersion is the format that this program writes, kept in SQLite's user_version.
const SchemaVersion = 1

const schema = `
CREATE TABLE IF NOT EXISTS conversations (
	id      TEXT PRIMARY KEY,
	title   TEXT NOT NULL,
	updated INTEGER NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS conversations_by_time ON conversations (updated);
CREATE TABLE IF NOT EXISTS entries (
	sequence     INTEGER PRIMARY KEY,
	id           TEXT NOT NULL UNIQUE,
	conversation TEXT NOT NULL REFERENCES conversations,
	kind         TEXT NOT NULL,
	at           INTEGER NOT NULL,
	text         TEXT NOT NULL,
	details      TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS entries_in_order ON entries (conversation, sequence);
CREATE INDEX IF NOT EXISTS edits ON entries (sequence) WHERE kind = 'edit';`

const busyTimeout = 700 * time.Millisecond

func open(path string) (*sql.DB, error) {
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	db, err := sqlite.Open(path, fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "synchronous(normal)")
	if err != nil {
		return nil, err
	}
	// The switch to WAL does not wait for a lock, and ten windows may open a new file at once.
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(5 * time.Millisecond) {
		if err = prepare(db); !sqlite.Busy(err) || time.Now().After(deadline) {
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
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func prepare(db *sql.DB) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == SchemaVersion {
		return err
	}
	if version > SchemaVersion {
		return fmt.Errorf("a newer aiserve wrote it (format %d, and this one reads %d), so it is left as it is", version, SchemaVersion)
	}
	if _, err := db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(db, func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, SchemaVersion))
		return err
	})
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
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

func writeEntries(db *sql.DB, entries []Entry) error {
	return transact(db, func(tx *sql.Tx) error {
		for _, entry := range entries {
			details, err := json.Marshal(entry)
			if err != nil {
				return err
			}
			at := entry.At.UnixMicro()
			if _, err := tx.Exec(`INSERT INTO conversations VALUES (?, ?, ?) ON CONFLICT DO UPDATE
				SET title = iif(title = '', excluded.title, title), updated = max(updated, excluded.updated)`,
				entry.Conversation, entry.Title, at); err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
				SET text = excluded.text, details = excluded.details`,
				entry.ID, entry.Conversation, string(entry.Kind), at, entry.Text, string(details)); err != nil {
				return err
			}
		}
		return nil
	})
}

func readEntries(db *sql.DB, where string, args ...any) ([]Entry, error) {
	return query(db, func(rows *sql.Rows) (entry Entry, err error) {
		var at int64
		var details []byte
		if err := rows.Scan(&entry.ID, &entry.Conversation, &entry.Kind, &at, &entry.Text, &details); err != nil {
			return entry, err
		}
		entry.At = time.UnixMicro(at)
		return entry, json.Unmarshal(details, &entry)
	}, "SELECT id, conversation, kind, at, text, details FROM entries WHERE "+where+" ORDER BY sequence", args...)
}

func readConversations(db *sql.DB) ([]Conversation, error) {
	return query(db, func(rows *sql.Rows) (c Conversation, err error) {
		var updated int64
		err = rows.Scan(&c.ID, &c.Title, &updated)
		c.Updated = time.UnixMicro(updated)
		return c, err
	}, "SELECT id, title, updated FROM conversations WHERE title != '' ORDER BY updated DESC")
}

func query[T any](db *sql.DB, scan func(*sql.Rows) (T, error), statement string, args ...any) (items []T, err error) {
	rows, err := db.Query(statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
