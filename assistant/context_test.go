package assistant_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/command"
	"aiserve/assistant/llm/tokens"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestWhatGoesWithACursor(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- cart_test.go --\npackage shop\n\nfunc TestTotal(t *testing.T) {\n\tTotal(nil)\n}\n-- other/x.go --\npackage other\n\nfunc Discounted() {}\n")
	problems := []gather.Diagnostic{{Range: s.Marked.Range, Message: "it is\nunused", Source: "vet"}, {Range: s.line("", 14).Range, Message: "elsewhere"}}
	_, err := s.try(t.Context(), command.Message{Text: "Why?", Location: s.Marked, Diagnostics: problems})
	OK(t, err)
	Equal(t, s.model.Last().Question(), strings.ReplaceAll(`Reported problems:
~~~
cart.go:9: it is unused (vet)
~~~

price.go
~~~go
[line 3]
type Item struct{ Cents int }

// Discounted takes a tenth off.
func Discounted(it Item) int {
	return it.Cents * 9 / 10
}
~~~

cart_test.go
~~~go
[line 3]
func TestTotal(t *testing.T) {
	Total(nil)
}
~~~

cart.go
~~~go
`+s.Read("cart.go")+`~~~

My cursor is on line 9 of cart.go, in Total.

Why?`, "~", "`"))
	Contains(t, s.slices(), "cart.go:5-12 Total (around the cursor", "price.go:5-8 Discounted (used by the selection", "TestTotal (tests Total")
	Contains(t, s.ask("/context").Text, "price.go:5-8 Discounted")
}

func TestAFileGivesTheSameContextHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	clean, messy := start(t, shop), start(t, shop)
	for _, name := range []string{"go.mod", "cart.go", "price.go"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			messy.Write(name, "\uFEFF"+strings.ReplaceAll(messy.Read(name), "\n", "\r\n"))
		})
	}
	Equal(t, messy.sent(messy.Marked, "Why?"), clean.sent(clean.Marked, "Why?"))
}

func TestSignaturesComeBeforeAnyBodyAndTheBudgetHolds(t *testing.T) {
	t.Parallel()
	for _, budget := range []int{40, 150, 600, 1200, 5000} {
		t.Run(fmt.Sprint(budget, " tokens"), func(t *testing.T) {
			t.Parallel()
			s := start(t, "")
			main, library := "from lib import *\ndef main():\n", ""
			for i := range 25 {
				main += fmt.Sprintf("    step%d()\n", i)
				library += fmt.Sprintf("def step%d():\n%s", i, strings.Repeat(fmt.Sprintf("    work(%d, 'of some length')\n", i), 6))
			}
			s.Write("main.py", main)
			s.Write("lib.py", library)
			s.conversation, s.env["AISERVE_CONTEXT_TOKENS"] = "", fmt.Sprint(budget)
			sent := s.sent(s.line("main.py", 3), "?")
			if bodies := strings.Count(sent, "work("); bodies > 0 && strings.Count(sent, "def step") < 25 || budget == 5000 && bodies != 150 {
				t.Errorf("with %d tokens:\n%s", budget, sent)
			}
			if total := slice.Total(s.slices()); total > budget || tokens.Estimate(sent) > budget+50 {
				t.Errorf("%d tokens were sent, counted as %d, with a budget of %d", tokens.Estimate(sent), total, budget)
			}
			Contains(t, sent, "    step0()")
		})
	}
}

func TestAFollowUpRepeatsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.step("nothing has changed", func(t *testing.T) {
		s.at(s.Marked, "Explain.")
		Lacks(t, s.sent(s.Marked, "And why?"), "```")
	})

	s.step("lines have only moved", func(t *testing.T) {
		s.Replace("price.go", "package shop\n", "package shop\n\n// Lines that only move the rest.\n\n")
		Equal(t, s.sent(nil, "So?"), "So?")
	})

	s.step("a body has changed", func(t *testing.T) {
		// The same size and the same time: only reading the file shows it.
		before, _ := os.Stat(s.Path("price.go"))
		s.Replace("price.go", "9 / 10", "8 / 10")
		OK(t, os.Chtimes(s.Path("price.go"), before.ModTime(), before.ModTime()))
		sent := s.sent(nil, "So?")
		Contains(t, sent, "price.go (it has changed", "8 / 10")
		Lacks(t, sent, "func Total", "type Item")
		Equal(t, s.sent(nil, "So?"), "So?")
	})

	s.step("it has changed back", func(t *testing.T) {
		s.Replace("price.go", "8 / 10", "9 / 10")
		Contains(t, s.sent(s.Marked, "Back again?"), "9 / 10")
	})

	s.step("the declaration and then the file are gone", func(t *testing.T) {
		s.open("price.go", "package shop\n\ntype Item struct{ Cents int }\n")
		Contains(t, s.sent(nil, "So?"), "Discounted in price.go no longer exists")
		s.editor = s.Editor()
		OK(t, os.Remove(s.Path("price.go")))
		Contains(t, s.sent(nil, "So?"), "price.go no longer exists")
		Equal(t, s.sent(nil, "So?"), "So?")
	})

	s.step("each request extends the last", func(t *testing.T) {
		requests := s.model.Requests()
		for i, request := range requests[1:] {
			Equal(t, request.Messages[:len(requests[i].Messages)], requests[i].Messages)
		}
	})
}

func TestABodyThatOnlyGrowsOrShrinksIsSentAgain(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\ndef f():\n    $0one()\n    two()\n")
	s.at(s.Marked, "Explain.")
	s.Write("a.py", "def f():\n    one()\n    two()\n    three()\n")
	Contains(t, s.sent(nil, "So?"), "three()")
	s.Write("a.py", "def f():\n    one()\n")
	Contains(t, s.sent(nil, "So?"), "def f():\n    one()\n```")
}

func TestASliceIsSentAgainOnceItsTurnIsTrimmed(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.model.SetWindow(3000)
	s.env["AISERVE_AUTO_COMPACT"] = "false"
	for i := range 15 {
		s.at(s.Marked, fmt.Sprint(i, strings.Repeat(" so", 150)))
		Equal(t, strings.Count(s.model.Last().Prompt(), "9 / 10"), 1)
	}
	Lacks(t, s.model.Last().Prompt(), "\n0 so")
}

func TestChangesOnDiskAndBranchSwitchesAreSeen(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.step("the branch is named", func(t *testing.T) {
		s.Git("init", "-q", "-b", "trunk")
		s.Git("add", ".")
		s.Git("commit", "-qm", "first")
		Contains(t, s.sent(s.Marked, "Explain."), "Git branch: trunk")
	})

	s.step("a switch is seen", func(t *testing.T) {
		s.Git("checkout", "-qb", "sale")
		s.Git("mv", "price.go", "sale.go")
		s.Replace("sale.go", "9 / 10", "1 / 2")
		s.conversation = ""
		sent := s.sent(s.Marked, "Explain.")
		Contains(t, sent, "Git branch: sale", "sale.go\n", "1 / 2")
		Lacks(t, sent, "9 / 10")
		Eventually(t, "the changed files", func() bool {
			s.conversation = ""
			return strings.Contains(s.sent(s.Marked, "Explain."), "Changed files: price.go, sale.go")
		})
	})

	s.step("an unsaved file is seen", func(t *testing.T) {
		s.open("unsaved.go", "package shop\n\nfunc Extra() int { return Total(nil) + 4242 }\n")
		Contains(t, s.sent(s.Marked, "Explain."), "4242")
	})
}

func TestABufferThatWasNotEditedYieldsToANewerFile(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.open("price.go", s.Read("price.go"))
	s.open("cart.go", s.Read("cart.go"))
	s.Replace("price.go", "9 / 10", "1 / 2")
	s.Replace("cart.go", "// Total", strings.Repeat("var moved int\n", 9)+"// Total")
	Contains(t, s.sent(s.Marked, "Explain."), "1 / 2", "line 18 of cart.go, in Total")
}

func TestAQuestionWithNoSelectionFindsItsCode(t *testing.T) {
	t.Parallel()
	s := start(t, shop+`-- net/client.go --
package net

func Get(url string) {}

// withRetry calls again after a failure.
func withRetry(call func() error) { backoff() }
-- stock.py --
# 计算库存数量
def count(): pass
`)
	s.step("by its words", func(t *testing.T) {
		sent := s.sent(nil, "Where are retries handled?")
		Contains(t, sent, "net/: client.go", "func withRetry(call func() error) { backoff() }")
		Lacks(t, sent, "func Get", "func Total")
		Equal(t, s.sent(nil, "Can you list some items that go in a cart, in French words?"), "Can you list some items that go in a cart, in French words?")
		Contains(t, s.sent(nil, "And what does Discounted do?"), "9 / 10")
	})

	s.step("in Chinese, or in the README", func(t *testing.T) {
		s.conversation = ""
		Contains(t, s.sent(nil, "库存是在哪里计算的？"), "def count()")
		s.Write("README.md", "A shop.\n")
		s.conversation = ""
		Lacks(t, s.sent(nil, "hi"), "func ", "A shop.")
		Contains(t, s.sent(nil, "What does this project do?"), "README.md\n```\nA shop.")
	})
}

func TestHowATaskIsCheckedDoesNotChooseItsCode(t *testing.T) {
	t.Parallel()
	const archive = "-- runner.py --\ndef run_failing_tests(): return 'pytest'\n-- tax.py --\ndef round_tax(): return 7\n"
	for task, want := range map[string][]string{
		"The tests are failing. Find the bug, fix it and run `python -m pytest -q`.": nil,
		"Tax is not rounded. Fix that, then run pytest.":                             {"tax.py"},
		"Where does it run failing tests?":                                           {"runner.py"},
	} {
		t.Run(task, func(t *testing.T) {
			s := start(t, archive)
			Contains(t, s.sent(nil, task), "runner.py tax.py")
			var paths []string
			for _, each := range s.slices() {
				if len(each.Lines) > 0 {
					paths = append(paths, each.Path)
				}
			}
			Equal(t, paths, want)
		})
	}
}

func TestAwkwardFilesCostLittleAndStallNothing(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- notes.md --\n```\nfenced\n```\n")
	s.step("a link loop and a closed folder", func(t *testing.T) {
		s.Write("bundle.js", strings.Repeat("var a=1;", 320_000)+"needle();"+strings.Repeat("var b=2;", 320_000))
		s.Write("image.go", "package shop\x00\x00func Discounted() {}")
		s.Link("loop", s.Root)
		OK(t, os.Mkdir(s.Path("closed"), 0))
		Contains(t, s.sent(s.Marked, "Explain."), "9 / 10")
	})

	s.step("a minified bundle", func(t *testing.T) {
		middle := workspace.Position{Character: 8 * 320_000}
		sent := s.sent(&workspace.Location{URI: s.URI("bundle.js"), Range: workspace.Range{Start: middle, End: middle}}, "Explain.")
		Contains(t, sent, "needle()")
		if tokens.Estimate(sent) > 6000 || tokens.Estimate(s.sent(nil, "@bundle.js")) > 6000 {
			t.Error("the bundle broke the budget")
		}
	})

	s.step("a binary file and a fenced one", func(t *testing.T) {
		s.at(s.line("image.go", 1), "Explain.")
		Contains(t, s.notices(), "image.go was not sent: it is a binary file")
		Contains(t, s.sent(s.line("notes.md", 900), "Explain."), "````\n```\nfenced\n```\n````")
	})

	s.step("an untitled buffer", func(t *testing.T) {
		s.editor = s.editor.Open(workspace.Document{URI: "untitled:Untitled-1", LanguageID: "python", Text: "def draft():\n    pass\n"})
		Contains(t, s.sent(&workspace.Location{URI: "untitled:Untitled-1"}, "Explain."), "untitled:Untitled-1\n```python\ndef draft()")
	})
}

func TestANameThatHasJustMovedWithinAnImportedPackageIsFound(t *testing.T) {
	t.Parallel()
	s := start(t, "-- go.mod --\nmodule m\n-- main.go --\npackage main\n\nimport \"m/tax\"\n\nfunc main() { $0tax.Rate() }\n"+
		"-- tax/a.go --\npackage tax\n\nfunc Rate() int { return 7 }\n-- tax/b.go --\npackage tax\n")
	for i := range 3000 { // too many to check before every question
		s.Write(fmt.Sprintf("data/%d/a", i), "")
	}
	Eventually(t, "the index", func() bool { return s.assistant.Status(s.editor).Index.Ready })
	Contains(t, s.sent(s.Marked, "Explain."), "return 7")
	s.Write("tax/a.go", "package tax\n")
	s.Write("tax/b.go", "package tax\n\nfunc Rate() int { return 8 }\n")
	s.conversation = ""
	Contains(t, s.sent(s.Marked, "Explain."), "return 8")
}

func TestAQuestionFindsTheDeclarationThatItNamesAmongBetterMatches(t *testing.T) {
	t.Parallel()
	for question, want := range map[string]string{"What does match_file do?": "'one'", "What is isTo?": "'two'", "Which file has `match`?": "'three'"} {
		t.Run(question, func(t *testing.T) {
			t.Parallel()
			s := start(t, "-- deep/tests/a.py --\ndef match_file(): return 'one'\ndef isTo(): return 'two'\ndef match(): return 'three'\n")
			for i := range 30 {
				s.Write(fmt.Sprintf("match/file%d.py", i), "# Match a file.\ndef file_match(): return match_a_file\n")
			}
			s.conversation = ""
			Contains(t, s.sent(nil, question), want)
		})
	}
}
