package assistant_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// second adds a model on a server of its own, with more lines for its table.
func (s *user) second(name, more string, scripts ...modeltest.Script) *modeltest.Server {
	server := modeltest.New(s.t, scripts...)
	old, _ := os.ReadFile(s.Path("~/.config/aiserve/config.toml"))
	s.Write("~/.config/aiserve/config.toml", fmt.Sprintf("%s\n[models.%s]\nbase_url = %q\nmodel = 'scripted'\n%s\n", old, name, server.URL, more))
	return server
}

const spentQuota = `{"error":{"type":"insufficient_quota","message":"no credit"}}`

func TestAConversationSwitchesModelWithItsToolHistory(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Call("read_file", `{"path":"price.go"}`), modeltest.Say("A tenth."))
	other := s.second("other", "")
	s.ask("How much is taken off?")
	Contains(t, s.ask("/model").Text, "`other`", "`scripted`", "(this one)")
	Contains(t, s.fails("/model scriptde"), "there is no model", "scripted")
	Contains(t, s.ask("/model other").Text, "goes on with other")
	s.restart()
	s.ask("Sure?")
	Contains(t, other.Last().Body, "tool_calls", "9 / 10", "A tenth.")
	Equal(t, last[event.Usage](s).Model, "other")
	s.ask("/model default")
	s.ask("And back.")
	Contains(t, s.model.Last().Prompt(), "Sure?", "And back.")
	_, err := s.try(t.Context(), command.Message{Text: "By the picker.", Model: "other"})
	OK(t, err)
	Contains(t, other.Last().Question(), "By the picker.")
}

func TestAFailedModelFallsBackDownTheListAndSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.env["AISERVE_FALLBACK"] = "broken,small"
	s.second("broken", "", modeltest.Fail(401, `{"error":"wrong key"}`), modeltest.Fail(401, `{"error":"wrong key"}`))
	small := s.second("small", "context_window = 4096", modeltest.Say("From the small one."), modeltest.Fail(400, `{"error":"not today"}`))
	s.step("to the first that works", func(t *testing.T) {
		s.ask("Old. " + strings.Repeat("word ", 8000))
		s.model.Then(modeltest.Fail(429, spentQuota))
		Equal(t, s.at(s.Marked, "New.").Text, "From the small one.")
		Contains(t, s.notices(), "Falling back to broken", "no credit", "Falling back to small", "wrong key")
		Contains(t, small.Last().Prompt(), "func Total")
		Lacks(t, small.Last().Prompt(), "Old.")
	})

	s.step("the next turn starts from the top", func(t *testing.T) {
		s.ask("The first is well again.")
		Contains(t, s.model.Last().Prompt(), "Old.", "From the small one.")
		s.model.Then(modeltest.Fail(429, spentQuota))
		Contains(t, s.fails("All fail."), "no credit", "wrong key", "not today")
	})

	s.step("not once a reply has begun", func(t *testing.T) {
		s.model.Then(func(w *modeltest.Writer) { w.Text("Half") })
		Equal(t, s.ask("A reply that has begun stays.").Finish, model.Interrupted)
		Equal(t, len(small.Requests()), 2)
	})
}

func TestLocalOnlyCoversFallbackSummariesAndAnotherRootsCode(t *testing.T) {
	t.Parallel()
	s := start(t, "-- ~/secret/.aiserve/config.toml --\nlocal_only = true\n-- ~/secret/a.py --\nA = 1\n")
	s.env["AISERVE_FALLBACK"], s.env["AISERVE_SUMMARY_MODEL"] = "hosted", "hosted"
	hosted := s.second("hosted", "remote = true")
	s.editor.Roots = append(s.editor.Roots, s.Path("~/secret"))
	s.ask("Hello.")
	s.at(s.line("~/secret/a.py", 1), "What is this?")
	s.env["AISERVE_SUMMARY_MODEL"] = ""
	s.ask("/compact")
	s.ask("Now only the summary is left of it.")
	s.env["AISERVE_SUMMARY_MODEL"] = "hosted"
	s.model.Then(modeltest.Fail(429, spentQuota))
	Contains(t, s.fails("And so?"), "no credit", "local_only")
	Contains(t, s.fails("/compact"), "local_only")
	Contains(t, s.fails("/model hosted"), "local_only")
	Equal(t, hosted.Traffic(), "")
}
