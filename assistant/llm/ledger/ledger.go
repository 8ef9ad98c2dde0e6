// Package ledger adds up what models have used, for all of a user's windows and workspaces.
package ledger

import (
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"aiserve/assistant/support/sqlite"
)

var format = sqlite.Format{Version: 2, Schema: `
CREATE TABLE IF NOT EXISTS usage (
	day       TEXT NOT NULL,
	model     TEXT NOT NULL,
	workspace TEXT NOT NULL,
	input     INTEGER NOT NULL,
	output    INTEGER NOT NULL,
	cached    INTEGER NOT NULL,
	written   INTEGER NOT NULL,
	calls     INTEGER NOT NULL,
	cost      REAL NOT NULL,
	unpriced  INTEGER NOT NULL,
	estimated INTEGER NOT NULL,
	PRIMARY KEY (day, model, workspace)
) STRICT, WITHOUT ROWID;`, Upgrades: map[int]string{
	2: "ALTER TABLE usage ADD COLUMN assumed REAL NOT NULL DEFAULT 0;",
}}

// Row is what one model has used in one workspace on one day.
type Row struct {
	Day       string `json:"day"`
	Model     string `json:"model"`
	Workspace string `json:"workspace"`
	Spent
}

func (r *Row) fields() []any {
	return []any{&r.Day, &r.Model, &r.Workspace, &r.Input, &r.Output, &r.Cached, &r.Written, &r.Calls, &r.Cost, &r.Unpriced, &r.Estimated, &r.Assumed}
}

// Day names the local day of a moment.
func Day(moment time.Time) string { return moment.Format(time.DateOnly) }

// Ledger is one file. What cannot be written to it is kept in memory, where it still counts.
type Ledger struct {
	Path string

	database sqlite.Shared
	mu       sync.Mutex
	unsaved  []Row
	locked   error // what the last write met, if that was a lock
	lockedAt time.Time
}

// lockPause is how long a locked file is left alone, so that not every call of a turn waits for it.
const lockPause = 10 * time.Second

// Add records rows, and any that could not be written before.
func (l *Ledger) Add(rows ...Row) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, row := range rows {
		if i := slices.IndexFunc(l.unsaved, func(old Row) bool {
			return old.Day == row.Day && old.Model == row.Model && old.Workspace == row.Workspace
		}); i >= 0 {
			l.unsaved[i].Spent = l.unsaved[i].Plus(row.Spent)
		} else {
			l.unsaved = append(l.unsaved, row)
		}
	}
	if time.Since(l.lockedAt) < lockPause {
		return l.locked
	}
	return l.write()
}

func (l *Ledger) write() error {
	if len(l.unsaved) == 0 {
		return nil
	}
	db, err := l.database.Open(l.Path, format)
	if err == nil {
		err = sqlite.Transact(db, func(tx *sql.Tx) error { return add(tx, l.unsaved) })
	}
	if err = sqlite.Explain(l.Path, err); err == nil {
		l.unsaved = nil
	} else if sqlite.Busy(err) {
		l.locked, l.lockedAt = err, time.Now()
	}
	return err
}

func add(tx *sql.Tx, rows []Row) error {
	for _, row := range rows {
		if _, err := tx.Exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
			input = input + excluded.input, output = output + excluded.output, cached = cached + excluded.cached,
			written = written + excluded.written, calls = calls + excluded.calls, cost = cost + excluded.cost,
			unpriced = unpriced + excluded.unpriced, estimated = estimated + excluded.estimated, assumed = assumed + excluded.assumed`, row.fields()...); err != nil {
			return err
		}
	}
	return nil
}

// Since returns the rows of a day and of all later ones.
func (l *Ledger) Since(day string) (rows []Row, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	db, err := l.database.Open(l.Path, format)
	if err == nil {
		rows, err = sqlite.Query(db, (*Row).fields, "SELECT * FROM usage WHERE day >= ?", day)
	}
	if err != nil {
		return nil, sqlite.Explain(l.Path, err)
	}
	return slices.DeleteFunc(append(rows, l.unsaved...), func(row Row) bool { return row.Day < day }), nil
}

// Close writes what it can and closes the file.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.write(), l.database.Close())
}
