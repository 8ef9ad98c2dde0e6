package faults

import (
	"path/filepath"
	"testing"
	"time"

	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/support/sqlite"
	. "aiserve/assistant/workspace/workspacetest"
)

const shop = `
-- go.mod --
module shop
-- cart.go --
package shop

// Cart holds what is about to be bought.
type Cart struct{ Items []Item }

func (c *Cart) Total() (sum int) {
	for _, item := range c.Items {
		sum += Price(item)
	}
	return sum
}
-- price.go --
package shop

type Item struct{ Cents, Count int }

func Price(item Item) int {
	if item.Count > 10 {
		return item.Cents * item.Count * 9 / 10
	}
	return item.Cents * item.Count
}
-- shop.py --
class Cart:
    def __init__(self, items):
        self.items = items

    def total(self):
        return sum(price(item) for item in self.items)

def price(item):
    return item.cents * item.count
-- shop.ts --
export interface Item { cents: number; count: number }

export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents * item.count, 0);
}
`

// site is a workspace, a home folder and a model, which any number of windows share.
type site struct {
	*Workspace
	t     *testing.T
	model *modeltest.Server
	env   map[string]string
	caps  string // shell commands that limit each process
}

func newSite(t *testing.T) *site {
	s := &site{Workspace: Make(t, shop), t: t, model: modeltest.New(t)}
	s.env = map[string]string{"HOME": s.Home, "AISERVE_MODEL": "scripted", "AISERVE_BASE_URL": s.model.URL, "AISERVE_LOCAL_SERVERS": s.model.URL, "AISERVE_ANSWER_CACHE": "false"}
	return s
}

func (s *site) step(name string, run func(*testing.T)) { s.Step(&s.t, name, run) }

func (s *site) getenv(name string) string { return s.env[name] }

func (s *site) historyPath() string {
	return filepath.Join(config.Sources{Getenv: s.getenv}.WorkspaceDir(s.Root), "history.db")
}

func (s *site) usagePath() string {
	return filepath.Join(config.Sources{Getenv: s.getenv}.StateDir(), "usage.db")
}

// checkDatabases has SQLite check every page, index and reference, and looks for words that no entry has.
func checkDatabases(t *testing.T, s *site) {
	t.Helper()
	const integrity = "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"
	for path, faults := range map[string][]string{
		s.usagePath(): {integrity},
		s.historyPath(): {
			integrity, `SELECT "table" || rowid FROM pragma_foreign_key_check`,
			"SELECT rowid FROM (SELECT DISTINCT doc AS rowid FROM temp.terms) WHERE rowid & 0xFFFFFFFF NOT IN (SELECT sequence FROM entries WHERE searchable)",
		},
	} {
		db, err := sqlite.Open(path, "busy_timeout(30000)")
		OK(t, err)
		db.SetMaxOpenConns(1) // which has the temporary table
		_, err = db.Exec("CREATE VIRTUAL TABLE temp.terms USING fts5vocab (main, words, instance)")
		OK(t, err)
		for _, query := range faults {
			found, err := sqlite.Query(db, func(row *string) []any { return []any{row} }, query)
			OK(t, err)
			Equal(t, found, nil)
		}
		OK(t, db.Close())
	}
}

// slowly streams a reply with pauses, in which other things can happen.
func slowly(pieces ...string) modeltest.Script {
	return func(w *modeltest.Writer) {
		for _, piece := range pieces {
			w.Text(piece)
			time.Sleep(5 * time.Millisecond)
		}
		w.Finish("stop")
	}
}
