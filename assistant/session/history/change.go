package history

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
)

// ErrLingers means that text was deleted, but is still in the database's write-ahead log.
var ErrLingers = errors.New("it is deleted, but another window is using the database, so its text stays in the journal until that window closes")

// Replace stores a whole log at once, in the place of any that has its conversation's id.
func (s *Store) Replace(entries []Entry) error {
	return s.change(func(tx *sql.Tx) error {
		if err := deleteConversations(tx, "= ?1", entries[0].Head().Conversation); err != nil {
			return err
		}
		return writeEntries(tx, entries)
	})
}

// Rename gives a conversation a title.
func (s *Store) Rename(conversation, title string) error {
	return s.change(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE conversations SET title = ? WHERE id = ?", title, conversation)
		return err
	})
}

// Delete removes a conversation with its checkpoints, or one checkpoint, and overwrites their text.
func (s *Store) Delete(id string) error {
	return s.erase(func(tx *sql.Tx) error {
		if IsCheckpoint(id) {
			return deleteConversations(tx, "= ?1", id)
		}
		return deleteConversations(tx, "IN (SELECT id FROM conversations WHERE id = ?1 OR instr(id, ?1 || '"+checkpointMark+"') = 1)", id)
	})
}

// Forget deletes the last turn, any summary of it, and the pictures that were attached for it.
// The turn's edits stay, so that they can be undone.
func (s *Store) Forget(question *Question) error {
	return s.erase(func(tx *sql.Tx) error {
		if err := deleteEntries(tx, `conversation = ?1 AND kind NOT IN ('edit', 'undo', 'mode', 'model', 'clear')
			AND (entries.id = ?2 OR turn = ?2 OR kind = 'summary' AND details ->> 'through' = ?2 OR kind = 'picture' AND ?2 =
				(SELECT next.id FROM entries next WHERE next.conversation = ?1 AND next.kind = 'question' AND next.sequence > entries.sequence ORDER BY next.sequence LIMIT 1))`,
			question.Conversation, question.ID); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE conversations SET title = coalesce((SELECT details ->> 'title' FROM entries
			WHERE conversation = ?1 AND kind = 'question' ORDER BY sequence LIMIT 1), '') WHERE id = ?1 AND title = ?2`, question.Conversation, question.Title)
		return err
	})
}

func deleteConversations(tx *sql.Tx, which, id string) error {
	if err := deleteEntries(tx, "conversation "+which, id); err != nil {
		return err
	}
	_, err := tx.Exec("DELETE FROM conversations WHERE id "+which, id)
	return err
}

func deleteEntries(tx *sql.Tx, where string, args ...any) error {
	if err := unindex(tx, where, args...); err != nil {
		return err
	}
	_, err := tx.Exec("DELETE FROM entries WHERE "+where, args...)
	return err
}

// erase makes a change, then empties the journal, which holds the pages as they were.
func (s *Store) erase(work func(*sql.Tx) error) error {
	if err := s.change(work); err != nil {
		return err
	}
	_, err := read(s, func(db *sql.DB) ([]struct{}, error) {
		var blocked bool
		if err := db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, new(int), new(int)); err != nil || !blocked {
			return nil, err
		}
		return nil, ErrLingers
	})
	return err
}

// change runs a transaction now, after all that was saved before.
func (s *Store) change(work func(*sql.Tx) error) error {
	if err := s.Flush(); err != nil {
		return err
	}
	return s.explain(s.transact(work))
}

// Check proves that the database is sound and can be written.
func (s *Store) Check() error {
	return s.explain(s.transact(func(tx *sql.Tx) error {
		var verdict string
		if err := tx.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict != "ok" {
			return cmp.Or(err, errors.New(verdict))
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", format.Version))
		return err
	}))
}
