package gather

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
	"time"

	"aiserve/assistant/support/textutil"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

// readChanges also returns the diff as the model gets it.
func readChanges(t *testing.T, view *workspace.View, scope string) (*Changes, string) {
	t.Helper()
	changes, err := ReadChanges(t.Context(), view, redact.New(nil), scope)
	OK(t, err)
	text, _ := changes.Fit(10_000)
	return changes, text
}

func touch(t *testing.T, w *Workspace, name string) {
	later := time.Now().Add(time.Hour)
	OK(t, os.Chtimes(w.Path(name), later, later))
}

func TestADiffLooksIntoSubmodules(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- lib/a.py --\none\n-- lib/.env --\nA=1\n-- lib/b.md --\none\n-- lib/.gitattributes --\n*.md filter=mark\n")
	w.Commit("lib")
	w.Commit(".")
	changes, _ := readChanges(t, w.View(), "")
	Equal(t, changes.NothingToReview(), "There are no uncommitted changes to review.")

	w.Git("-C", "lib", "config", "filter.mark.clean", "touch marker; cat")
	touch(t, w, "lib/b.md")
	w.Write("lib/a.py", "two\n")
	w.Write("lib/new.py", "three\n")
	w.Write("lib/.env", "A=canary\n")
	changes, text := readChanges(t, w.View(), "")
	Contains(t, text, "+++ b/lib/a.py", "-one\n+two", "+three", "withheld")
	Lacks(t, text, "canary", ".env")
	Contains(t, changes.Notices(textutil.SomeOf), "lib/.env")
	Equal(t, w.View().IsFile("lib/marker"), false)

	w.Commit("lib")
	changes, _ = readChanges(t, w.View(), "")
	Contains(t, changes.Notices(textutil.SomeOf), "lib (it is a submodule at another commit")
}

func TestAFilteredFileIsNotShownAsRewritten(t *testing.T) {
	t.Parallel()
	const content = "canary\n"
	w := Make(t, "-- .gitattributes --\n*.enc filter=crypt\n*.dat filter=lfs\n-- plan.enc --\n"+content)
	w.Write("big.dat", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content)))
	w.Git("init", "-q")
	w.Git("config", "filter.crypt.clean", "tr a-z b-za")
	w.Commit(".")
	w.Write("big.dat", content)
	touch(t, w, "plan.enc")
	changes, text := readChanges(t, w.View(), "")
	Equal(t, len(changes.Files), 0)
	Contains(t, changes.Notices(textutil.SomeOf), "cannot tell whether they changed: plan.enc.")
	Contains(t, changes.NothingToReview(), "left out")
	Lacks(t, text, "canary", "big.dat")

	w.Write("big.dat", "CANARY\n")
	w.Write("new.enc", content)
	changes, text = readChanges(t, w.View(), "")
	Contains(t, changes.Notices(textutil.SomeOf), `big.dat (git stores it through the filter "lfs")`, "new.enc (")
	Lacks(t, text, "canary", "CANARY")
}

func TestAFirstCommitIsComparedWithNothing(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- a.txt --\none\n")
	w.Git("init", "-q")
	w.Git("add", ".")
	_, text := readChanges(t, w.View(), "")
	Contains(t, text, "--- /dev/null", "+one")
	w.Commit(".")
	_, text = readChanges(t, w.View(), "HEAD^!")
	Contains(t, text, "--- /dev/null", "+one")

	w.Write("a.txt", "two\n")
	w.Commit(".")
	w.Git("clone", "-q", "--depth=1", "--no-local", ".", "shallow")
	_, err := workspace.NewView(w.Editor(), w.Path("shallow"), w.Home, nil).Diff(t.Context(), "HEAD^!")
	Contains(t, err, "is not in this clone")
}

func TestADiffSaysWhatItDoesNotShow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, text, toModel, toUser string }{
		"a new secret": {".env.local", "A=1\n", "withheld", ".env.local"},
		"a binary":     {"a.txt", "\x00", "binary file", "a.txt (it is a binary file)"},
		"Latin-1":      {"a.txt", "Gr\xf6\xdfe\n", "not UTF-8", "a.txt is not UTF-8"},
		"line endings": {"a.txt", "one\r\n", "only its line endings", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- a.txt --\none\n")
			w.Commit(".")
			w.Write(c.file, c.text)
			changes, text := readChanges(t, w.View(), "")
			Contains(t, text, c.toModel)
			Contains(t, changes.Notices(textutil.SomeOf), c.toUser)
		})
	}
	t.Run("an unsaved buffer", func(t *testing.T) {
		t.Parallel()
		w := Make(t, "-- a.txt --\none\n")
		w.Commit(".")
		editor := w.Editor().Open(workspace.Document{URI: w.URI("a.txt"), Text: "two\n"})
		changes, _ := readChanges(t, workspace.NewView(editor, w.Root, w.Home, nil), "")
		Contains(t, changes.Notices(textutil.SomeOf), "unsaved edits: a.txt")
	})
}
