package index

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

// large has just enough text to be stored.
func large(t *testing.T) *Workspace {
	w := Make(t, "-- kept.go --\napple\n-- changed.go --\napple\n-- gone.go --\napple\n-- private.go --\napple\n")
	for i := range 3 {
		w.Write(fmt.Sprint("big", i, ".go"), strings.Repeat(strings.Repeat(" ", 99)+"\n", worthStoring/300))
	}
	age(t, w.Root, yesterday(0))
	return w
}

// process lists the files that hold a word, as a process of its own would.
func process(t *testing.T, w *Workspace, word string) []string {
	x := Index{Path: w.Path("~/state/one/index")}
	defer x.Close()
	x.Refresh(w.View())
	Eventually(t, "the index", func() bool { return x.Status().Ready })
	return paths(Mentioning(x.Peek(t.Context(), w.View()).Files(), word))
}

// disguise changes a file's text but not its stamp, so that only a new scan can tell.
func disguise(t *testing.T, w *Workspace, name string) {
	info, err := os.Stat(w.Path(name))
	OK(t, err)
	w.Replace(name, "apple", "melon")
	OK(t, os.Chtimes(w.Path(name), info.ModTime(), info.ModTime()))
}

func TestTheNextProcessScansOnlyWhatHasChanged(t *testing.T) {
	w := large(t)
	Equal(t, len(process(t, w, "apple")), 4)
	info, err := os.Stat(w.Path("~/state/one/index"))
	OK(t, err)
	Equal(t, info.Mode().Perm()&0o077, 0)

	disguise(t, w, "kept.go")
	w.Replace("changed.go", "apple", "melon")
	w.Write("new/made.go", "apple")
	w.Write(".aiserveignore", "private.go")
	OK(t, os.Remove(w.Path("gone.go")))
	Equal(t, process(t, w, "apple"), []string{"kept.go", "new/made.go"})
}

func TestADamagedIndexIsMadeAgain(t *testing.T) {
	w := large(t)
	process(t, w, "apple")
	whole := w.Read("~/state/one/index")
	disguise(t, w, "kept.go")
	for _, damaged := range []string{"", "x", whole[:len(whole)/2], whole + "x", whole[:100] + "x" + whole[101:], strings.Replace(whole, "index ", "index 9", 1)} {
		w.Write("~/state/one/index", damaged)
		Equal(t, process(t, w, "melon"), []string{"kept.go"})
		Equal(t, len(load(w.Path("~/state/one/index"))), 7)
	}
}

func TestOnlyLargeWorkspacesThatAreInUseKeepAnIndex(t *testing.T) {
	small := Make(t, "-- a.go --\napple\n")
	process(t, small, "apple")
	_, err := os.Stat(small.Path("~/state"))
	Equal(t, os.IsNotExist(err), true)

	w, longAgo := large(t), time.Now().Add(-storeLife-time.Hour)
	for _, name := range []string{"~/state/old/index", "~/state/old/history.db"} {
		w.Write(name, "")
		OK(t, os.Chtimes(w.Path(name), longAgo, longAgo))
	}
	w.Write("~/state/recent/index", "")
	process(t, w, "apple")
	_, err = os.Stat(w.Path("~/state/old/index"))
	Equal(t, fmt.Sprint(os.IsNotExist(err), w.Read("~/state/old/history.db"), w.Read("~/state/recent/index")), "true")
}

// Words that an older scan has stored would be looked up wrongly.
func TestAChangedScanNeedsANewStoreHeader(t *testing.T) {
	const sample = "package a\n\ntype HTTPServers struct{}\nfunc (s *S) retriesHandled(x int) {\n\treturn call(库存量, é)\n}\n  def retry_count<T>\n"
	Equal(t, fmt.Sprintf("%s%x", storeHeader, crc32.ChecksumIEEE(scan([]byte(sample)))), "aiserve index 1\n6e9e4aa")
}
