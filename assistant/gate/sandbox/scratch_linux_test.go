package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestAMoveToNowhereFails(t *testing.T) {
	eachBackend(t, "-- notes.md --\nmine\n-- ~/Documents/x --\n-- ~/.cargo/bin/x --\n", func(r rig) {
		r.each([]string{
			"mv notes.md ~/", "mkdir -p ~/Documents/old && mv notes.md ~/Documents/old/", "mv notes.md ~/.cargo/", "mv notes.md /run/", "mv notes.md /dev/",
		}, func(r rig, line string) {
			Equal(r.t, r.run(line).Failed, true)
			Equal(r.t, r.Read("notes.md"), "mine\n")
		})
	})
}

func TestTemporaryFoldersLastAndAreLocated(t *testing.T) {
	for dir, kept := range map[string]string{"/tmp": "tmp", "/var/tmp": "var-tmp", "/dev/shm": "dev-shm", "~/.cache": "home-.cache", "~/.npm": "home-.npm"} {
		t.Run(kept, func(t *testing.T) {
			t.Parallel()
			eachBackend(t, "-- notes.md --\nmine\n-- tidy.sh --\nmv notes.md "+dir+"\n", func(r rig) {
				OK(r.t, os.Chtimes(r.Path("notes.md"), time.Time{}, time.Now().Add(-time.Hour)))
				scratch := r.Path("~/.local/state/aiserve/scratch")
				run := func(line string) Result {
					command := r.command(line)
					command.Scratch = scratch
					return r.do(command)
				}
				Contains(r.t, run("sh tidy.sh").Notes, "notes.md", filepath.Join(scratch, kept))
				Equal(r.t, run("mv "+dir+"/notes.md ."), Result{Ending: "exit status 0"})
				Equal(r.t, r.Read("notes.md"), "mine\n")
			})
		})
	}
}

func TestOnlyLeftoversThatMatterAreReported(t *testing.T) {
	eachBackend(t, "-- tool.sh --\necho x > /tmp/junk\n", func(r rig) {
		Equal(r.t, r.run("sh tool.sh").Notes, nil)
		Contains(r.t, r.run("echo x > /tmp/report").Notes, "now deleted", "report")
	})
}

func TestMissingCachesAreProvided(t *testing.T) {
	eachBackend(t, "-- ~/.cargo/bin/x --\n", func(r rig) {
		Equal(r.t, r.run("mkdir -p ~/.cargo/registry/a ~/go/pkg/mod ~/.m2/repository/a ~/.npm/a ~/.cache/any").Output, "")
		Equal(r.t, existing([]string{r.Path("~/.cargo/registry/a"), r.Path("~/go"), r.Path("~/.m2")}), []string{r.Path("~/.cargo/registry/a")})
	})
}
