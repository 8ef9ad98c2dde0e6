package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestMain(m *testing.M) {
	Init()
	m.Run()
}

type rig struct {
	*Workspace
	t       *testing.T
	backend backend
	editor  workspace.Editor
}

func eachBackend(t *testing.T, archive string, test func(r rig)) {
	for _, b := range backends() {
		t.Run(b.name, func(t *testing.T) {
			if works := b.works(); !works && os.Getenv("CI") != "" {
				t.Fatalf("%s does not work here", b.name)
			} else if !works {
				t.Skipf("%s does not work here", b.name)
			}
			w := Make(t, archive)
			test(rig{w, t, b, w.Editor()})
		})
	}
}

func (r rig) command(line string) Command {
	policy, err := PolicyFor(workspace.NewView(r.editor, r.Root, r.Home, nil), r.Home, os.Getenv)
	OK(r.t, err)
	return Command{Line: line, Timeout: 2 * time.Minute, Env: append(os.Environ(), "HOME="+r.Home, "GORACE=atexit_sleep_ms=0"), Policy: policy}
}

// run runs a line under the workspace's usual policy.
func (r rig) run(line string) Result {
	r.t.Helper()
	return r.do(r.command(line))
}

// each runs a parallel subtest for each line. The lines must not disturb one another.
func (r rig) each(lines []string, test func(r rig, line string)) {
	for _, line := range lines {
		r.t.Run(line, func(t *testing.T) {
			t.Parallel()
			own := r
			own.t = t
			test(own, line)
		})
	}
}

func (r rig) do(c Command) Result {
	r.t.Helper()
	result, err := r.backend.run(r.t.Context(), c)
	OK(r.t, err)
	Lacks(r.t, result.Output, "could not be set up", "bwrap:")
	return result
}

func TestWritesStayInTheWorkspace(t *testing.T) {
	eachBackend(t, "-- ~/notes.txt --\nmine\n-- ~/.cache/go-build/x --\n-- .aiserveignore --\n", func(r rig) {
		r.Git("init", "-q")
		outside, err := os.MkdirTemp(".", "outside")
		OK(r.t, err)
		defer func() { _ = os.RemoveAll(outside) }()
		outside, _ = filepath.Abs(outside)
		config := r.Read(".git/config")

		Equal(r.t, r.do(r.command(`mkdir d && echo a > d/made && mv d/made . && echo b > "$TMPDIR/own" && rm "$TMPDIR/own" && echo c > ~/.cache/go-build/x && git status -s made`)),
			Result{Output: "?? made\n", Ending: "exit status 0"})
		Equal(r.t, r.Read("made")+r.Read("~/.cache/go-build/x"), "a\nc\n")
		for _, line := range []string{
			"touch " + outside + "/x", "chmod 777 " + outside, "echo x >> .git/config", "touch .git/hooks/pre-commit", "mv .git moved",
			"mkdir -p .aiserve && touch .aiserve/config.toml", "echo '!x' > .aiserveignore", "umount .git", "echo theirs > ~/notes.txt",
		} {
			if result := r.do(r.command(line)); !result.Failed {
				r.t.Errorf("%s was allowed", line)
			}
		}
		Equal(r.t, r.Read(".git/config")+r.Read("~/notes.txt"), config+"mine\n")
		Equal(r.t, r.View().IsFolder(".aiserve"), false)
	})
}

func TestNoSettingsFolderIsLeftInARenamedWorkspace(t *testing.T) {
	eachBackend(t, "", func(r rig) {
		renamed := r.Root + "-renamed"
		go func() {
			Eventually(r.t, "the command", func() bool { return exists(r.Path("started")) })
			OK(r.t, os.Rename(r.Root, renamed))
			OK(r.t, os.WriteFile(filepath.Join(renamed, "moved"), nil, 0o600))
		}()
		Contains(r.t, r.run("touch started; until test -e moved; do sleep 0.01; done; touch .aiserve/config.toml").Output, "Read-only")
		Equal(r.t, exists(filepath.Join(renamed, ".aiserve")), false)
	})
}

func TestSecretsCannotBeRead(t *testing.T) {
	const archive = `-- .gitignore --
build/
.env
-- .aiserveignore --
private/
-- .env --
canary
-- build/tool.txt --
built
-- build/deploy.pem --
canary
-- private/a.txt --
canary
-- ~/.ssh/id_rsa --
canary
-- ~/.bashrc --
canary
-- ~/elsewhere/credentials.toml --
canary
-- ~/elsewhere/config.toml --
linked
`
	eachBackend(t, archive, func(r rig) {
		r.Link("alias", ".env")
		r.Link("~/.cargo", "elsewhere")
		output := r.do(r.command("cat ~/.cargo/* build/tool.txt .env alias; ln .env hard; mv .env soft; cat hard soft; grep -r canary . ~ | sed s/^/found/")).Output
		Contains(r.t, output, "built", "linked")
		Lacks(r.t, output, "canary")
		Equal(r.t, r.Read(".env"), "canary\n")
	})
}

func TestThereIsNoNetworkUnlessApproved(t *testing.T) {
	eachBackend(t, "", func(r rig) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		OK(r.t, err)
		defer func() { _ = listener.Close() }()
		r.t.Chdir(r.Root)
		socket, err := net.Listen("unix", r.Path("s"))
		OK(r.t, err)
		defer func() { _ = socket.Close() }()

		command := r.command("echo hi > /dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1))
		Equal(r.t, r.do(command).Failed, true)
		command.Network = true
		Equal(r.t, r.do(command).Failed, false)
		Equal(r.t, r.do(r.command("test -S s")).Failed, true)
	})
}

func running(marker string) bool {
	lines, _ := filepath.Glob("/proc/*/cmdline")
	for _, path := range lines {
		if text, _ := os.ReadFile(path); strings.HasPrefix(string(text), "sleep\x00"+marker) {
			return true
		}
	}
	return false
}

func TestLimitsAndChildren(t *testing.T) {
	eachBackend(t, "", func(r rig) {
		marker := fmt.Sprint("600.", os.Getpid())
		Equal(r.t, r.do(r.command("setsid sleep "+marker+" & echo done")).Output, "done\n")
		Eventually(r.t, "the end of a child left behind", func() bool { return !running(marker) })

		ctx, cancel := context.WithCancel(r.t.Context())
		go func() {
			defer cancel()
			Eventually(r.t, "the child", func() bool { return running(marker) })
		}()
		result, err := r.backend.run(ctx, r.command("setsid sleep "+marker+" & wait"))
		OK(r.t, err)
		Equal(r.t, result, Result{Ending: "stopped before it had finished", Failed: true})
		Eventually(r.t, "the end of a cancelled child", func() bool { return !running(marker) })

		slow := r.command("sleep 600")
		slow.Timeout = 500 * time.Millisecond
		Equal(r.t, r.do(slow).Ending, "stopped after 500ms")

		endless := r.do(r.command("echo first; yes"))
		Contains(r.t, endless.Ending+endless.Output, "64 MB", "first", "left out")
		Equal(r.t, len(endless.Output) < 100_000, true)

		greedy := r.command("x=$(printf %30000000s); sleep 600; echo $x")
		greedy.memoryLimit = 20 << 20
		Equal(r.t, r.do(greedy).Ending, errMemory.Error())
	})
}

func TestOrdinaryTestRunnersWork(t *testing.T) {
	const archive = `-- go.mod --
module m
-- m_test.go --
package m

import ("net"; "testing")

func TestServes(t *testing.T) { if _, err := net.Listen("tcp", "127.0.0.1:0"); err != nil { t.Fatal(err) } }
-- test_m.py --
def test_m(tmp_path): (tmp_path / "x").write_text("x")
-- package.json --
{"scripts": {"test": "node -e \"console.log('1 passing')\""}}
`
	home, _ := os.UserHomeDir()
	eachBackend(t, archive, func(r rig) {
		r.Home = workspace.RealPath(home) // where the toolchains are
		for line, want := range map[string]string{"go test -count=1 .": "ok", "pytest -q": "1 passed", "npm test": "1 passing\n"} {
			r.t.Run(line, func(t *testing.T) {
				if _, err := exec.LookPath(strings.Fields(line)[0]); err != nil {
					t.Skip(err)
				}
				own := rig{r.Workspace, t, r.backend, r.editor}
				Contains(t, own.do(own.command(line)), want, "exit status 0")
			})
		}
	})
}
