package sandbox

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"
	"testing/fstest"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestToolsFindWhatTheyNeed(t *testing.T) {
	const archive = `-- ~/.cache/pypoetry/virtualenvs/app/pyvenv.cfg --
-- ~/.gradle/wrapper/dists/gradle.zip.lck --
-- ~/.gradle/gradle.properties --
-- ~/.gitconfig --
[core]
	excludesFile = ~/my.ignore
-- ~/my.ignore --
*.mine
-- main.c --
#include <pty.h>
#include <unistd.h>
int main(void) { int a, b; return openpty(&a, &b, 0, 0, 0) || write(b, "x", 1) != 1; }
`
	eachBackend(t, archive, func(r rig) {
		r.Git("init", "-q")
		lines := []string{
			"cat ~/.cache/pypoetry/virtualenvs/app/pyvenv.cfg",
			"test ! -e ~/.gradle/gradle.properties && mkdir ~/.gradle/daemon && : >> ~/.gradle/wrapper/dists/gradle.zip.lck",
			"git check-ignore a.mine",
		}
		for program, option := range map[string]string{"openpty": "-O", "asan": "-fsanitize=address"} {
			if exec.Command("cc", option, "-o", r.Path(program), r.Path("main.c")).Run() == nil {
				lines = append(lines, "./"+program)
			}
		}
		r.each(lines, func(r rig, line string) { Contains(r.t, r.run(line), "exit status 0") })
	})
}

func TestAFailureThatTheSandboxCausedIsExplained(t *testing.T) {
	eachBackend(t, "-- a.txt --\nsaved\n-- .env --\n-- ~/sdk/tool --\n", func(r rig) {
		r.Git("init", "-q")
		r.editor = r.editor.Open(workspace.Document{URI: r.URI("a.txt"), Text: "typed\n"})
		want := map[string]string{
			"touch ~/x":                     "sandbox_writable",
			"cat ~/sdk/tool":                "sandbox_readable",
			"git add a.txt":                 "cannot stage",
			"git commit --allow-empty -m x": "use the commit tool",
			"rm a.txt":                      "a.txt, which has unsaved changes",
			"mv a.txt b.txt; echo rc=$?":    "a.txt, which has unsaved changes",
			"rm *.txt | cat":                "Have the user save",
			"rm .env":                       "protects .env",
			"echo 'curl: (6) Could not resolve host'; false": "had no network",
		}
		r.each(slices.Collect(maps.Keys(want)), func(r rig, line string) { Contains(r.t, r.run(line).Notes, want[line]) })
		Equal(r.t, r.run("cat ~/missing").Notes, nil)
		Equal(r.t, r.run("cat a.txt; echo connection refused").Notes, nil)
	})
}

func TestRootIsToldWhyItCannotWriteInAnotherUsersWorkspace(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	eachBackend(t, "-- a.txt --\n", func(r rig) {
		Equal(r.t, r.run("echo permission denied; false").Notes, nil)
		OK(r.t, errors.Join(os.Chmod(r.Root, 0o755), os.Chown(r.Root, 1000, 1000)))
		Contains(r.t, r.run("touch b.txt").Notes, "run aiserve as its owner")
	})
}

func TestARefusedWriteToGitIsExplained(t *testing.T) {
	eachBackend(t, "-- a.txt --\nold\n", func(r rig) {
		r.Git("init", "-q")
		r.Git("add", ".")
		r.Git("commit", "-qm", "First")
		r.Write("a.txt", "new\n")
		r.each([]string{"git stash", "git stash -q; true", "git -C . reset --hard 2>&1 | tail -1", "git switch -c other", "git tag v1"}, func(r rig, line string) {
			Contains(r.t, r.run(line).Output, "keeps .git read-only")
		})
		Equal(r.t, r.run("git stash list; git tag; git apply /dev/null 2>/dev/null || echo failed").Output, "failed\n")
	})
}

func TestSettingsAddPaths(t *testing.T) {
	eachBackend(t, "-- ~/sdk/tool --\nread\n-- ~/out/x --\n", func(r rig) {
		command := r.command("cp ~/sdk/tool ~/out/x && ! touch ~/sdk/new")
		OK(r.t, command.Policy.Allow([]string{"~/sdk"}, []string{r.Path("~/out")}))
		Equal(r.t, r.do(command).Failed, false)
		Equal(r.t, r.Read("~/out/x"), "read\n")
		for _, path := range []string{"~/", "/"} {
			Contains(r.t, command.Policy.Allow([]string{path}, nil), "whole home folder")
		}
	})
}

func TestAdviceFitsTheSystem(t *testing.T) {
	for file, want := range map[string]string{
		".dockerenv": "container",
		"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "AppArmor profile",
		"usr/bin/bwrap": "neither",
		"other":         "install bubblewrap",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			Contains(t, adviceFor(fstest.MapFS{file: {Data: []byte("1\n")}}), want)
		})
	}
}
