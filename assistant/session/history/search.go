package history

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aiserve/assistant/support/sqlite"
)

// The index holds no text, only words. A row's id is its conversation's number and its entry's
// sequence, so a search is grouped by conversation with no look at the entries.
const sequenceBits = 32

const maxQueryWords = 16

func index(tx *sql.Tx, conversation, sequence int64, text string) error {
	_, err := tx.Exec("INSERT INTO words (rowid, text) VALUES (?, ?)", conversation<<sequenceBits|sequence, spaced(text))
	return err
}

// unindex takes the words of some entries out of the index, which must be told them again.
func unindex(tx *sql.Tx, where string, args ...any) error {
	type row struct {
		conversation, sequence int64
		text                   string
	}
	rows, err := sqlite.Query(tx, func(r *row) []any { return []any{&r.conversation, &r.sequence, &r.text} },
		"SELECT number, sequence, text FROM entries JOIN conversations ON conversations.id = conversation WHERE searchable AND "+where, args...)
	for _, r := range rows {
		if _, err := tx.Exec("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", r.conversation<<sequenceBits|r.sequence, spaced(r.text)); err != nil {
			return err
		}
	}
	return err
}

// spaced makes each character a word in the scripts that have no spaces, so that a word of any
// length is found as a phrase. The ranges are fixed, since a deletion must split a text just as
// its insertion did: Thai and Lao, then kana, ideographs and Hangul.
func spaced(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		if r >= 0x0E00 && r <= 0x0EFF || r >= 0x2E80 && r <= 0xD7FF || r >= 0xF900 && r <= 0xFAFF || r >= 0x20000 && r <= 0x3FFFF {
			out.WriteString(" " + string(r) + " ")
		} else if r != 0 {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Search lists at most limit conversations, newest first, whose title, questions or answers hold
// every word of query, or a word that starts with it. With no words, it lists them all.
func (s *Store) Search(query string, limit int) ([]Conversation, error) {
	words := strings.Fields(strings.ToLower(query))
	if len(words) > maxQueryWords {
		return nil, fmt.Errorf("a search takes %d words at most", maxQueryWords)
	} else if len(words) > 0 {
		_ = s.Flush() // what is not written is still found by its title
	}
	found, err := s.Conversations()
	if err != nil || len(words) == 0 {
		return found[:min(len(found), limit)], err
	}
	return read(s, func(db *sql.DB) ([]Conversation, error) {
		var latest map[int64]int64
		for _, word := range slices.Backward(words) {
			if latest, err = matches(db, word); err != nil {
				return nil, err
			}
			bare := plain(word)
			found = slices.DeleteFunc(found, func(c Conversation) bool {
				return latest[c.number] == 0 && !strings.Contains(plain(c.Title), bare)
			})
		}
		found = found[:min(len(found), limit)]
		return found, addExcerpts(db, found, latest, words[0])
	})
}

// plain drops letter case and accents, as the index does.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x0300 && r <= 0x036F {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// matches gives, for each conversation that holds a word, the latest entry that does.
func matches(db *sql.DB, word string) (map[int64]int64, error) {
	phrase := `"` + strings.ReplaceAll(spaced(word), `"`, `""`) + `"*`
	var listed sql.NullString // one row, since a row costs more to fetch than to find
	if err := db.QueryRow("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", phrase).Scan(&listed); err != nil {
		return nil, err
	}
	latest := map[int64]int64{}
	for field := range strings.SplitSeq(listed.String, ",") {
		if id, err := strconv.ParseInt(field, 10, 64); err == nil {
			latest[id>>sequenceBits] = id & (1<<sequenceBits - 1)
		}
	}
	return latest, nil
}

func addExcerpts(db *sql.DB, found []Conversation, entries map[int64]int64, word string) error {
	places := map[int64]int{}
	for i, c := range found {
		places[entries[c.number]] = i
	}
	wanted, _ := json.Marshal(slices.Collect(maps.Keys(places)))
	type row struct {
		sequence int64
		text     string
	}
	rows, err := sqlite.Query(db, func(r *row) []any { return []any{&r.sequence, &r.text} },
		"SELECT sequence, text FROM entries WHERE sequence IN (SELECT value FROM json_each(?))", string(wanted))
	for _, r := range rows {
		const before, after = 30, 70
		at := min(max(strings.Index(strings.ToLower(r.text), word), 0), len(r.text))
		excerpt := strings.ToValidUTF8(r.text[max(0, at-before):min(len(r.text), at+len(word)+after)], "")
		found[places[r.sequence]].Excerpt = strings.Join(strings.Fields(excerpt), " ")
	}
	return err
}
