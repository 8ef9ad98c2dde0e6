package index

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace/folders"
	. "aiserve/assistant/workspace/workspacetest"
)

// largeWorkspace has just enough text to be stored.
func largeWorkspace(t *testing.T) *Workspace {
	w := Make(t, "-- kept.go --\napple\n-- changed.go --\napple\n-- gone.go --\napple\n-- private.go --\napple\n")
	for i := range 3 {
		w.Write(fmt.Sprint("big", i, ".go"), strings.Repeat(strings.Repeat(" ", 99)+"\n", storeThreshold/300))
	}
	backdate(t, w.Root, yesterday(0))
	return w
}

// searchInNewProcess lists the files that hold a word, as a process of its own would.
func searchInNewProcess(t *testing.T, w *Workspace, word string) []string {
	x := Index{Path: w.Path("~/state/one/index")}
	defer x.Close()
	x.Refresh(w.View())
	Eventually(t, "the index", func() bool { return x.Status().Ready })
	return paths(Mentioning(x.Peek(t.Context(), w.View()).Files(), word))
}

// editKeepingStamp changes a file's text, and gives the stored index its new stamp, so that only a new scan can tell.
func editKeepingStamp(t *testing.T, w *Workspace, name string) {
	w.Replace(name, "apple", "melon")
	backdate(t, w.Root, yesterday(1))
	files := load(w.Path("~/state/one/index"))
	findOrNew(files, name).stamp = stampOf(folders.StampOf(w.Path(name)), time.Now())
	store(w.Path("~/state/one/index"), files)
}

func TestTheNextProcessScansOnlyWhatHasChanged(t *testing.T) {
	w := largeWorkspace(t)
	Equal(t, len(searchInNewProcess(t, w, "apple")), 4)
	info, err := os.Stat(w.Path("~/state/one/index"))
	OK(t, err)
	Equal(t, info.Mode().Perm()&0o077, 0)

	editKeepingStamp(t, w, "kept.go")
	w.Replace("changed.go", "apple", "melon")
	w.Write("new/made.go", "apple")
	w.Write(".aiserveignore", "private.go")
	OK(t, os.Remove(w.Path("gone.go")))
	Equal(t, searchInNewProcess(t, w, "apple"), []string{"kept.go", "new/made.go"})
}

func TestADamagedIndexIsMadeAgain(t *testing.T) {
	w := largeWorkspace(t)
	searchInNewProcess(t, w, "apple")
	editKeepingStamp(t, w, "kept.go")
	whole := w.Read("~/state/one/index")
	for name, damaged := range map[string]string{
		"empty":           "",
		"one byte":        "x",
		"cut short":       whole[:len(whole)/2],
		"a byte more":     whole + "x",
		"a changed byte":  whole[:100] + "x" + whole[101:],
		"another version": strings.Replace(whole, "index ", "index 9", 1),
	} {
		t.Run(name, func(t *testing.T) {
			w.Write("~/state/one/index", damaged)
			Equal(t, searchInNewProcess(t, w, "melon"), []string{"kept.go"})
			Equal(t, len(load(w.Path("~/state/one/index"))), 7)
		})
	}
}

func TestASmallWorkspaceKeepsNoIndex(t *testing.T) {
	w := Make(t, "-- a.go --\napple\n")
	searchInNewProcess(t, w, "apple")
	_, err := os.Stat(w.Path("~/state"))
	Equal(t, os.IsNotExist(err), true)
}

func TestOnlyIndexesThatAreLongUnusedAreRemoved(t *testing.T) {
	w, longAgo := largeWorkspace(t), time.Now().Add(-storeTTL-time.Hour)
	for _, name := range []string{"~/state/old/index", "~/state/old/history.db"} {
		w.Write(name, "")
		OK(t, os.Chtimes(w.Path(name), longAgo, longAgo))
	}
	w.Write("~/state/recent/index", "")
	searchInNewProcess(t, w, "apple")
	for name, removed := range map[string]bool{"old/index": true, "old/history.db": false, "recent/index": false} {
		t.Run(name, func(t *testing.T) {
			_, err := os.Stat(w.Path("~/state/" + name))
			Equal(t, os.IsNotExist(err), removed)
		})
	}
}

// Words that an older scan has stored would be looked up wrongly.
func TestAChangedScanNeedsANewStoreHeader(t *testing.T) {
	const sample = "package a\n\ntype HTTPServers struct{}\nfunc (s *S) retriesHandled(x int) {\n\treturn call(库存量, é)\n}\n  def retry_count<T>\n"
	Equal(t, fmt.Sprintf("%s%x", storeHeader, crc32.ChecksumIEEE(scan([]byte(sample), nil))), "aiserve index 5\n8733776c")
}

func FuzzAStoredIndexIsLoadedAsItIsStored(f *testing.F) {
	f.Add([]byte(strings.Repeat("\x01", 24) + "\x04\x00\x00\x00\x08\x00\x00\x00a.go12345678"))
	f.Fuzz(func(t *testing.T, records []byte) {
		path, content := filepath.Join(t.TempDir(), "state", "one", "index"), append([]byte(storeHeader), records...)
		OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		OK(t, os.WriteFile(path, binary.BigEndian.AppendUint32(content, crc32.ChecksumIEEE(content)), 0o600))
		files := load(path)
		store(path, files)
		Equal(t, describe(load(path)), describe(files))
	})
}
