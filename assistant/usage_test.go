package assistant_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tiktoken-go/tokenizer"

	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestTheBudgetWarnsThenStopsInEveryWindowAndInsideALoop(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	paid := s.second("paid", "price = {input = 1000, cached = 100, output = 2000}") // $0.26 for each scripted reply
	s.step("inside a loop", func(t *testing.T) {
		s.env["AISERVE_DAILY_BUDGET"] = "0.9"
		s.ask("/model paid")
		s.ask("One.")
		Contains(t, last[event.Usage](s).Summary, "900 in (800 cached), 40 out, $0.26 · paid")
		Lacks(t, s.notices(), "daily_budget")
		for i := range 9 {
			paid.Then(modeltest.Call("search", fmt.Sprintf(`{"query":"word%d"}`, i)))
		}
		Contains(t, s.fails("Look around."), "budget is used up", "$1.04 of $0.90")
		Contains(t, s.notices(), "86% of daily_budget")
		Equal(t, len(paid.Requests()), 4)
	})

	s.step("in another window", func(t *testing.T) {
		window := start(t, "")
		window.env["HOME"], window.env["AISERVE_DAILY_BUDGET"] = s.Home, "0.9"
		window.restart()
		window.ask("/model paid")
		Contains(t, window.fails("Elsewhere."), "budget is used up")
		Contains(t, window.ask("/usage").Text, "paid", "3,600", "$1.04", "█", filepath.Base(s.Root), "115% of daily_budget")
		Equal(t, len(paid.Requests()), 4)
	})
}

func TestAnUnknownPriceIsNeverZeroAndTokensCoverIt(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.env["AISERVE_DAILY_BUDGET"] = "5"
	s.ask("One.")
	Contains(t, s.notices(), "price of scripted is unknown")
	Equal(t, last[event.Usage](s).Cost, nil)
	s.env["AISERVE_DAILY_TOKENS"] = "1000"
	s.ask("Two.")
	Contains(t, s.notices(), "94% of daily_tokens")
	Contains(t, s.fails("Three."), "1,880 of 1,000 tokens")
}

func TestAHostedModelOfUnknownPriceCountsAtAnAssumedOne(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.second("hosted", "remote = true")
	s.env["AISERVE_DAILY_BUDGET"] = "0.01" // Each scripted reply counts $0.0057.
	s.ask("/model hosted")
	s.ask("One.")
	Contains(t, s.notices(), "price of hosted is unknown", "$15 for a million tokens in and $75 out")
	Equal(t, last[event.Usage](s).Cost, nil)
	s.ask("Two.")
	s.restart()
	Contains(t, s.fails("Three."), "budget is used up", "$0.0114 of that at an assumed price")
}

func TestAReplyWithNoReportedUsageIsCountedByEstimate(t *testing.T) {
	t.Parallel()
	s := start(t, "", func(w *modeltest.Writer) { w.Text(strings.Repeat("word ", 100)) })
	Equal(t, s.ask("One.").Usage, model.Usage{})
	Contains(t, last[event.Usage](s).Summary, "about ")
	report, err := s.assistant.Usage(1)
	OK(t, err)
	Equal(t, report.Total.Input > 500 && report.Total.Output >= 100 && report.Total.Estimated == 1, true)
}

func TestABudgetThatCannotBeReadStopsAndNoBudgetOnlyWarns(t *testing.T) {
	t.Parallel()
	s := start(t, "-- ~/.local/state/aiserve/usage.db --\nthese are somebody's notes, and no database at all\n")
	Equal(t, s.ask("One.").Text, "ok")
	Contains(t, s.notices(), "could not be recorded")
	s.env["AISERVE_DAILY_TOKENS"] = "100000"
	Contains(t, s.fails("Two."), "cannot be read", "usage.db")
}

func TestAnIdenticalRequestIsAnsweredFromStorage(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Say("First."), modeltest.Say("Afresh."))
	s.env["AISERVE_ANSWER_CACHE"] = "true"
	anew := func(location *workspace.Location, text string) string {
		s.conversation = ""
		return s.at(location, text).Text
	}
	s.step("until it is retried", func(t *testing.T) {
		anew(s.Marked, "/explain")
		s.restart()
		Equal(t, anew(s.Marked, "/explain"), "First.")
		Contains(t, s.notices()+last[event.Usage](s).Summary, "stored answer", "from the answer cache")
		Equal(t, s.ask("/retry").Text, "Afresh.")
		Equal(t, anew(s.Marked, "/explain"), "Afresh.")
		Equal(t, len(s.model.Requests()), 2)
	})

	s.step("not once the code or the settings have changed", func(t *testing.T) {
		s.Replace("price.go", "9 / 10", "8 / 10")
		Equal(t, anew(s.Marked, "/explain"), "ok")
		s.env["AISERVE_TEMPERATURE"] = "1"
		anew(s.Marked, "/explain")
		Equal(t, len(s.model.Requests()), 4)
	})

	for text, script := range map[string]modeltest.Script{
		"Cut off":     func(w *modeltest.Writer) { w.Text("Half"); w.Finish("length") },
		"With a tool": modeltest.Call("list_dir", `{"path":"."}`),
		"/edit so":    modeltest.Say("I will not."),
	} {
		s.step(text, func(t *testing.T) {
			s.model.Then(script)
			anew(s.Marked, text)
			before := len(s.model.Requests())
			anew(s.Marked, text)
			Equal(t, len(s.model.Requests()), before+1)
		})
	}
}

func TestTheEstimateIsCorrectedFromReportedUsage(t *testing.T) {
	t.Parallel()
	for _, percent := range []int{70, 100, 200} {
		t.Run(fmt.Sprint("the server counts ", percent, "% of it"), func(t *testing.T) {
			t.Parallel()
			s, largest := start(t, ""), 0
			s.model.SetWindow(16000)
			s.env["AISERVE_AUTO_COMPACT"] = "false"
			for i := range 40 {
				s.model.Then(func(w *modeltest.Writer) {
					w.Text("ok")
					w.Event(fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`, percent*tokens.Estimate(s.model.Last().Body)/100))
				})
				s.ask(fmt.Sprint(i, strings.Repeat(" word", 500)))
				largest = max(largest, percent*tokens.Estimate(s.model.Last().Body)/100)
			}
			if largest < 9000 || largest > 12000 {
				t.Errorf("the largest request had %d tokens", largest)
			}
		})
	}
}

func TestTwentyTurnsWithToolsMostlyExtendTheRequestBefore(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	for i := range 20 {
		s.Write(fmt.Sprintf("part%d.txt", i), strings.Repeat(fmt.Sprintf("line of part %d\n", i), 200))
		s.model.Then(modeltest.Call("read_file", fmt.Sprintf(`{"path":"part%d.txt"}`, i)), modeltest.Say(strings.Repeat("Some words. ", 60)))
		s.at(s.Marked, fmt.Sprint("Question ", i))
	}
	shared, total, before := 0, 0, ""
	for _, request := range s.model.Requests() {
		input := gjson.Get(request.Body, "tools").Raw + gjson.Get(request.Body, "messages").Raw
		n := 0
		for n < len(before) && input[n] == before[n] {
			n++
		}
		shared, total, before = shared+n, total+len(input), input
	}
	t.Logf("%.1f%% is a prefix of the request before", 100*float64(shared)/float64(total))
	Equal(t, shared*10 >= total*9, true)
}

func TestAGreetingIsCheap(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.ask("hi")
	codec, _ := tokenizer.Get(tokenizer.Cl100kBase)
	count, _ := codec.Count(s.model.Last().Body)
	size := len(s.model.Last().Body)
	t.Log(count, "tokens in", size, "bytes")
	Equal(t, size < 10_000, true)
}
