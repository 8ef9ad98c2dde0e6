package sandbox

import (
	"fmt"
	"os"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

func TestLandlockAloneGuardsWhatLiesOutsideTheWorkspace(t *testing.T) {
	if !landlockAlone.works() && os.Getenv("CI") == "" {
		t.Skip("Landlock does not work here")
	}
	w := Make(t, "-- ~/notes.txt --\nmine\n-- ~/.cargo/credentials.toml --\nkey\n-- ~/.cargo/bin/tool --\n-- ~/.cache/go-build/x --\n-- ~/.cache/browser/x --\n")
	r := rig{w, t, landlockAlone, w.Editor()}
	r.Git("init", "-q")
	r.each([]string{
		`mkdir d && echo a > d/made && mv d/made . && git status -s made && cat ~/.cargo/bin/tool && echo b > "$(mktemp)"`,
		`echo c > "$XDG_CACHE_HOME/go-build/x" && test "$(cat ~/.cache/go-build/x)" = c && mkdir "$XDG_CACHE_HOME/other"`,
	}, func(r rig, line string) { Contains(r.t, r.run(line), "exit status 0") })
	r.each([]string{
		"cat ~/notes.txt", "echo theirs > ~/notes.txt", "rm ~/notes.txt", "touch ~/new", "cat ~/.cargo/credentials.toml", "cat ~/.cache/browser/x",
		fmt.Sprintf("cat /proc/%d/environ > /dev/null", os.Getpid()),
	}, func(r rig, line string) {
		Contains(r.t, r.run(line), "Permission denied", "sandbox_writable")
		Equal(r.t, r.Read("~/notes.txt"), "mine\n")
	})
}

func TestATetheredProcessEndsWithItsPipe(t *testing.T) {
	marker := fmt.Sprint("601.", os.Getpid())
	process := shell(t.Context(), "sleep "+marker+" & wait")
	process.Args = tether(process.Args)
	process.Path = process.Args[0]
	pipe, err := process.StdinPipe()
	OK(t, err)
	inGroup(process)
	OK(t, process.Start())
	Eventually(t, "the child", func() bool { return running(marker) })
	OK(t, pipe.Close())
	Contains(t, process.Wait(), "killed")
	Eventually(t, "the child's end", func() bool { return !running(marker) })
}
