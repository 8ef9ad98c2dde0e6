package history

import (
	"database/sql"
	"encoding/json"
	"time"

	"aiserve/assistant/support/sqlite"
)

// The changes of an edit are whole files, so they stand last in their row and are read only
// when they are needed. words is the index for search: see search.go.
//
// The version also stands for the kinds of entry, since a release cannot read a conversation with a
// kind that it does not know. Version 2 adds the index counts, and the kinds in shown.go.
var format = sqlite.Format{Version: 2, Schema: `
CREATE TABLE IF NOT EXISTS conversations (
	number  INTEGER PRIMARY KEY,
	id      TEXT NOT NULL UNIQUE,
	title   TEXT NOT NULL,
	updated INTEGER NOT NULL
) STRICT;
CREATE TABLE IF NOT EXISTS entries (
	sequence     INTEGER PRIMARY KEY,
	id           TEXT NOT NULL UNIQUE,
	conversation TEXT NOT NULL REFERENCES conversations (id),
	kind         TEXT NOT NULL,
	turn         TEXT NOT NULL,
	at           INTEGER NOT NULL,
	request      TEXT NOT NULL,
	searchable   INTEGER NOT NULL,
	text         TEXT NOT NULL,
	details      TEXT NOT NULL,
	changes      TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS entries_in_order ON entries (conversation, sequence);
CREATE INDEX IF NOT EXISTS entries_by_kind ON entries (conversation, kind, sequence);
CREATE INDEX IF NOT EXISTS counts ON entries (conversation, sequence, id, kind, turn, at, ` + countedColumns + `) WHERE ` + counted + `;
CREATE INDEX IF NOT EXISTS edits ON entries (sequence) WHERE kind = 'edit';
CREATE INDEX IF NOT EXISTS requests ON entries (request) WHERE request != '';
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, content = '', columnsize = 0);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);`}

func writeEntries(tx *sql.Tx, entries []Entry) error {
	for _, entry := range entries {
		if err := writeEntry(tx, entry); err != nil {
			return err
		}
	}
	return nil
}

// belongs reports whether an entry still has its place, which another window may have deleted
// meanwhile. An entry that outlasts its turn needs only its conversation. A summary needs the
// turns that it covers to be neither deleted, cleared nor replaced.
func belongs(tx *sql.Tx, entry Entry) (found bool, err error) {
	header := entry.Head()
	query, id := "SELECT 1 FROM entries WHERE id = ?", header.Turn
	summary, isSummary := entry.(*Summary)
	switch {
	case isSummary && summary.Through != "":
		query, id = `SELECT 1 FROM entries last WHERE id = ? AND NOT EXISTS (SELECT 1 FROM entries later
			WHERE conversation = last.conversation AND sequence > last.sequence
			AND (kind = 'clear' OR kind = 'question' AND (SELECT sequence FROM entries WHERE id = later.details ->> 'replaces') <= last.sequence))`, summary.Through
	case header.Turn == "":
		return true, nil
	case outlastsRewind(entry) || Is[*Clear](entry):
		query, id = "SELECT 1 FROM conversations WHERE id = ?", header.Conversation
	}
	err = tx.QueryRow("SELECT EXISTS ("+query+")", id).Scan(&found)
	return found, err
}

func writeEntry(tx *sql.Tx, entry Entry) error {
	if ok, err := belongs(tx, entry); !ok {
		return err
	}
	details, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	var cacheKey string
	var changes []Change
	switch entry := entry.(type) {
	case *Answer:
		cacheKey = entry.CacheKey
	case *Edit:
		changes = entry.Changes
	case *Proposal:
		changes = entry.Changes
	}
	encodedChanges, _ := json.Marshal(changes) // Strings and bytes cannot fail.

	var number, sequence int64
	header, indexed := entry.Head(), searchable(entry)
	at := header.At.UnixMicro()
	if err := tx.QueryRow(`INSERT INTO conversations VALUES (NULL, ?, ?, ?) ON CONFLICT (id) DO UPDATE
		SET title = iif(title = '', excluded.title, title), updated = max(updated, excluded.updated) RETURNING number`,
		header.Conversation, titleOf(entry), at).Scan(&number); err != nil {
		return err
	}
	if indexed {
		if err := unindex(tx, "entries.id = ?", header.ID); err != nil {
			return err
		}
	}
	if err := tx.QueryRow(`INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
		SET request = excluded.request, searchable = excluded.searchable, text = excluded.text, details = excluded.details RETURNING sequence`,
		header.ID, header.Conversation, entry.Kind(), header.Turn, at, cacheKey, indexed, header.Text, string(details), string(encodedChanges),
	).Scan(&sequence); err != nil || !indexed {
		return err
	}
	return index(tx, number, sequence, header.Text)
}

func readEntries(db *sql.DB, where string, args ...any) ([]Entry, error) {
	return selectEntries(db, "text, details", where, args...)
}

// These select a part of an entry's text and details.
const (
	// A question's code is most of a log.
	shownColumns = "text, iif(kind = 'question', json_remove(details, '$.context'), details)"
	// The index counts holds these, so they are part of the schema. One letter tells that an answer has text.
	// A damaged entry must not keep the index from being made.
	countedColumns = `substr(text, 1, 1), CASE
		WHEN kind = 'question' AND json_valid(details) THEN '{"replaces":' || coalesce(details -> 'replaces', 'null') || '}'
		WHEN kind = 'answer' AND json_valid(details) THEN '{"spent":' || coalesce(details -> 'spent', 'null') || '}'
		ELSE details END`
)

// counted selects the entries that decide how many turns a conversation has, and what they have spent.
const counted = "kind IN ('question', 'answer', 'amend', 'clear', 'summary')"

func selectEntries(db *sql.DB, columns, where string, args ...any) ([]Entry, error) {
	type row struct {
		Header
		kind    string
		details []byte
	}
	rows, err := sqlite.Query(db, func(r *row) []any {
		return []any{&r.ID, &r.Conversation, &r.kind, &r.Turn, moment{&r.At}, &r.Text, &r.details}
	}, "SELECT id, conversation, kind, turn, at, "+columns+" FROM entries WHERE "+where+" ORDER BY sequence", args...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(rows))
	for i, r := range rows {
		if entries[i], err = decode(r.kind, r.Header, r.details); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// latest returns a query for the sequence number of the last entry of a kind in conversation ?1.
func latest(kind string) string {
	return "(SELECT max(sequence) FROM entries WHERE conversation = ?1 AND kind = '" + kind + "')"
}

// readRecent reads from where the last question says that its request began, and the
// conversation's mode and model wherever they were set.
func readRecent(db *sql.DB, conversation string) ([]Entry, error) {
	var start int64
	if err := db.QueryRow(`SELECT coalesce((SELECT sequence FROM entries WHERE id =
		(SELECT coalesce(details ->> 'since', id) FROM entries WHERE sequence = `+latest("question")+`)), 0)`, conversation).Scan(&start); err != nil {
		return nil, err
	}
	choices, err := readEntries(db, "sequence < ?2 AND sequence IN ("+latest("mode")+", "+latest("model")+")", conversation, start)
	if err != nil {
		return nil, err
	}
	tail, err := readEntries(db, "conversation = ? AND sequence >= ?", conversation, start)
	return append(choices, tail...), err
}

// readEnd reads an end of the log that has more than a number of turns, or else the whole log.
func readEnd(db *sql.DB, conversation string, turns int) ([]Entry, error) {
	for questions := turns; ; questions *= 2 { // Some of the questions may have been replaced.
		var start int64
		if turns > 0 {
			if err := db.QueryRow(`SELECT coalesce((SELECT sequence FROM entries WHERE conversation = ? AND kind = 'question'
				ORDER BY sequence DESC LIMIT 1 OFFSET ?), 0)`, conversation, questions).Scan(&start); err != nil {
				return nil, err
			}
		}
		end, err := selectEntries(db, shownColumns, "conversation = ? AND sequence >= ?", conversation, start)
		if err != nil || start == 0 || standsAlone(end) && len(AllTurns(withoutReplaced(end))) > turns {
			return end, err
		}
	}
}

func readConversations(db *sql.DB, where string, args ...any) ([]Conversation, error) {
	return sqlite.Query(db, func(c *Conversation) []any { return []any{&c.number, &c.ID, &c.Title, moment{&c.Updated}} },
		"SELECT number, id, title, updated FROM conversations WHERE "+where+" ORDER BY updated DESC", args...)
}

// moment reads a column of microseconds.
type moment struct{ *time.Time }

func (m moment) Scan(value any) error {
	microseconds, _ := value.(int64)
	*m.Time = time.UnixMicro(microseconds)
	return nil
}

// encoded reads a column of JSON.
type encoded struct{ target any }

func (e encoded) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), e.target)
}
