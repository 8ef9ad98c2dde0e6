package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aiserve/assistant/agent/prompt"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/session/history"
	. "aiserve/assistant/workspace/workspacetest"
)

func imported(t *testing.T, dir, text string) (string, []history.Entry, error) {
	path := filepath.Join(dir, "talk.json")
	OK(t, os.WriteFile(path, []byte(text), 0o600))
	return Read(path)
}

func FuzzWhatIsImportedCanBeSentAndExported(f *testing.F) {
	const user = `{"role":"user","content":"q"}`
	for _, messages := range []string{
		`{"role":"system","content":"s"},{"role":"User","content":[{"type":"text","text":"q"},{"image_url":{"url":"data:;base64,AA=="}}]}`,
		user + `,{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"run"}}]},{"role":"tool","tool_call_id":"a","content":"r"}`,
		user + `,{"role":"assistant","content":"one"},{"role":"assistant","content":"two"}`,
		user + `,{"role":"assistant","content":"one"},{"role":"user","kind":"note","content":"n"},{"role":"assistant","content":"two"}`,
		user + `,{"role":"user","kind":"feedback","content":" "}`,
		`{"role":"user","content":"q","at":"9999-12-31T23:59:59-23:00"}`,
	} {
		f.Add("[" + messages + "]")
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		title, entries, err := imported(t, dir, text)
		if err != nil {
			return
		}
		messages := prompt.Past{System: "rules", Turns: history.AllTurns(entries)}.Messages("", false)
		for i, message := range messages[1:] {
			if message.Role == messages[i].Role && message.Role != model.ToolResult || strings.TrimSpace(message.Text) == "" && len(message.Calls) == 0 {
				t.Fatalf("a strict server would refuse %+v", messages)
			}
		}
		for _, entry := range entries {
			if year := entry.Head().At.UTC().Year(); year < 1970 || year > 9999 {
				t.Fatalf("no list of conversations could be written with %v", entry.Head().At)
			}
		}
		exported := JSON(title, entries)
		title, entries, err = imported(t, dir, exported)
		OK(t, err)
		Equal(t, JSON(title, entries), exported)
	})
}

func TestAnAmendedTurnIsExportedWithNoResultOfACallThatItLacks(t *testing.T) {
	t.Parallel()
	Lacks(t, JSON("", []history.Entry{
		&history.Question{Header: history.Header{ID: "q", Text: "why?"}},
		&history.Answer{Header: history.Header{Turn: "q"}, Calls: []model.Call{{ID: "a", Name: "run"}}},
		&history.Result{Header: history.Header{Turn: "q", Text: "output"}, CallID: "a"},
		&history.Amend{Header: history.Header{Turn: "q", Text: "because"}},
	}), `"tool"`)
}

func TestWhatTheUserHasTypedDuringATurnIsExportedAsTheirs(t *testing.T) {
	t.Parallel()
	exported := JSON("", []history.Entry{
		&history.Question{Header: history.Header{ID: "q", Text: "why?"}},
		&history.Feedback{Header: history.Header{Turn: "q", Text: "be brief"}, FromUser: true},
		&history.Feedback{Header: history.Header{Turn: "q", Text: "the check fails"}},
	})
	_, entries, err := imported(t, t.TempDir(), exported)
	OK(t, err)
	Contains(t, Markdown("", entries), "## You\n\nbe brief")
	Lacks(t, Markdown("", entries), "the check fails")
}
