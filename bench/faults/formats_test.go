package faults

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"aiserve/assistant/code/slice"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/ledger"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/export"
	"aiserve/assistant/session/history"
	"aiserve/assistant/support/sqlite"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// The files in testdata/format1 and format2 were written from what stands here, and are never
// written again. A new format gets a folder of its own beside them.

var (
	storedAt    = time.UnixMicro(1_798_761_600_000_000)
	storedSpent = ledger.Spent{Usage: model.Usage{Input: 900, Output: 40, Cached: 800, Written: 50}, Calls: 3, Cost: 0.25, Unpriced: 1, Estimated: 2}
	storedUsage = []ledger.Row{{Day: "2027-01-01", Model: "scripted", Workspace: "/shop", Spent: storedSpent}}
	storedEdit  = []history.Change{{Path: "cart.go", Before: []byte("a\xff\r\n"), After: []byte("b\xff\r\n")}, {Path: "new.go", Before: []byte{}, After: []byte("c"), Creates: true}}
)

// storedLog has every kind of entry of the first format, and every field. Its second question is replaced by the third.
func storedLog() []history.Entry {
	images := []model.Image{{Name: "a.png", Type: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}
	log := []history.Entry{
		&history.Start{Title: "Prices 价格"},
		&history.Mode{Header: history.Header{Text: "accept-edits"}},
		&history.Model{Header: history.Header{Text: "scripted"}},
		&history.Picture{Images: images},
		&history.Question{
			Header:  history.Header{ID: "first", Text: "Why is the 总计 wrong?"},
			Title:   "Why",
			Root:    "/shop",
			Roots:   []string{"/library"},
			Context: "cart.go\n",
			Images:  images,
			Window:  8192,
			Slices:  []slice.Slice{{Path: "cart.go", Lines: [][2]int{{1, 9}}, Symbol: "Total", Reason: "selected", Detail: slice.Whole, Digest: "digest", Tokens: 30, Guess: true}},
			Asked:   history.Asked{Text: "/fix", Input: "piped", Location: &workspace.Location{URI: "file:///shop/cart.go", Range: workspace.Range{End: workspace.Position{Line: 8, Character: 1}}}, Target: "digest"},
		},
		&history.Answer{
			Header:    history.Header{Turn: "first", Text: "Let me look."},
			Finish:    model.Stop,
			Spent:     storedSpent,
			Estimate:  880,
			Model:     "scripted",
			Endpoint:  "an endpoint",
			Calls:     []model.Call{{ID: "call", Name: "read_file", Arguments: `{"path":"cart.go"}`, Extra: `{"signature":"x"}`}},
			Reasoning: "hm",
			Opaque:    "signed",
		},
		&history.Result{Header: history.Header{Turn: "first", Text: "package shop"}, CallID: "call", Read: map[string]string{"cart.go": "digest"}},
		&history.Proposal{Header: history.Header{Turn: "first", Text: "a diff"}, Files: history.Files{Root: "/shop", Paths: []string{"cart.go", "new.go"}, Changes: storedEdit}},
		&history.Feedback{Header: history.Header{Turn: "first", Text: "The check fails."}},
		&history.Answer{Header: history.Header{Turn: "first", Text: "It rounds down."}, Finish: model.Length},
		&history.Edit{
			Header: history.Header{ID: "edit", Turn: "first", Text: "a diff"},
			Files:  history.Files{Root: "/shop", Paths: []string{"cart.go", "new.go"}, Changes: storedEdit},
		},
		&history.Undo{Header: history.Header{Turn: "first"}, Undoes: "edit"},
		&history.Note{Header: history.Header{Turn: "first", Text: "(I have undone your edit.)"}},
		&history.Diff{Header: history.Header{Turn: "first", Text: "a diff"}, Files: history.Files{Paths: []string{"cart.go"}}},
		&history.Summary{Header: history.Header{ID: "summary", Text: "Rounding was at fault."}, Through: "first"},
		&history.Question{Header: history.Header{ID: "second", Text: "A question that was replaced"}, Title: "Replaced"},
		&history.Question{Header: history.Header{ID: "third", Text: "Go on"}, Title: "Go on", Replaces: "second", Kept: 1, Since: "summary", Asked: history.Asked{Continues: true}},
		&history.Answer{Header: history.Header{Turn: "third", Text: "Cached words"}, Finish: model.Stop, Reused: true, CacheKey: "a request"},
		&history.Amend{Header: history.Header{Turn: "third", Text: "My own words"}},
		&history.Clear{Header: history.Header{Turn: "third"}},
		&history.Question{Header: history.Header{ID: "fourth", Text: "And its writer died"}, Title: "Died"},
		&history.Answer{Header: history.Header{Turn: "fourth", Text: "Half an"}},
	}
	for i, entry := range log {
		header := entry.Head()
		header.ID, header.Conversation = cmp.Or(header.ID, fmt.Sprint("entry", i)), "talk"
		header.At = storedAt.Add(time.Duration(i) * time.Second)
	}
	return log
}

// addedInSecondFormat has the kinds and fields that the second format has added. It follows storedLog there.
func addedInSecondFormat() []history.Entry {
	inTurn := func(text string) history.Header { return history.Header{Turn: "fifth", Text: text} }
	log := []history.Entry{
		&history.Question{Header: history.Header{ID: "fifth", Text: "Commit it"}, Title: "Commit"},
		&history.Answer{Header: inTurn(""), Finish: model.Stop, Calls: []model.Call{{ID: "run", Name: "run", Arguments: `{"command":"make"}`}}},
		&history.Result{Header: inTurn("built"), CallID: "run", Status: event.Done, Whole: []string{"cart.go"}, Shown: "built, and more"},
		&history.Feedback{Header: inTurn("Use the helper."), FromUser: true},
		&history.Notice{Header: inTurn("Your reason: no")},
		&history.Mentions{Header: inTurn("@cart.go")},
		&history.Edit{Header: inTurn("a diff"), Files: history.Files{Root: "/shop", Paths: []string{"cart.go"}}, Batch: "batch"},
		&history.Lasting{Header: inTurn(""), Batch: "batch", Commit: "3fa91c07", Paths: []string{"cart.go"}},
		&history.Changed{Header: inTurn(""), Batch: "batch", Files: []event.ChangedFile{{Path: "cart.go", Status: "changed", Added: 1, Removed: 2, Diff: "a diff"}}},
		&history.Failure{Header: inTurn("The server has gone.")},
		&history.Local{Header: inTurn("/run ls"), Root: "/shop", Steps: []history.Step{{ID: "step", Name: "run", Subject: "ls", Status: event.Done, Output: "cart.go"}}, Ended: true},
	}
	for i, entry := range log {
		header := entry.Head()
		header.ID, header.Conversation = cmp.Or(header.ID, fmt.Sprint("added", i)), "talk"
		header.At = storedAt.Add(time.Hour + time.Duration(i)*time.Second)
	}
	return log
}

func liveLog() []history.Entry {
	return slices.DeleteFunc(storedLog(), func(e history.Entry) bool { return e.Head().ID == "second" })
}

// siteWithFixtures is a site whose state an earlier aiserve has left.
func siteWithFixtures(t *testing.T) *site {
	s := newSite(t)
	OK(t, os.MkdirAll(filepath.Dir(s.historyPath()), 0o700))
	for _, path := range []string{s.historyPath(), s.usagePath()} {
		s.replaceDatabase(path, read(t, "testdata/format1/"+filepath.Base(path)))
	}
	return s
}

func TestTheFirstFormatOfTheHistoryOpensWhole(t *testing.T) {
	s := siteWithFixtures(t)
	s.step("every entry is read", func(t *testing.T) {
		store := &history.Store{Path: s.historyPath()}
		got, err := store.Entries("talk")
		OK(t, err)
		Equal(t, len(got), len(liveLog()))
		for i, want := range liveLog() {
			switch entry := got[i].(type) {
			case *history.Answer:
				if cached, _ := store.CachedAnswer("a request", storedAt); cached.ID == entry.ID {
					entry.CacheKey = "a request"
				}
			case *history.Edit:
				entry.Changes, err = store.Changes(entry.ID, entry.Files)
			case *history.Proposal:
				entry.Changes, err = store.Changes(entry.ID, entry.Files)
			}
			OK(t, err)
			Equal(t, got[i], want)
		}
		OK(t, store.Close())
	})

	s.step("commands work on it", func(t *testing.T) {
		p := s.start()
		Contains(t, p.ask("", "/search 总计 rounds").Text, "Prices 价格")
		p.ask(p.ask("", "/load one").Conversation, "and now?")
		Contains(t, s.model.Last().Prompt(), "And its writer died", "Half an")
		Contains(t, p.ask("talk", "/turns").Text, "Died")
		Contains(t, p.ask("talk", "/forget").Text, "is deleted")
		Lacks(t, p.ask("talk", "/turns").Text, "Died")
		p.ask("talk", "/forget")
		Contains(t, p.ask("talk", "/turns").Text, "2. Replaced")
		p.ask("", "/delete talk")
		p.leave()
		checkDatabases(t, s) // the words were taken out of the index just as they once went in
	})
}

func TestTheSecondFormatOfTheHistoryOpensWhole(t *testing.T) {
	s := siteWithFixtures(t)
	s.replaceDatabase(s.historyPath(), read(t, "testdata/format2/history.db"))
	store := &history.Store{Path: s.historyPath()}
	got, err := store.Entries("talk")
	OK(t, errors.Join(err, store.Close()))
	Equal(t, got[len(liveLog()):], addedInSecondFormat())
}

// The release that wrote the first format refuses a later version, and fails on an unknown kind.
func TestAnUpgradedHistoryHasItsEntriesAndANewVersion(t *testing.T) {
	s := siteWithFixtures(t)
	const rows = "SELECT concat_ws('|', sequence, id, kind, turn, at, request, searchable, text, details, changes) FROM entries WHERE conversation = 'talk'"
	before := query(t, s.historyPath(), rows)
	p := s.start()
	p.ask("", "hello")
	p.leave()
	Equal(t, query(t, s.historyPath(), rows), before)
	Equal(t, query(t, s.historyPath(), "PRAGMA user_version"), []string{"2"})
}

func TestTheFirstFormatOfTheUsageOpensWhole(t *testing.T) {
	usage := &ledger.Ledger{Path: siteWithFixtures(t).usagePath()}
	OK(t, usage.Add(storedUsage...))
	rows, err := usage.Since("")
	OK(t, errors.Join(err, usage.Close()))
	want := storedUsage[0]
	want.Spent = storedSpent.Plus(storedSpent)
	Equal(t, rows, []ledger.Row{want})
}

func TestTheFirstFormatOfAnExportOpensWhole(t *testing.T) {
	title, entries, err := export.Read("testdata/format1/export.json")
	OK(t, err)
	entries[0].(*history.Question).Images[0].Type = "image/png" // the assistant tells it from the bytes
	messages := func(exported string) any {
		var document struct{ Title, Messages any }
		OK(t, json.Unmarshal([]byte(exported), &document))
		return document
	}
	Equal(t, messages(export.JSON(title, entries)), messages(string(read(t, "testdata/format1/export.json"))))
}

func query(t *testing.T, path, statement string) []string {
	db, err := sqlite.Open(path)
	OK(t, err)
	rows, err := sqlite.Query(db, func(row *string) []any { return []any{row} }, statement)
	OK(t, errors.Join(err, db.Close()))
	return rows
}

func TestAChangedFormatHasANewVersionAndAFixture(t *testing.T) {
	s := newSite(t)
	p := s.start()
	p.ask("", "hello")
	p.leave()
	const schema = "SELECT sql FROM sqlite_schema WHERE sql NOTNULL ORDER BY name"
	for _, path := range []string{s.historyPath(), s.usagePath()} {
		s.step(filepath.Base(path), func(t *testing.T) {
			fixture := filepath.Join(t.TempDir(), "fixture.db")
			s.replaceDatabase(fixture, read(t, filepath.Join("testdata", "format"+query(t, path, "PRAGMA user_version")[0], filepath.Base(path))))
			Equal(t, query(t, path, schema), query(t, fixture, schema))
			if path == s.historyPath() {
				Equal(t, slices.Sorted(slices.Values(history.Kinds())), query(t, fixture, "SELECT DISTINCT kind FROM entries ORDER BY kind"))
			}
		})
	}
}

func TestANewerFormatIsRefusedAndLeftUntouched(t *testing.T) {
	s := siteWithFixtures(t)
	before := map[string][]byte{}
	for _, path := range []string{s.historyPath(), s.usagePath()} {
		query(t, path, "PRAGMA user_version = 1000")
		before[path] = read(t, path)
	}
	s.Write("newer.json", `{"aiserve": 1000, "messages": [{"role": "user", "content": "hello"}]}`)
	p := s.start()
	Equal(t, p.ask("talk", "hello").Text, "ok")
	Contains(t, p.told(), "history.db: a newer aiserve", "usage.db: a newer aiserve")
	_, err := p.chat(object{"text": "/import newer.json"})
	Contains(t, err, "newer.json: a newer aiserve")
	p.leave()
	for path, content := range before {
		Equal(t, read(t, path), content)
	}
}
