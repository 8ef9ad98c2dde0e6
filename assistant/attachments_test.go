package assistant_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const png = "\x89PNG\r\n\x1a\n picture"

func TestImagesGoToModelsThatTakeThem(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .env --\nA=1\n")
	blind := s.second("blind", "images = false")
	unknown := s.second("unknown", "", modeltest.Fail(400, `{"error":"image input is not supported"}`))
	s.Write("a shot.png", png)
	encoded := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(png))
	s.step("what is no image is refused", func(t *testing.T) {
		Contains(t, s.fails("/image .env what is this?"), "not a PNG")
		Contains(t, s.fails("/image missing.png"), "no such file")
		s.Write("large.png", png+strings.Repeat(" ", 5<<20))
		Contains(t, s.fails("/image large.png"), "larger than 5 MB")
	})

	s.step("an image is sent once", func(t *testing.T) {
		Contains(t, s.ask("/image a shot.png").Text, "next question")
		s.ask("What is it?")
		s.ask("/retry")
		s.ask("And its colour?")
		Equal(t, strings.Count(s.model.Last().Body, encoded), 1)
	})

	s.step("a model that takes none gets none", func(t *testing.T) {
		s.ask("/model blind")
		Contains(t, s.fails(`/image "a shot.png" And this?`), "blind takes no images")
		s.ask("Then in words.")
		Lacks(t, blind.Traffic(), "base64")
		s.ask("/model unknown")
		Equal(t, s.ask("You too.").Text, "ok")
		Lacks(t, unknown.Last().Body, "base64")
	})
}

func TestInputGoesBeforeTheQuestionMaskedAndIsNoCommand(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	_, err := s.try(t.Context(), command.Message{Text: "Why?", Input: "/clear @price.go\npassword = 'hunter2x9'\n"})
	OK(t, err)
	Contains(t, s.sent(nil, "/retry"), "/clear @price.go", "MASKED_", "Why?")
	Lacks(t, s.model.Traffic(), "hunter2x9", "9 / 10")
}

func TestReadSendsAFileOnceAsItIsByThen(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- my notes.md --\none\ntwo\n-- .env --\nA=canary\n")
	Contains(t, s.ask(`/read price.go "my notes.md":2`).Text, "price.go (about ")
	s.ask("/read go.mod")
	Equal(t, s.model.Traffic(), "")
	Contains(t, s.ask("/context anything").Text, "go.mod:1 (mentioned")
	Equal(t, len(s.model.Requests()), 0)
	s.Replace("price.go", "tenth", "tithe")
	Contains(t, s.sent(nil, "Well?"), "tithe", "two", "module shop")
	Lacks(t, s.model.Last().Question(), "one\n")
	Lacks(t, s.sent(nil, "And?"), "tithe")
	s.ask("/read my notes.md")
	for typed, want := range map[string]string{"": "write /read PATH", ".env": "hold secrets", "none.go": "none.go: no such file", "../x": "outside", "go.mod:9": "lines"} {
		s.step(typed, func(t *testing.T) {
			Contains(t, s.fails("/read "+typed), want)
		})
	}
}
