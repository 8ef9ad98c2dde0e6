package ledger

import (
	"path/filepath"
	"testing"

	"aiserve/assistant/support/sqlite"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestALockIsWaitedForOnceAndNoCallIsLost(t *testing.T) {
	l, call := &Ledger{Path: filepath.Join(t.TempDir(), "usage.db")}, Row{Day: "2027-01-01", Spent: Spent{Calls: 1}}
	var other sqlite.Shared
	db, err := other.Open(l.Path, format)
	OK(t, err)
	lock, err := db.Begin()
	OK(t, err)
	Contains(t, l.Add(call), "locked")
	OK(t, lock.Rollback())
	OK(t, other.Close())
	Contains(t, l.Add(call), "locked") // it has not even looked

	for range 2 { // in memory, then in the file
		rows, err := l.Since(call.Day)
		OK(t, err)
		Equal(t, len(rows), 1)
		Equal(t, Total(rows).Calls, 2)
		OK(t, l.Close())
	}
	Equal(t, len(l.unsaved), 0)
}
