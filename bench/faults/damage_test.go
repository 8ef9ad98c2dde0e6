package faults

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/support/sqlite"
	. "aiserve/assistant/workspace/workspacetest"
)

// damages returns a database's bytes, spoiled in several ways and on each page.
func damages(sound []byte) map[string][]byte {
	random := rand.New(rand.NewPCG(*seed, 0))
	spoiled := map[string][]byte{"no database": []byte("These are somebody's notes."), "cut in half": sound[:len(sound)/pageSize/2*pageSize]}
	for page := range len(sound) / pageSize {
		zeroed, noisy := slices.Clone(sound), slices.Clone(sound)
		for i := page * pageSize; i < (page+1)*pageSize; i++ {
			zeroed[i], noisy[i] = 0, byte(random.Uint32())
		}
		spoiled[fmt.Sprint("zeros in page ", page)], spoiled[fmt.Sprint("noise in page ", page)] = zeroed, noisy
	}
	return spoiled
}

func (s *site) replaceDatabase(path string, content []byte) {
	OK(s.t, os.RemoveAll(path+"-wal"))
	OK(s.t, os.WriteFile(path, content, 0o600))
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	OK(t, err)
	return content
}

func TestADamagedHistoryCostsNoAnswerAndIsKept(t *testing.T) {
	const turns = 12
	s := newSite(t)
	p, conversation := s.start(), ""
	for turn := range turns {
		s.model.Then(modeltest.Say(fmt.Sprintf("<old answer %d>%s", turn, strings.Repeat(" and more", turn*20))))
		conversation = p.ask(conversation, fmt.Sprint("what does @cart.go do? ", turn)).Conversation
	}
	p.leave()

	old, warnings := regexp.MustCompile(`<old answer \d+>`), 0
	for name, damaged := range damages(read(t, s.historyPath())) {
		s.step(name, func(t *testing.T) {
			s.replaceDatabase(s.historyPath(), damaged)
			p := s.start()
			Equal(t, p.ask(conversation, "and now?").Text, "ok")
			told := p.told()
			if sent := old.FindAllString(s.model.Last().Prompt(), -1); len(sent) != turns && !strings.Contains(told, "could not be read") {
				t.Errorf("%d turns were sent, and the user was told %q", len(sent), told)
			}
			p.ask(conversation, "and then?")
			Contains(t, s.model.Last().Prompt(), "and now?")
			for _, command := range []string{"/list", "/search old", "/undo", "/info"} {
				_, _ = p.chat(object{"conversation": conversation, "text": command}) // it may refuse, but not panic
			}
			p.leave()

			kept := read(t, s.historyPath())
			if told != "" {
				Contains(t, told, s.historyPath(), "move it away")
				warnings++
			} else if s.stored(conversation)["and now?"] != "ok" {
				t.Errorf("the turn was lost with no warning")
			}
			for _, answer := range old.FindAll(damaged, -1) {
				if !bytes.Contains(kept, answer) {
					t.Errorf("the file has lost %s", answer)
				}
			}
			if name == "no database" {
				Equal(t, kept, damaged)
			}
		})
	}
	t.Log(warnings, "of the damaged files gave a warning")
}

func TestADamagedUsageFileCostsNoAnswerAndIsKept(t *testing.T) {
	s := newSite(t)
	p := s.start()
	p.ask("", "first")
	p.leave()
	for name, damaged := range damages(read(t, s.usagePath())) {
		s.step(name, func(t *testing.T) {
			s.replaceDatabase(s.usagePath(), damaged)
			p := s.start()
			Equal(t, p.ask("", "and now?").Text, "ok")
			Contains(t, p.told(), "usage could not be recorded", s.usagePath(), "move it away")
			p.leave()
			Equal(t, read(t, s.usagePath()), damaged)
		})
	}
}

func TestOpenWindowsGoOnOnceTheHistoryIsMovedAway(t *testing.T) {
	for name, moved := range map[string]func(string) string{"the file": filepath.Clean, "its folder": filepath.Dir} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			windows := []*process{s.start(), s.start()}
			for _, p := range windows {
				p.ask("", "before")
			}
			OK(t, os.Rename(moved(s.historyPath()), filepath.Join(s.Home, "away")))
			for _, p := range windows {
				conversation := p.ask("", "after").Conversation
				p.ask(conversation, "and again")
				Equal(t, p.told(), "")
				Equal(t, s.stored(conversation), map[string]string{"after": "ok", "and again": "ok"})
			}
			checkDatabases(t, s)
		})
	}
}

func TestWhatALockHeldUpIsSavedWithNoFurtherTurn(t *testing.T) {
	s := newSite(t)
	p := s.start()
	conversation := p.ask("", "first").Conversation
	db, err := sqlite.Open(s.historyPath(), "busy_timeout(30000)")
	OK(t, err)
	defer func() { _ = db.Close() }()
	lock, err := db.Begin()
	OK(t, err)
	Equal(t, p.ask(conversation, "second").Text, "ok")
	Contains(t, p.told(), unsaved, "locked")
	Contains(t, p.call("aiserve/rename", object{"conversation": conversation, "title": "new"}, nil), "locked") // so the writer has given up
	OK(t, lock.Rollback())
	Eventually(t, "the turn to be saved, with no other after it", func() bool { return len(s.stored(conversation)) == 2 })
}
