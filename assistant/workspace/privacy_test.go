package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestSecretKinds(t *testing.T) {
	t.Parallel()
	view := Make(t, "").View()
	for name := range strings.FieldsSeq(`.env .ENV api/.env.production prod.env .envrc .env~ #.env# .env.bak id_rsa keys/id_ed25519_work tls.key
		cert.pem .ssh/config .aws/credentials .git/config .npmrc .netrc credentials.json secrets.yaml config/secrets.prod.yml
		client_secret_123.json terraform.tfstate.backup prod.tfvars .docker/config.json`) {
		if err := view.Withheld(name, false); !errors.Is(err, workspace.ErrSecret) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for name := range strings.FieldsSeq(`.env.example env.go environment.py id_rsa.pub secrets.go credentials.py key.ts keys.json
		secret/handler.go .github/workflows/ci.yml .gitignore config.json`) {
		if err := view.Withheld(name, false); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- sub/.gitignore --\n!keep.log\n/only.txt\ndeep/*.go\n")
	w.Write(".gitignore", "\uFEFF*.log\r\n\r\n# comment\r\n/top.txt\r\nbuild/\r\n!build/keep.go\r\ndocs/**/*.tmp\r\nout/**\r\n!out/keep\r\n"+
		"**/gen\r\n[ab].txt\r\n[!x]y.txt\r\n\\#hash\r\n{a,b}.c\r\ntrailing  \r\n?.o\r\n*.[ch]pp\r\n\\*star\r\n")
	names := strings.Fields(`a.log keep.log sub/keep.log sub/x.log top.txt sub/top.txt build/keep.go sub/build/x.go x/build docs/a.tmp
		docs/b/c/a.tmp a.tmp out/keep out/drop p/q/gen/x.go a.txt c.txt xy.txt zy.txt #hash a.c {a,b}.c trailing a.o ab.o sub/only.txt
		sub/z/only.txt sub/deep/a.go sub/deep/er/a.go excluded.go sub/mine.txt a.cpp a.xpp *star astar`)
	w.Git("init", "-q")
	w.Write("~/my ignores", "mine.txt\n")
	w.Git("config", "core.excludesFile", w.Home+"/my ignores")
	w.Write(".git/info/exclude", "excluded.go\n")
	for _, name := range names {
		w.Write(name, "")
	}
	visible := strings.Fields(w.Git("ls-files", "--others", "--exclude-standard"))
	sub := workspace.NewView(w.Editor(), w.Path("sub"), w.Home, nil)
	for _, name := range names {
		if got := w.View().Withheld(name, false) == nil; got != slices.Contains(visible, name) {
			t.Errorf("%s: readable is %v, and git disagrees", name, got)
		}
		if inner, ok := strings.CutPrefix(name, "sub/"); ok && (sub.Withheld(inner, false) == nil) != slices.Contains(visible, name) {
			t.Errorf("%s: git disagrees when the root is a folder of the repository", name)
		}
	}
}

func TestAWorkspaceCanOnlyTightenPrivacy(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .aiserveignore --\n!.env\n!ignored.go\n!mine.go\nPrivate/\n-- .gitignore --\nignored.go\n")
	view := workspace.NewView(w.Editor(), w.Root, w.Home, []string{"mine.go"})
	for name, want := range map[string]error{
		".env": workspace.ErrSecret, "ignored.go": workspace.ErrGitIgnored, "mine.go": workspace.ErrPrivate, "private/a.go": workspace.ErrPrivate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Equal(t, view.Withheld(name, false), want)
		})
	}
}

func TestAFolderThatGitIgnoresStillHasPrivateFiles(t *testing.T) {
	t.Parallel()
	view := Make(t, "-- .gitignore --\ndata/\n-- .aiserveignore --\nusers.db\n-- data/.aiserveignore --\nmine/\n-- data/.gitignore --\n!test.db\n").View()
	for name, want := range map[string]error{
		"data/test.db": workspace.ErrGitIgnored, "data/users.db": workspace.ErrPrivate, "data/mine/a.db": workspace.ErrPrivate, "data/.env": workspace.ErrSecret,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Equal(t, view.Withheld(name, false), want)
		})
	}
}

func TestReadsStayInsideAndAwayFromSecrets(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .env --\nA=1\n-- plain.txt --\nfine\n-- ~/outside.txt --\nno\n")
	w.Link("innocent.txt", ".env")
	w.Link("out", w.Home)
	w.Link(".env.local", "plain.txt")
	w.Link("loop", "loop")
	w.Link("alias.txt", "plain.txt")
	w.Write("image.bin", "\x89PNG\x00\x00")
	OK(t, os.Truncate(w.Path("image.bin"), 100))
	for _, name := range []string{"innocent.txt", "out/outside.txt", "../home/outside.txt", w.Path("~/outside.txt"), ".env.local", "loop", "image.bin", "."} {
		t.Run(name, func(t *testing.T) {
			if text, err := w.View().Read(filepath.ToSlash(name)); err == nil {
				t.Errorf("%s was read: %q", name, text)
			}
		})
	}
	text, err := w.View().Read("alias.txt")
	OK(t, err)
	Equal(t, text, "fine\n")

	editor := w.Editor().Open(workspace.Document{URI: w.URI(".env.local"), Text: "A=2"})
	_, err = workspace.NewView(editor, w.Root, w.Home, nil).Read("plain.txt")
	Equal(t, err, workspace.ErrSecret)
}

func TestGitRunsNothingThatARepositoryNames(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- a.txt --\none\n-- b.md --\none\n-- .env --\nA=1\n-- .gitattributes --\n*.txt diff=mark\n*.md filter=mark\n")
	w.Git("init", "-q", "-b", "trunk")
	w.Git("add", ".")
	w.Git("commit", "-qm", "first")
	for _, key := range []string{"filter.mark.clean", "diff.mark.textconv", "diff.external", "core.fsmonitor"} {
		w.Git("config", key, "touch marker; cat")
	}
	w.Write("a.txt", "two\n")
	w.Write(".env", "A=2\n")
	w.Write("b.md", "two\n")
	w.Write("new.txt", "")

	changed, err := w.View().Changes(t.Context())
	OK(t, err)
	Equal(t, append(changed, w.View().Branch()), []string{"a.txt", "new.txt", "trunk"})
	diff, err := w.View().Diff(t.Context(), "")
	OK(t, err)
	texts, err := w.View().Texts(t.Context(), diff.Files[0])
	OK(t, err)
	Equal(t, append(diff.Withheld, texts.Before, texts.After), []string{".env", "one\n", "two\n"})
	Equal(t, w.View().Tracked("a.txt", false), true)
	_, err = w.View().Diff(t.Context(), ":a.txt")
	Contains(t, err, "git knows no commit")
	Equal(t, w.View().IsFile("marker"), false)
}
