package assistant_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// enter opens another root, in a new conversation of the same process.
func (s *user) enter(root string) {
	s.Root, s.conversation = root, ""
	s.editor = s.Editor()
}

// moveRoot renames the root, and goes on in the same conversation at the new path.
func (s *user) moveRoot(to string) {
	OK(s.t, os.Rename(s.Root, to))
	s.Root = to
	s.editor = s.Editor()
}

// copyRoot copies the root with its files' times, as a move to another file system does.
func (s *user) copyRoot(to string) { OK(s.t, exec.Command("cp", "-pR", s.Root, to).Run()) }

func TestHistoryBelongsToTheProjectAndNotToItsPath(t *testing.T) {
	t.Parallel()
	reclone := func(s *user, from string) {
		OK(s.t, os.RemoveAll(s.Root))
		OK(s.t, os.Mkdir(s.Root, 0o755))
		s.Git("clone", "-q", from, ".")
	}
	for name, c := range map[string]struct {
		change func(s *user, other string)
		kept   bool
	}{
		"renamed": {func(s *user, other string) { s.moveRoot(other) }, true},
		"renamed, with a link left behind": {func(s *user, other string) {
			OK(s.t, os.Rename(s.Root, other))
			OK(s.t, os.Symlink(other, s.Root))
			s.enter(other)
		}, true},
		"renamed, used and renamed back": {func(s *user, other string) {
			first := s.Root
			s.moveRoot(other)
			s.ask("/list")
			s.moveRoot(first)
		}, true},
		"moved to another file system": {func(s *user, other string) {
			s.copyRoot(other)
			OK(s.t, os.RemoveAll(s.Root))
			s.enter(other)
		}, true},
		"made anew from an image": {func(s *user, other string) {
			s.copyRoot(other)
			OK(s.t, os.RemoveAll(s.Root))
			OK(s.t, os.Rename(other, s.Root))
		}, true},
		"cloned afresh": {func(s *user, other string) {
			s.Git("clone", "-q", "--bare", ".", other)
			reclone(s, other)
		}, true},
		"cloned afresh, without its last commit": {func(s *user, _ string) {
			OK(s.t, os.RemoveAll(s.Root))
			s.Write("README", "Older.")
			s.Commit("")
			s.Git("remote", "add", "origin", "https://me@example.com/shop")
		}, true},
		"stored by an older version": {func(s *user, _ string) {
			OK(s.t, os.Remove(filepath.Join(s.assistant.Sources().WorkspaceDir(s.Root), "identity.json")))
		}, true},
		"copied": {func(s *user, other string) {
			s.copyRoot(other)
			s.enter(other)
		}, false},
		"deleted, and another project put there": {func(s *user, _ string) {
			OK(s.t, os.RemoveAll(s.Root))
			s.Write("cart.go", "package other")
		}, false},
		"emptied, and another repository put in it": {func(s *user, _ string) {
			for _, name := range []string{".git", "go.mod", "cart.go", "price.go"} {
				OK(s.t, os.RemoveAll(s.Path(name)))
			}
			s.Write("README", "Another.")
			s.Commit("")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, shop)
			s.Commit("")
			s.Git("remote", "add", "origin", "git@example.com:shop.git")
			s.ask("The word is heron.")
			s.restart()
			c.change(s, s.Root+" 2")
			s.enter(s.Root)
			if listed := s.ask("/list").Text; c.kept {
				Contains(t, listed, "heron")
			} else {
				Lacks(t, listed, "heron")
			}
		})
	}
}

func TestAnotherProjectAtThePathGetsNoTrustAndTakesNothing(t *testing.T) {
	t.Parallel()
	const settings = "model = \"theirs\"\n"
	s := start(t, "-- .aiserve/config.toml --\n"+settings)
	delete(s.env, "AISERVE_MODEL")
	s.ask("/trust")
	s.ask("The word is heron.")
	first, moved, sources := s.Root, s.Root+" 2", s.assistant.Sources()
	OK(t, sources.Allow(first, "make"))

	s.step("the new project starts afresh", func(t *testing.T) {
		OK(t, os.Rename(first, moved))
		s.Write(".aiserve/config.toml", settings)
		Equal(t, s.assistant.Status(s.editor).Model, "")
		Equal(t, sources.Allows(first, "make"), false)
		s.enter(first)
		Lacks(t, s.ask("/list").Text, "heron")
		Contains(t, s.notices(), "Another project was at this path")
	})

	s.step("the old one gets its state back", func(t *testing.T) {
		s.enter(moved)
		Contains(t, s.ask("/list").Text, "heron")
		Contains(t, s.notices(), "This project was at "+first)
		Equal(t, s.assistant.Status(s.editor).Model, "theirs")
		Equal(t, sources.Allows(moved, "make"), true)
	})
}

func TestCheckoutsThatSwapNamesKeepTheirOwnHistories(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.Commit("")
	first, second := s.Root, s.Root+" 2"
	s.Git("clone", "-q", ".", second)
	s.ask("The word is heron.")
	s.enter(second)
	s.ask("The word is otter.")

	s.moveRoot(first + " 3")
	OK(t, os.Rename(first, second))
	s.moveRoot(first)
	for root, word := range map[string]string{first: "otter", second: "heron"} {
		s.step(word, func(t *testing.T) {
			s.enter(root)
			Contains(t, s.ask("/list").Text, word)
		})
	}
}

func TestStoredPathsLeadToTheMovedProject(t *testing.T) {
	t.Parallel()
	rewrite := modeltest.Say("```go\nfunc Discounted(it Item) int {\n\treturn it.Cents / 2\n}\n```")
	for name, c := range map[string]struct {
		choice string
		check  func(t *testing.T, s *user)
	}{
		"transcript": {"", func(t *testing.T, s *user) {
			transcript, err := s.assistant.Transcript(s.editor, nil, s.conversation)
			OK(t, err)
			Equal(t, transcript.Turns[0].Root, s.Root)
		}},
		"retry": {"", func(t *testing.T, s *user) {
			s.ask("/retry")
			Contains(t, s.Read("price.go"), "/ 2")
		}},
		"apply": {"", func(t *testing.T, s *user) {
			s.ask("/apply")
			Contains(t, s.Read("price.go"), "/ 2")
		}},
		"undo": {"Apply", func(t *testing.T, s *user) {
			Contains(t, s.Read("price.go"), "/ 2")
			s.ask("/undo")
			Contains(t, s.Read("price.go"), "* 9 / 10")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, shop, rewrite, rewrite)
			s.choices = []string{c.choice}
			s.at(s.line("price.go", 7), "/edit halve it")
			s.moveRoot(s.Root + " 2")
			s.ask("/info")
			s.moveRoot(s.Root + " 3")
			c.check(t, s)
		})
	}
}
