//go:build unix

package journal

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func text(data string) File { return File{Type: Regular, Data: data} }

func rewrite(t *testing.T, w *Workspace, before string) error {
	disk, err := OpenDisk(w.Root, "id")
	OK(t, err)
	defer disk.Close()
	current, err := disk.Read("a.sh")
	OK(t, err)
	current.Data = before
	return disk.Write(Change{Path: "a.sh", Before: current, After: text("new\n")})
}

func TestAWriteKeepsTheFilesIdentity(t *testing.T) {
	const archive = "-- a.sh --\nlong old text\n"
	t.Run("its mode and owner", func(t *testing.T) {
		w := Make(t, archive)
		OK(t, os.Chmod(w.Path("a.sh"), 0o750))
		if os.Getuid() == 0 {
			OK(t, os.Chown(w.Path("a.sh"), 1234, 4321))
		}
		var before, after unix.Stat_t
		OK(t, unix.Stat(w.Path("a.sh"), &before))
		OK(t, rewrite(t, w, "long old text\n"))
		OK(t, unix.Stat(w.Path("a.sh"), &after))
		Equal(t, []any{after.Mode, after.Uid, after.Gid, w.Read("a.sh")}, []any{before.Mode, before.Uid, before.Gid, "new\n"})
	})
	t.Run("its hard links", func(t *testing.T) {
		w := Make(t, archive)
		OK(t, os.Link(w.Path("a.sh"), w.Path("b.sh")))
		OK(t, rewrite(t, w, "long old text\n"))
		Equal(t, w.Read("b.sh"), "new\n")
		entries, _ := os.ReadDir(w.Root)
		Equal(t, len(entries), 2)
	})
	t.Run("its extended attributes", func(t *testing.T) {
		w := Make(t, archive)
		if err := unix.Setxattr(w.Path("a.sh"), "user.tag", []byte("red"), 0); err != nil {
			t.Skip("this file system has none:", err)
		}
		OK(t, rewrite(t, w, "long old text\n"))
		value := make([]byte, 3)
		_, err := unix.Getxattr(w.Path("a.sh"), "user.tag", value)
		OK(t, err)
		Equal(t, string(value), "red")
	})
}

func TestAWriteRefusesAFileThatHasChanged(t *testing.T) {
	w := Make(t, "-- a.sh --\nmine\n")
	Equal(t, rewrite(t, w, "old\n"), workspace.ErrMoved)
	Equal(t, w.Read("a.sh"), "mine\n")
}

func TestATornWriteIsToldFromTheUsersOwnChange(t *testing.T) {
	for name, test := range map[string]struct {
		after, current string
		torn           bool
	}{
		"half written":  {"ABCDEF", "ABCdef", true},
		"half extended": {"ABCDEFGH", "ABCDEFG", true},
		"not truncated": {"AB", "ABcdef", true},
		"not begun":     {"ABCDEF", "abcdef", false},
		"complete":      {"ABCDEFGH", "ABCDEFGH", false},
		"typed in":      {"ABCDEF", "ABCxef", false},
		"appended to":   {"ABCDEF", "abcdefg", false},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, Change{Before: text("abcdef"), After: text(test.after)}.IsTorn(text(test.current)), test.torn)
		})
	}
}

func TestPruningKeepsTheNewestRecordsOfAllWorkspaces(t *testing.T) {
	state := t.TempDir()
	first, second := Journal{Dir: state + "/first/journal"}, Journal{Dir: state + "/second/journal"}
	store := func(j Journal, id string, age time.Duration) int64 {
		pending, err := j.Begin(Record{Header: Header{ID: id, Conversation: "c"}, Changes: []Change{{Path: "a", After: text("data")}}})
		OK(t, err)
		OK(t, pending.Finish())
		OK(t, os.Chtimes(j.recordPath("c", id), time.Time{}, time.Now().Add(-age)))
		info, err := os.Stat(j.recordPath("c", id))
		OK(t, err)
		return info.Size()
	}
	has := func(j Journal, id string) bool {
		_, err := j.Read("c", id)
		return err == nil
	}
	store(first, "old", MaxAge+time.Hour)
	store(second, "mid", 2*time.Hour)
	size := store(first, "new", time.Hour)
	second.PruneIfDue()
	Equal(t, has(first, "old"), true)

	OK(t, os.Chtimes(second.pruneStamp(), time.Time{}, time.Now().Add(-2*pruneInterval)))
	second.PruneIfDue()
	Equal(t, []bool{has(first, "old"), has(second, "mid"), has(first, "new")}, []bool{false, true, true})
	first.prune(size + 10)
	Equal(t, []bool{has(second, "mid"), has(first, "new")}, []bool{false, true})
}
