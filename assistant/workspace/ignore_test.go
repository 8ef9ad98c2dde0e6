package workspace_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

var ignoreRounds = flag.Int("ignore-rounds", 100, "sets of random ignore files to compare with git check-ignore")

func utf16(t *testing.T, text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	OK(t, err)
	return encoded
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomList leaves out one form on which git's versions differ: "**" straight after plain text.
func randomList(random *rand.Rand) string {
	list := pick(random, "", "", "", "\uFEFF")
	for range random.IntN(5) {
		var names []string
		for range 1 + random.IntN(3)*random.IntN(2) {
			name := ""
			for range 1 + random.IntN(3)*random.IntN(2) {
				name += pick(random, "a", "a", "b", "B", "1", ".", "é", "\xe9", " ", "*", "*", "?", "??", "-", "]", "[", "{a,b}", "#", "!", "\t", "\x00", "\r",
					`\`, `\*`, `\ `, `\a`, `\\`, "[ab]", "[!a]", "[^1]", "[a-c]", "[A-C]", "[b-a]", "[]a]", "[a-]", "[--1]", `[\]]`, "[é]", "[a-b-1]", "[/a]",
					"[[:digit:]]", "[[:alpha:]1]", "[![:upper:]]", "[[:punct:]]", "[[:space:]]", "[[:word:]]", "[[:a]", "[[:]", "[[::]]")
			}
			for strings.Contains(name, "**") {
				name = strings.ReplaceAll(name, "**", "*")
			}
			names = append(names, pick(random, name, name, name, name, name, "**", "***", "*"))
		}
		list += pick(random, "", "", "", "!", "/", "!/") + strings.Join(names, "/") + pick(random, "", "", "", "/", "  ") + pick(random, "\n", "\r\n")
	}
	return list
}

// gitIgnores asks git which of names it ignores.
func gitIgnores(t *testing.T, w *Workspace, names []string) []string {
	command := exec.Command("git", "check-ignore", "-z", "--stdin")
	command.Dir, command.Env = w.Root, append(os.Environ(), "HOME="+w.Home, "GIT_CONFIG_NOSYSTEM=1")
	command.Stdin = strings.NewReader(strings.Join(names, "\x00"))
	output, _ := command.Output()
	if status := command.ProcessState.ExitCode(); status != 0 && status != 1 { // 1 means none
		t.Fatalf("git check-ignore: status %d", status)
	}
	return strings.Split(string(output), "\x00")
}

func TestRandomIgnoreFilesAgreeWithGit(t *testing.T) {
	t.Parallel()
	w, random := Make(t, ""), rand.New(rand.NewPCG(1, 2))
	var names []string
	for _, dir := range []string{"", "a/", "a/b/", "a/b/1/", "é/", "B1/a/"} {
		for _, file := range []string{"aa", "ab", "A", "c", "2", "a1", "1.a", "éa", "ü", "\xe9", "a ", " ", "-", "]", "a\t", "#", "!a", "{a,b}"} {
			if os.MkdirAll(w.Path(dir), 0o755) == nil && os.WriteFile(w.Path(dir+file), nil, 0o644) == nil { // not every file system takes every name
				names = append(names, dir+file)
			}
		}
	}
	w.Git("init", "-q")
	w.Git("config", "core.excludesFile", "~/ignores")
	w.Git("add", "aa", "a/b/c", "é/ü")
	for round := range *ignoreRounds {
		if round == *ignoreRounds*3/4 {
			w.Git("config", "core.ignoreCase", "true")
		}
		lists := map[string]string{}
		for _, file := range []string{"~/ignores", ".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore", "é/.gitignore"} {
			lists[file] = randomList(random)
			if round >= *ignoreRounds*3/4 {
				lists[file] = strings.ReplaceAll(lists[file], "B", "b") // git then matches nothing with \B or [B], and aiserve withholds more
			}
			w.Write(file, lists[file])
		}
		ignored, view := gitIgnores(t, w, names), w.View()
		for _, name := range names {
			if got := view.Withheld(name, false) != nil; got != slices.Contains(ignored, name) {
				t.Fatalf("round %d: %q is withheld: %v, and git disagrees, with %q", round, name, got, lists)
			}
		}
	}
}

func TestIgnoreFilesInOtherEncodings(t *testing.T) {
	t.Parallel()
	const list = "data/\r\n"
	little, bare := utf16(t, list, unicode.LittleEndian, unicode.UseBOM), utf16(t, list, unicode.LittleEndian, unicode.IgnoreBOM)
	for name, c := range map[string]struct{ file, text, want string }{
		"git's, with a UTF-16 line":   {".gitignore", list + utf16(t, "x.log\r\n", unicode.LittleEndian, unicode.IgnoreBOM), "git ignores it"},
		"git's, in UTF-16":            {".gitignore", little, "git ignores it"},
		"git's, with Latin-1":         {".gitignore", "# Gr\xf6\xdfe\n" + list, "git ignores it"},
		"own, with a mark":            {".aiserveignore", "\uFEFF" + list, "it is listed"},
		"own, in UTF-16LE":            {".aiserveignore", little, "it is listed"},
		"own, in UTF-16BE":            {".aiserveignore", utf16(t, list, unicode.BigEndian, unicode.UseBOM), "it is listed"},
		"own, with a Latin-1 comment": {".aiserveignore", "# Gr\xf6\xdfe\n" + list, "it is listed"},
		"own, with a Latin-1 pattern": {".aiserveignore", "a\nGr\xf6\xdfe/\n", ".aiserveignore cannot be read (line 2 is not UTF-8"},
		"own, with a UTF-16 line":     {".aiserveignore", "a\n" + bare, ".aiserveignore cannot be read (line 2"},
		"own, in UTF-16 and then not": {".aiserveignore", utf16(t, "a\n", unicode.LittleEndian, unicode.UseBOM) + "data/\n", ".aiserveignore cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- data/a.csv --\n")
			w.Write(c.file, c.text)
			_, err := w.View().Read("data/a.csv")
			Contains(t, err, c.want)
		})
	}
}

func TestAListThatCannotBeReadWithholdsItsFolder(t *testing.T) {
	t.Parallel()
	for file, confidential := range map[string]bool{"sub/.gitignore": false, "sub/.aiserveignore": true} {
		t.Run(path.Base(file), func(t *testing.T) {
			t.Parallel()
			w := Make(t, "-- sub/tracked.go --\n")
			w.Commit(".")
			w.Write(file, "")
			OK(t, os.Truncate(w.Path(file), workspace.MaxFileBytes+1))
			view := w.View()
			Contains(t, view.Withheld("sub/deep/new.go", false), file, "cannot be read")
			Equal(t, view.Confidential("sub/deep/new.go", false), confidential)
			Equal(t, view.Withheld("sub/tracked.go", false) != nil, confidential)
			OK(t, view.Withheld("other.go", false))
			Contains(t, view.IgnoreFileNotices(), file)
		})
	}
}

func TestGitsConfiguration(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- ~/.gitconfig --\n[include]\npath = more\n-- ~/more --\n-- ~/list --\n*.csv\n")
	w.Git("init", "-q")
	OK(t, w.View().Withheld("a.csv", false))
	w.Write("~/more", "[core]\nexcludesFile = ~/list\n")
	Equal(t, w.View().Withheld("a.csv", false), workspace.ErrGitIgnored)
	w.Write("~/more", "[core]\nexcludesFile = "+os.DevNull+"\n")
	OK(t, w.View().Withheld("a.csv", false))
	w.Write("~/more", "[broken")
	Contains(t, w.View().Withheld("a.csv", false), "git's configuration cannot be read", "more")
}

// reasons describes what a view says of each name.
func reasons(view *workspace.View, names string) (withheld []string) {
	for name := range strings.FieldsSeq(names) {
		if err := view.Withheld(name, false); errors.Is(err, workspace.ErrGitIgnored) {
			withheld = append(withheld, name)
		} else if err != nil {
			withheld = append(withheld, fmt.Sprint(name, ": ", err))
		}
	}
	return withheld
}

func TestGitNeverIgnoresATrackedFile(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .gitignore --\nlib/\n-- web/lib/util.ts --\n-- web/lib/.env --\n-- web/lib.ts --\n")
	w.Commit(".")
	w.Write("web/lib/built.js", "")
	Equal(t, reasons(w.View(), "web/lib/util.ts web/lib/built.js web/lib/.env"), []string{"web/lib/built.js", "web/lib/.env: " + workspace.ErrSecret.Error()})
	entries, err := w.View().List("web/lib")
	OK(t, err)
	Equal(t, []any{len(entries), entries[0].Path}, []any{1, "web/lib/util.ts"})
	Equal(t, reasons(workspace.NewView(w.Editor(), w.Path("web/lib"), w.Home, nil), "util.ts built.js"), []string{"built.js"})

	w.Git("rm", "-q", "--cached", "web/lib/util.ts")
	Equal(t, reasons(w.View(), "web/lib/util.ts"), []string{"web/lib/util.ts"})
}

func TestANestedRepositoryHasItsOwnExcludes(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- .gitignore --\n*.log\nclones/\n-- inner/kept.log --\n-- clones/one/a.go --\n-- ~/list --\n*.bak\n")
	w.Git("init", "-q")
	w.Commit("inner")
	w.Commit("clones/one")
	w.Write("inner/.git/info/exclude", "/dump.sql\n")
	w.Git("-C", "inner", "config", "core.excludesFile", "~/list")
	w.Write("inner/dump.sql", "")
	view := w.View()
	entries, err := view.List("inner")
	OK(t, err)
	Equal(t, len(entries), 1)
	Equal(t, reasons(view, "inner/dump.sql inner/a.bak inner/new.log clones/one/a.go inner/kept.log inner/deep/dump.sql dump.sql a.bak"),
		[]string{"inner/dump.sql", "inner/a.bak", "inner/new.log", "clones/one/a.go"})
}
