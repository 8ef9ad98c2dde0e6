package history

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"aiserve/assistant/support/sqlite"
	. "aiserve/assistant/workspace/workspacetest"
)

func storeAt(t *testing.T, path string) *Store {
	store := &Store{Path: path}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a b?#%", "history.db") }

func question(conversation, text string) *Question {
	return &Question{Header: NewHeader(conversation, "", text), Title: text}
}

func texts(store *Store, conversation string) (all []string) {
	entries, _ := store.Entries(conversation)
	for _, entry := range entries {
		all = append(all, entry.Head().Text)
	}
	return all
}

func flushed(t *testing.T, store *Store) {
	Eventually(t, "a write", func() bool { return store.Flush() == nil })
}

func TestEntriesOutliveTheProcessAndArePrivate(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	store, answer := storeAt(t, path), NewHeader("c", "", "")
	store.Save(question("c", "first"), &Answer{Header: answer}, question("c", "second"))
	answer.Text = "grown 😀"
	store.Save(&Answer{Header: answer})
	flushed(t, store)

	other := storeAt(t, path)
	Equal(t, texts(other, "c"), []string{"first", "grown 😀", "second"})
	conversations, err := other.Conversations()
	OK(t, err)
	Equal(t, conversations[0].Title, "first")
	for _, name := range []string{filepath.Dir(path), path, path + "-wal", path + "-shm"} {
		info, err := os.Stat(name)
		OK(t, err)
		Equal(t, info.Mode().Perm()&0o077, 0)
	}
}

func TestTenWindowsStartAtOnce(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	var windows sync.WaitGroup
	for i := range 10 {
		store := storeAt(t, path)
		windows.Go(func() {
			for turn := range 5 {
				store.Save(question("shared", fmt.Sprint(i, turn)))
				flushed(t, store)
			}
		})
	}
	windows.Wait()
	Equal(t, len(texts(storeAt(t, path), "shared")), 50)
}

func rawConnection(t *testing.T, path string) *sql.DB {
	db, err := new(sqlite.Shared).Open(path, format)
	OK(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestWhatALockHeldUpIsKeptAndWrittenLater(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	lock, err := rawConnection(t, path).Begin()
	OK(t, err)
	store := storeAt(t, path)
	store.Save(question("c", "held up"))
	Contains(t, store.Flush(), "locked")
	Equal(t, texts(store, "c"), []string{"held up"})

	OK(t, lock.Rollback())
	flushed(t, store)
	Equal(t, texts(storeAt(t, path), "c"), []string{"held up"})
}

func TestADamagedOrNewerFileIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	damaged, newer := filepath.Join(t.TempDir(), "history.db"), newPath(t)
	OK(t, os.WriteFile(damaged, []byte("these are somebody's notes, and no database at all"), 0o600))
	db := rawConnection(t, newer)
	_, err := db.Exec("PRAGMA user_version = 99")
	OK(t, err)
	OK(t, db.Close())

	for path, want := range map[string]string{damaged: "not a database", newer: "a newer aiserve"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			before, _ := os.ReadFile(path)
			store := storeAt(t, path)
			store.Save(question("c", "in memory"))
			Contains(t, store.Flush(), want)
			Contains(t, store.Check(), want)
			Equal(t, texts(store, "c"), []string{"in memory"})
			after, _ := os.ReadFile(path)
			Equal(t, after, before)
		})
	}
}

func TestForgettingATurnForgetsThePictureThatWasAttachedForIt(t *testing.T) {
	t.Parallel()
	store, first, second := storeAt(t, newPath(t)), question("c", "first"), question("c", "second")
	OK(t, store.Replace([]Entry{&Picture{Header: NewHeader("c", "", "for the first")}, first, &Picture{Header: after(first, "for the second")}, second}))
	OK(t, store.Forget(second))
	Equal(t, texts(store, "c"), []string{"for the first", "first"})
}
