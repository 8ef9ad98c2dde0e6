package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/code/gather"
	"aiserve/assistant/command"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestOnlyRealMentionsCountTowardsTheLimit(t *testing.T) {
	t.Parallel()
	s := start(t, "-- real.txt --\nthe real one\n")
	s.step("words that name nothing", func(t *testing.T) {
		Contains(t, s.sent(nil, strings.Repeat("@Override ", 199)+"@real.txt"), "the real one")
		Lacks(t, s.notices(), "looked up")
		s.sent(nil, strings.Repeat("@Override ", 200)+"@real.txt")
		Contains(t, s.notices(), "Only the first 200 words")
	})

	s.step("too many files", func(t *testing.T) {
		var question string
		for i := 1; i <= 21; i++ {
			s.Write(fmt.Sprintf("f%d.txt", i), fmt.Sprintf("text %d.\n", i))
			question += fmt.Sprintf("@f%d.txt ", i)
		}
		sent := s.sent(nil, question)
		Contains(t, sent, "text 20.")
		Lacks(t, sent, "text 21.")
		Contains(t, s.notices(), "@f21.txt and any later mentions were not sent")
	})
}

func TestMentions(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- docs/my notes.md --\none\ntwo\nthree\n-- a/same.txt --\n-- b/same.txt --\n-- .env --\nA=canary\n")
	s.Git("init", "-q")
	s.Git("add", ".")
	s.Git("commit", "-qm", "first")
	s.Replace("price.go", "tenth", "tithe")
	s.Write(".env", "A=canary-too\n")
	s.Write("fresh.txt", "brand new\n")
	for question, want := range map[string][2]string{
		"See @price.go.":               {"9 / 10", "func Total"},
		`See (@"my notes.md":2-3)`:     {"two\nthree", "\none"},
		"看看@docs/里面有什么":                {"three", "9 / 10"},
		"What is @Discounted's point?": {"type Item", "func Total"},
		"And @shop.Total?":             {"return sum", "canary"},
		"Review @diff":                 {"+// Discounted takes a tithe", "canary"},
		"Review @diff again":           {"+brand new", ".env"},
		"Not `@price.go` or @types/x":  {"@types/x", "mentioned"},
	} {
		s.step(question, func(t *testing.T) {
			s.conversation = ""
			sent := s.sent(nil, question)
			Contains(t, sent, want[0], question)
			Lacks(t, sent+fmt.Sprint(s.slices()), want[1])
		})
	}
	Lacks(t, s.sent(nil, "@.env @same.txt @price.go:99 @diagnostics @../home"), "canary")
	Contains(t, s.notices(), "@.env was not sent: files of its kind hold secrets", "a/same.txt or b/same.txt", "has 8 lines", "no diagnostics")

	s.step("diagnostics", func(t *testing.T) {
		_, err := s.try(t.Context(), command.Message{Text: "@diagnostics", Diagnostics: []gather.Diagnostic{
			{URI: s.URI("price.go"), Message: "too cheap"}, {URI: s.URI(".env"), Message: "canary is unquoted"},
		}})
		OK(t, err)
		Contains(t, s.model.Last().Question(), "price.go:1: too cheap")
		Lacks(t, s.model.Traffic(), "canary")
	})
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"/cl": "/clear", "see @di": "@diff @diagnostics @Discounted", "@pri": "@Print @price.go", "@do": `@docs/ @"docs/my notes.md"`,
		"@.en": "", "me@pri": "",
	} {
		t.Run(typed, func(t *testing.T) {
			t.Parallel()
			s := start(t, shop+"-- docs/my notes.md --\n-- .env --\n")
			items, err := s.assistant.Complete(t.Context(), s.editor, nil, "", typed)
			OK(t, err)
			var got []string
			for _, item := range items {
				got = append(got, item.Text)
			}
			Equal(t, strings.Join(got, " "), want)
		})
	}
}
