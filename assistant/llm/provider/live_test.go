package provider

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"aiserve/assistant/llm/model"
	. "aiserve/assistant/workspace/workspacetest"
)

var (
	liveTable = flag.String("live", "", "the lines of a [models.NAME] table for a real server, divided by semicolons")
	liveImage = flag.String("image", "", "a PNG file to ask it about")
)

// TestLive asks a real server for what the mocks only imitate. It logs the answers for a person to judge.
func TestLive(t *testing.T) {
	if *liveTable == "" {
		t.Skip("needs -live")
	}
	e := mustFind(t, settingsOf(t, "[models.live]\nmax_tokens = 24\ntemperature = 0\nreasoning_effort = 'none'\n"+strings.ReplaceAll(*liveTable, ";", "\n")), "live")
	t.Logf("%s: %s, window %d, refuses images %v", e.ID(), e.preset.Title, e.Window, e.RefusesImages())
	ask := func(t *testing.T, c *conversation, question string) error {
		c.Tools, c.Messages[len(c.Messages)-1].Text = nil, question
		err := c.step(t, e.Model())
		t.Logf("%q %+v %v", c.text, c.reply, err)
		return err
	}
	t.Run("chat", func(t *testing.T) {
		c := newConversation()
		OK(t, ask(t, c, "What is the capital of France? Answer with one word."))
		Contains(t, c.text, "Paris")
		Equal(t, []any{c.reply.Finish, c.reply.Usage.Input > 0, c.reply.Usage.Output > 0}, []any{model.Stop, true, true})
		OK(t, ask(t, c, "Write a long story about that city."))
		Equal(t, c.reply.Finish, model.Length)
	})
	t.Run("a call", func(t *testing.T) {
		c := newConversation()
		c.Messages[1].Text, c.MaxTokens = "Which file is in the folder src?", 80
		c.Tools[0].Parameters = map[string]any{"type": "object", "required": []string{"path"}, "properties": map[string]any{"path": map[string]any{"type": "string"}}}
		if err := c.step(t, e.Model()); model.RefusesTools(err) {
			t.Skip(err)
		}
		t.Logf("%q %+v", c.text, c.reply)
		Equal(t, len(c.reply.Calls), 1)
		OK(t, c.step(t, e.Model()))
		t.Logf("after the result: %q %+v", c.text, c.reply)
	})
	t.Run("reasoning", func(t *testing.T) {
		c := newConversation()
		c.Effort = "low"
		OK(t, ask(t, c, "What is 17 times 23?"))
		t.Logf("%q", c.reasoning)
		if c.reasoning == "" {
			t.Skip("it showed none")
		}
		Lacks(t, c.text, "<think>")
	})
	t.Run("another provider's calls", func(t *testing.T) {
		c := withForeignCalls()
		if err := c.step(t, e.Model()); model.RefusesTools(err) {
			t.Skip(err)
		} else {
			OK(t, err)
		}
	})
	t.Run("overflow", func(t *testing.T) {
		refusal, ok := errors.AsType[*model.ServerError](ask(t, newConversation(), strings.Repeat("one two ", e.Window)))
		Equal(t, ok && refusal.Overflowed(), true)
	})
	t.Run("image", func(t *testing.T) {
		data, err := os.ReadFile(*liveImage)
		if err != nil {
			t.Skip("needs -image")
		}
		c := newConversation()
		c.Messages[1].Images = []model.Image{{Type: "image/png", Data: data}}
		if err := ask(t, c, "What shape and colour is in the image?"); e.RefusesImages() && err != nil {
			Contains(t, e.Explain(err), "may take no images")
		} else {
			OK(t, err)
		}
	})
	t.Run("fill", func(t *testing.T) {
		filler, ok := e.Filler()
		if !ok {
			t.Skip("it has none")
		}
		text, reply, err := filler.Fill(t.Context(), model.Gap{Before: "def add(a, b):\n    return", After: "\n", Files: []model.File{{Path: "a.py", Text: "x = 1"}}, MaxTokens: 8})
		t.Logf("%q %+v %v", text, reply, err)
		if errors.Is(err, model.ErrNoFill) {
			t.Skip(err)
		}
		OK(t, err)
		Equal(t, reply.Usage.Output > 0, true)
	})
}
