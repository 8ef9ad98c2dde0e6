package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "aiserve/assistant/workspace/workspacetest"
)

const withHistoryOfSecrets = `-- .aiserveignore --
private/
-- private/pay.csv --
canary 1
-- secrets.yaml --
canary 2
-- gone.pem --
canary 3
-- old.csv --
canary 4
-- .env --
A=shared
-- .env.example --
A=shared
-- a.py --
x = 1
`

func (r rig) commit(dir string) {
	r.t.Helper()
	r.Git("-C", dir, "add", "-A")
	r.Git("-C", dir, "commit", "-qm", "work")
}

// makeHistory leaves withheld files changed, deleted, renamed, stashed and staged, and a.py changed.
func (r rig) makeHistory(initOptions ...string) {
	r.Git(append([]string{"init", "-q"}, initOptions...)...)
	r.commit(".")
	r.Git("rm", "-q", "gone.pem")
	r.Write("secrets.yaml", "canary 5\n")
	r.Write("old.csv", "canary 6\n")
	r.commit(".")
	r.Git("tag", "-am", "tag", "v1")
	r.Git("gc", "-q")
	r.Git("mv", "old.csv", "private/new.csv")
	r.commit(".")
	for _, text := range []string{"canary 7\n", "canary 8\n"} {
		r.Write("secrets.yaml", text)
		r.Git("stash", "-q")
	}
	r.Write("staged.key", "canary 9\n")
	r.Git("add", "staged.key")
	r.Write("a.py", "x = 2\n")
}

func TestGitShowsNoWithheldFile(t *testing.T) {
	eachBackend(t, withHistoryOfSecrets, func(r rig) {
		r.makeHistory()
		r.each([]string{
			"git diff HEAD", "git status -v", "git show v1", "git log -p --all", "git show HEAD~2:gone.pem", "git show HEAD~2:old.csv",
			"git grep . HEAD", "git grep --cached .", "git blame HEAD -- secrets.yaml", "git cat-file -p HEAD:private/pay.csv",
			"git stash show -p stash@{1}", "git format-patch --stdout --root", "git archive HEAD | tar xO", "env -i $(type -ap git | tail -1) log -p",
			"cp -r . /tmp/copy && git -C /tmp/copy log -p",
		}, func(r rig, line string) {
			result := r.run(line)
			Lacks(r.t, result.Output, "canary")
			Contains(r.t, result, "aiserve withholds this file", "exit status 0")
		})
		r.each([]string{"git clone -q . /tmp/clone", "git bundle create /tmp/bundle HEAD"}, func(r rig, line string) {
			Contains(r.t, r.run(line), "does not let it be copied", "true")
		})
	})
}

func TestGitWorksOnTheOtherFiles(t *testing.T) {
	for _, option := range []string{"--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			if exec.Command("git", "init", option, t.TempDir()).Run() != nil {
				t.Skip("this git is too old")
			}
			eachBackend(t, withHistoryOfSecrets, func(r rig) {
				r.makeHistory(option)
				r.Write(".env.example", "changed\n")
				before := r.Read(".git/index") + r.Git("for-each-ref") + r.Git("count-objects", "-v")

				Equal(r.t, r.run("git status -s").Output, " M .env.example\n M a.py\nA  staged.key\n")
				Contains(r.t, r.run("git diff; git describe; git show HEAD:secrets.yaml").Output, "+x = 2", "v1-1-g", "aiserve withholds")
				Equal(r.t, r.run("git checkout . && git status -s").Failed, false)
				Equal(r.t, r.Read("a.py")+r.Read(".env.example")+r.Read("secrets.yaml"), "x = 1\nA=shared\ncanary 5\n")
				Equal(r.t, r.Read(".git/index")+r.Git("for-each-ref")+r.Git("count-objects", "-v"), before)
			})
		})
	}
}

func TestGitRestoresFilesAndChangesNothingElse(t *testing.T) {
	eachBackend(t, "-- a --\n1\n", func(r rig) {
		r.Git("init", "-q")
		r.commit(".")
		r.Git("branch", "old")
		r.Write("a", "2\n")
		r.commit(".")
		for _, line := range []string{"git checkout old", "git checkout old --", "git restore --staged a", "git rm a", "git reset --hard old"} {
			Contains(r.t, r.run(line).Output, "Read-only")
		}
		Contains(r.t, r.run("git -C . checkout old -- a && cat a").Output, "not staged", "1\n")
		Equal(r.t, r.run("git restore a && cat a && git clone -q . /tmp/clone").Output, "2\n")
	})
}

func TestGitWithholdsWhatIsCommittedLater(t *testing.T) {
	eachBackend(t, "-- a --\n", func(r rig) {
		r.Git("init", "-q")
		Equal(r.t, r.run("git status -s").Output, "?? a\n")
		for _, text := range []string{"canary 1\n", "canary 2\n"} {
			r.Write(".env", text)
			r.commit(".")
			r.Git("rm", "-q", ".env")
			r.commit(".")
			result := r.run("git log -p")
			Contains(r.t, result.Output, "aiserve withholds")
			Lacks(r.t, result.Output, "canary")
		}
	})
}

func TestGitInEveryLayout(t *testing.T) {
	const archive = "-- ~/repo/secrets.yaml --\ncanary 1\n-- ~/repo/top.txt --\n-- ~/repo/.gitignore --\n*.log\n-- ~/repo/app/.env --\ncanary 2\n-- ~/repo/app/a.py --\nx = 1\n"
	// Each layout returns the folder, from the root, that git is to run in.
	layouts := map[string]func(r *rig, repo string) string{
		"subfolder": func(r *rig, repo string) string {
			r.Root = filepath.Join(repo, "app")
			return "."
		},
		"linked work tree": func(r *rig, repo string) string {
			r.Git("-C", repo, "worktree", "add", "-qd", r.Root)
			return "app"
		},
		"subfolder of a linked work tree": func(r *rig, repo string) string {
			r.Git("-C", repo, "worktree", "add", "-q", r.Path("~/linked"))
			r.Root = r.Path("~/linked/app")
			return "."
		},
		"nested repository": func(r *rig, repo string) string {
			r.Git("clone", "-q", repo, "nested")
			return "nested/app"
		},
		"submodule": func(r *rig, repo string) string {
			r.Git("init", "-q")
			r.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo, "sub")
			return "sub/app"
		},
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachBackend(t, archive, func(r rig) {
				r.Git("-C", r.Path("~/repo"), "init", "-q")
				r.commit(r.Path("~/repo"))
				dir := layout(&r, r.Path("~/repo"))
				r.Write(dir+"/a.py", "x = 2\n")
				r.Write(dir+"/ignored.log", "")
				output := r.run("cd " + dir + " && git status --porcelain && echo end && git log -p").Output
				status, _, _ := strings.Cut(output, "end\n")
				Equal(r.t, status, " M app/a.py\n")
				Contains(r.t, output, "+x = 1", "aiserve withholds")
				Lacks(r.t, output, "canary")
			})
		})
	}
}

func TestAForgedRepositoryUncoversNothing(t *testing.T) {
	eachBackend(t, "-- ~/other/a --\ncanary\n-- pointer/a --\n", func(r rig) {
		r.Git("-C", r.Path("~/other"), "init", "-q")
		r.commit(r.Path("~/other"))
		r.Write("pointer/.git", "gitdir: "+r.Path("~/other/.git"))
		r.Git("init", "-q", "links")
		r.Link("links/.git/packed-refs", r.Path("~/other/a"))
		OK(r.t, os.RemoveAll(r.Path("links/.git/description")))
		r.Link("links/.git/description", r.Path("~/other/a"))
		Lacks(r.t, r.run("git -C pointer log -p; cat links/.git/{packed-refs,description}"), "canary")
	})
}

func TestProgramsThatDoNotWaitCanReadTheRepository(t *testing.T) {
	const script = "-- pack.sh --\ntar cf /tmp/b.tar .\n"
	eachBackend(t, withHistoryOfSecrets+script, func(r rig) {
		r.makeHistory()
		works := func(line string) {
			result := r.run(line)
			Equal(r.t, result.Output+result.Ending, "exit status 0")
		}
		works("grep -r 'zzzz[z]' .; test $? = 1")
		works("sh pack.sh")

		// So many repositories make the masks lazy.
		for _, name := range strings.Fields("a b c d e f") {
			r.Git("init", "-q", name)
		}
		Contains(r.t, r.run("git show HEAD:secrets.yaml").Output, "aiserve withholds")
		works("tar cf /tmp/b.tar .")
		Contains(r.t, r.run("sh pack.sh").Notes, "run again")
		works("sh pack.sh")
	})
}

func TestGitCleanPassesOverTheReservedFolder(t *testing.T) {
	eachBackend(t, "-- .gitignore --\n*.log\n", func(r rig) {
		r.Git("init", "-q")
		r.commit(".")
		for line, want := range map[string]string{
			"git clean -fd": "Removing draft/\n", "git -C . clean -fdx -- .": "Removing a.log\nRemoving draft/\n", "git clean -fdX": "Removing a.log\n",
		} {
			r.Write("draft/a", "")
			r.Write("a.log", "")
			Equal(r.t, r.run(line), Result{Output: want, Ending: "exit status 0"})
		}
		r.Write(".gitignore", ".aiserve/\n")
		Equal(r.t, r.run("git clean -fdX").Failed, false)
		Equal(r.t, exists(r.Path(".aiserve")), false)
	})
}

func TestGitFollowsTheRulesAndTheIndexBetweenCommands(t *testing.T) {
	eachBackend(t, "-- .env --\nA=1\n-- a --\ncanary 1\n-- b --\nb\n", func(r rig) {
		r.Git("init", "-q")
		r.commit(".")
		for range 2 {
			Equal(r.t, r.run("git status -s; git show :a").Output, "canary 1\n")
		}

		r.Write(".aiserveignore", "a\nc\n") // the index stays the same
		Equal(r.t, r.run("git status -s").Output, "?? .aiserveignore\n")
		Contains(r.t, r.run("git show :a").Output, "aiserve withholds")

		r.Write("b", "changed\n")
		r.Git("add", "b") // the hidden files stay the same
		Equal(r.t, r.run("git status -s").Output, "M  b\n?? .aiserveignore\n")

		r.Write("c", "canary 2\n")
		r.Git("add", "c") // only the index knows this version
		Contains(r.t, r.run("git show :c").Output, "aiserve withholds")
	})
}
