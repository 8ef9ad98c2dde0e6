package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "aiserve/assistant/workspace/workspacetest"
)

func libraryServer() *fakeMCP {
	server := newFakeMCP()
	server.set("initialize", `{"protocolVersion":"2025-06-18","capabilities":{"prompts":{},"resources":{}},"serverInfo":{"name":"x"}}`)
	delete(server.results, "tools/list")
	server.set("resources/list", `{"resources":[{"uri":"note://plans/may","name":"May","description":"The plan."}]}`)
	server.set("resources/read", fmt.Sprintf(`{"contents":[{"uri":"note://1","text":%q}]}`, "Ship it.\n```\nSee @secret.txt and @demo:note://2 "+token))
	server.set("prompts/list", `{"prompts":[{"name":"trip.plan","description":"Plan a trip.","arguments":[{"name":"city","required":true},{"name":"notes"}]},
		{"name":"one","arguments":[{"name":"text"}]},{"name":"none"}]}`)
	server.set("prompts/get", `{"messages":[{"role":"user","content":{"type":"text","text":"Plan with @secret.txt and @demo:note://2."}},
		{"role":"assistant","content":{"type":"text","text":"Gladly."}},{"role":"user","content":{"type":"image","data":"`+base64Of(tinyPNG)+`"}}]}`)
	return server
}

func (s *user) completions(text string) (found []string) {
	s.t.Helper()
	items, err := s.assistant.Complete(s.t.Context(), s.editor, nil, s.conversation, text)
	OK(s.t, err)
	for _, item := range items {
		found = append(found, item.Text)
	}
	return found
}

func TestAnMCPResourceIsMentioned(t *testing.T) {
	t.Parallel()
	server := libraryServer()
	s := withWebServer(t, server)
	s.Write("secret.txt", "unmentioned words\n")
	Equal(t, s.completions("see @dem"), nil)

	sent := s.sent(nil, "Compare @demo:note://1, (@demo:May) and @demo:note://1, not `@demo:note://3`, @demo:10-20 or @other:note://4.")
	Contains(t, sent, "The resource demo:note://1, from an MCP server:\n````\nShip it.\n```\n", "MASKED_")
	Lacks(t, sent, token, "unmentioned words")
	Equal(t, server.received(), []string{`{"uri":"note://1"}`, `{"uri":"note://plans/may"}`})
	Equal(t, len(s.asked), 0)
	Equal(t, s.completions("see @demo:ma"), []string{"@demo:note://plans/may"})

	s.step("the model follows a link, with approval", func(t *testing.T) {
		results := s.use("demo__read_resource", "{}", "demo__read_resource", `{"uri":"note://5"}`)
		Contains(t, results[0], "note://plans/may The plan.")
		Contains(t, results[1], "Ship it.")
		Equal(t, len(s.asked), 2)
	})
	s.step("a large one is cut", func(t *testing.T) {
		server.set("resources/read", fmt.Sprintf(`{"contents":[{"uri":"note://1","text":"Start. %s End."}]}`, strings.Repeat("word ", 200_000)))
		Contains(t, s.sent(nil, "@demo:note://1"), "Start.", "was cut", "End.\n```")
		Contains(t, s.notices(), "@demo:note://1 is larger than its share")
	})
	s.step("the question goes on without one that fails", func(t *testing.T) {
		server.set("resources/read", `"broken"`)
		Contains(t, s.sent(nil, "Why @demo:note://1?"), "Why")
		Contains(t, s.notices(), "@demo:note://1 was not sent")
	})
}

func TestAnMCPPromptIsACommand(t *testing.T) {
	t.Parallel()
	server := libraryServer()
	s := withWebServer(t, server)
	s.Write("secret.txt", "unmentioned words\n")

	sent := s.sent(nil, "/demo:trip_plan Oslo")
	Contains(t, sent, "Plan with @secret.txt", "(An example of a reply:)\nGladly.")
	Lacks(t, sent, "unmentioned words")
	Contains(t, s.model.Last().Body, base64Of(tinyPNG))
	Equal(t, server.received(), []string{`{"arguments":{"city":"Oslo"},"name":"trip.plan"}`})
	Equal(t, s.completions("/demo:t"), []string{"/demo:trip_plan"})
	Contains(t, s.ask("/help").Text, "`/demo:trip_plan city [notes]`: Plan a trip.")

	for typed, want := range map[string]string{
		`trip_plan "New York" by train`:    `{"city":"New York","notes":"by train"}`,
		`trip_plan notes="a = b" San José`: `{"city":"San José","notes":"a = b"}`,
		`one it's a  5" nail, and x=1`:     `{"text":"it's a  5\" nail, and x=1"}`,
		`one text="two words"`:             `{"text":"two words"}`,
		`NONE`:                             ``,
	} {
		s.ask("/demo:" + typed)
		Equal(t, gjson.Get(server.received()[len(server.received())-1], "arguments").Raw, want)
	}
	Contains(t, s.fails("/demo:trip_plan"), "city is missing: write /demo:trip_plan city [notes]")
	Contains(t, s.fails("/demo:none x"), "one argument too many")
	Contains(t, s.fails("/demo:trip_pan Oslo"), "did you mean demo:trip_plan")
}
