package sandbox

import (
	"os"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// runUnsaved runs a line while the user does or does not save.
func (r rig) runUnsaved(line string, stillUnsaved bool) Result {
	r.t.Helper()
	r.Write("sub/a.txt", "saved\n")
	r.editor = r.editor.Open(workspace.Document{URI: r.URI("sub/a.txt"), Text: "typed\n"})
	command := r.command(line)
	command.StillUnsaved = func(string) bool { return stillUnsaved }
	return r.do(command)
}

func TestUnsavedBuffersAreSeenAndTheirFilesAreLeftAlone(t *testing.T) {
	eachBackend(t, "-- sub/a.txt --\nsaved\n-- .husky/hook --\n-- .aiserveignore --\n", func(r rig) {
		for _, name := range []string{"sub/a.txt", ".husky/hook", ".aiserveignore"} {
			r.editor = r.editor.Open(workspace.Document{URI: r.URI(name), Text: "typed\n"})
		}
		Equal(r.t, r.run("cat sub/a.txt; touch b; mv b c; rm c"), Result{Output: "typed\n", Ending: "exit status 0"})
		Equal(r.t, r.run("exit 7").Ending, "exit status 7")
		refused := r.runUnsaved("echo x > .husky/hook; echo x > .aiserveignore; rm .husky/hook .aiserveignore", true)
		Equal(r.t, len(refused.Rewritten)+len(refused.Displaced), 0)
		lines := []string{
			"echo Typed > sub/a.txt", "sed -i s/t/T/ sub/a.txt", "cd sub && echo Typed > d && mv d a.txt && test ! -e d", `sed -i s/t/T/ "$PWD/sub/a.txt"`,
			"(sed -i s/t/T/ sub/a.txt &) ; until grep -q T sub/a.txt; do sleep 0.01; done",
		}
		r.each(lines, func(r rig, line string) {
			Equal(r.t, r.run(line), Result{Ending: "exit status 0", Rewritten: []Rewrite{{Path: r.Path("sub/a.txt"), Before: "typed\n", After: "Typed\n"}}})
			Equal(r.t, r.Read("sub/a.txt"), "saved\n")
		})
	})
}

func TestAnUnsavedFileCanBeWrittenAnew(t *testing.T) {
	eachBackend(t, "-- sub/a.txt --\nsaved\n", func(r rig) {
		for _, line := range []string{
			"sed -i.bak s/t/T/ sub/a.txt && grep -q typed sub/a.txt.bak",
			"rm -r sub && mkdir sub && echo Typed > sub/a.txt",
			"mv sub/a.txt b && sed -i s/t/T/ b && mv b sub/a.txt",
			`printf '%s\n' '--- a/sub/a.txt' '+++ b/sub/a.txt' '@@ -1 +1 @@' -typed +Typed | git apply`,
		} {
			Equal(r.t, r.runUnsaved(line, true), Result{Ending: "exit status 0", Rewritten: []Rewrite{{Path: r.Path("sub/a.txt"), Before: "typed\n", After: "Typed\n"}}})
			Equal(r.t, r.Read("sub/a.txt"), "saved\n")
		}
		// The new file may be the user's save, so it must stay.
		Equal(r.t, r.runUnsaved("rm sub/a.txt; echo new > sub/a.txt", false), Result{Ending: "exit status 0", Displaced: []string{r.Path("sub/a.txt")}})
		Equal(r.t, r.Read("sub/a.txt"), "new\n")
	})
}

func TestAnUnsavedFileCanBeMovedAndRemoved(t *testing.T) {
	eachBackend(t, "-- sub/a.txt --\nsaved\n", func(r rig) {
		for _, line := range []string{"rm sub/a.txt", "echo changed > sub/a.txt; rm -r sub", "mv sub/a.txt b.txt"} {
			result := r.runUnsaved(line+" && test ! -e sub/a.txt", true)
			Contains(r.t, result.Notes, "sub/a.txt is gone", "still in the editor")
			result.Notes = nil
			Equal(r.t, result, Result{Ending: "exit status 0", Displaced: []string{r.Path("sub/a.txt")}})
		}
		Equal(r.t, r.Read("b.txt"), "typed\n")
		left, _ := os.ReadDir(r.Path("sub"))
		Equal(r.t, len(left), 0)
	})
}

func TestAProtectedFileCannotPassForAnUnsavedOne(t *testing.T) {
	for _, line := range []string{"mv sub moved; ln -s secret sub; rm moved/a.txt", "rm -r sub; mv secret sub"} {
		eachBackend(t, "-- .aiserveignore --\nsecret/a.txt\n-- secret/a.txt --\ncanary\n", func(r rig) {
			OK(r.t, os.Chtimes(r.Path("secret/a.txt"), time.Time{}, time.Now().Add(-time.Minute)))
			Equal(r.t, r.runUnsaved(line, true).Rewritten, nil)
			Equal(r.t, r.Read("sub/a.txt"), "canary\n")
		})
	}
}
