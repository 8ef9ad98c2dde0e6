package assistant_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const ownFolder = "~/.config/aiserve/"

func (s *user) install(name, text string) {
	s.Write(name, text)
	OK(s.t, os.Chmod(s.Path(name), 0o755))
}

// installExample saves an example as Windows would.
func (s *user) installExample(name string) {
	text, err := os.ReadFile(filepath.Join("../examples", name))
	OK(s.t, err)
	s.install(ownFolder+name, "\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n"))
}

func (s *user) actions() (titles []string) {
	for _, command := range s.assistant.Commands(s.editor, nil) {
		titles = append(titles, command.Action)
	}
	return titles
}

func TestAPromptFileIsACommandAndAnAction(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- .aiserve/prompts/Say It.md --\n\nSay $ARGUMENTS twice.\n")
	s.step("a question", func(t *testing.T) {
		s.installExample("prompts/security.md")
		Contains(t, s.sent(s.Marked, "/security in the loop"), "func Total(", "security flaws", "say so.\n\nin the loop")
		Equal(t, slices.Contains(s.actions(), "Check for security flaws"), true)
		Contains(t, s.sent(nil, "/say-it $ARGUMENTS"), "Say $ARGUMENTS twice.")
		Contains(t, s.ask("/help").Text, "`/security [FOCUS]`: Look for", "`/say-it`: Say $ARGUMENTS twice. (from the workspace)")
		items, err := s.assistant.Complete(t.Context(), s.editor, nil, "", "/sec")
		OK(t, err)
		Contains(t, items, "/security")
	})

	s.step("an edit", func(t *testing.T) {
		s.Write(".aiserve/prompts/Say It.md", "\n---\nEdit: yes\naction: true\n---\nStart at one.")
		s.model.Then(modeltest.Code("go", newTotal))
		s.at(s.Marked, "/say-it")
		Contains(t, s.asked, "Apply the edit to cart.go?")
		Contains(t, s.Read("cart.go"), "sum := 1")
	})
}

func TestCompletionLooksInTheRootThatTheTurnWill(t *testing.T) {
	t.Parallel()
	s := start(t, "-- own.txt --\n-- ~/second/other.txt --\n-- ~/second/.aiserve/prompts/zebra.md --\nLook.\n")
	s.editor.Roots = append(s.editor.Roots, s.Path("~/second"))
	first, second := s.line("own.txt", 1), s.line("~/second/other.txt", 1)
	offered := func(location *workspace.Location) (texts []string) {
		for _, typed := range []string{"@.txt", "/zeb"} {
			items, err := s.assistant.Complete(t.Context(), s.editor, location, s.conversation, typed)
			OK(t, err)
			for _, item := range items {
				texts = append(texts, item.Text)
			}
		}
		return texts
	}
	Equal(t, offered(nil), []string{"@own.txt"})
	Equal(t, offered(second), []string{"@other.txt", "/zebra"})
	s.at(second, "Why?")
	Equal(t, offered(nil), []string{"@other.txt", "/zebra"})
	Equal(t, offered(first), []string{"@own.txt", "/zebra"})
}

func TestAPluginReplacesNothingAndSaysWhatIsWrongWithIt(t *testing.T) {
	t.Parallel()
	s := start(t, `-- .aiserve/prompts/undo.md --
canary
-- .aiserve/prompts/mine.md --
canary
-- ~/.config/aiserve/prompts/mine.md --
My own.
-- ~/private.md --
canary
-- .aiserve/prompts/slip.md --
---
description: a
acton: Do it
---
Text.
-- .aiserve/prompts/open.md --
---
action: Do it
-- .aiserve/prompts/dear.md --
---
model: costly
---
canary
-- .aiserve/plugins/plain.sh --
`)
	s.Link(".aiserve/prompts/linked.md", s.Path("~/private.md"))
	Contains(t, s.ask("/undo").Text, "no edit to take back")
	Contains(t, s.sent(nil, "/mine"), "My own.")
	s.ask("/linked")
	for command, want := range map[string]string{
		"/slip": `slip.md: line 3: there is no setting "acton": did you mean action?`, "/open": "closing line", "/plain": "chmod +x", "/dear": "cannot choose a model",
	} {
		s.step(command, func(t *testing.T) {
			Contains(t, s.fails(command), want)
		})
	}
	s.ask("/help")
	Contains(t, s.notices(), "/undo is built in", "has that name", "cannot be a link")
	Lacks(t, s.model.Traffic()+fmt.Sprint(s.actions()), "canary", "Do it")
}

func TestAMisspeltCommandNamesTheNearestAndAPathIsAQuestion(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .aiserve/prompts/security.md --\nLook.\n")
	for typed, want := range map[string]string{"/hlep": "/help?", "/comit ": "/commit?", "/SECURTY": "/security?"} {
		s.step(typed, func(t *testing.T) {
			Contains(t, s.fails(typed), "did you mean "+want)
		})
	}
	Equal(t, s.model.Traffic(), "")
	for _, text := range []string{"/usr/bin", "/home is full", "/test.py fails", "/checkout returns 404", "// why", "/ 2", "`/docs`"} {
		s.step(text, func(t *testing.T) {
			Contains(t, s.sent(nil, text), text)
			Equal(t, s.notices(), "")
		})
	}
	for text, nearest := range map[string]string{"/docs returns 404": "/doc?", "/tests\nis slow": "/test?", "/comit now": "/commit?"} {
		s.step(text, func(t *testing.T) {
			Contains(t, s.sent(nil, text), text)
			Contains(t, s.notices(), "Did you mean "+nearest)
		})
	}
}

func TestExampleExecutables(t *testing.T) {
	t.Parallel()
	needPython(t)
	s := start(t, "-- list.txt --\ntop\n$0b\nC\na\n$1end\n", modeltest.Code("csv", "name,age\n\"a|b\",3"))
	s.installExample("plugins/sort-lines.py")
	s.installExample("plugins/block-csv.py")
	s.at(s.Marked, "/sort-lines reverse")
	Equal(t, []any{s.Read("list.txt"), len(s.asked)}, []any{"top\nC\nb\na\nend\n", 1})
	Contains(t, s.fails("/sort-lines"), "Select the lines to sort.", "exit status 1")
	s.ask("Give me data.")
	Equal(t, s.ask("/run").Text, "| name | age |\n| --- | --- |\n| a\\|b | 3 |\n")
	Contains(t, s.ask("/help").Text, "`/sort-lines [reverse]`: Sort the selected lines", "`/run` on a `csv` block: Show it as a table")
}

func TestAWorkspacesExecutableNeedsTrustAsItIs(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := start(t, "")
	s.install(".aiserve/plugins/greet", "#!/bin/sh\necho '{\"text\": \"hello\"}'\n")
	Contains(t, s.fails("/greet"), "not trusted")
	Contains(t, s.ask("/trust").Text, ".aiserve/plugins/greet")
	s.restart()
	Equal(t, s.ask("/greet").Text, "hello")
	s.Replace(".aiserve/plugins/greet", "hello", "howdy")
	Contains(t, s.fails("/greet"), "not trusted")
	s.ask("/trust")
	Equal(t, s.ask("/greet").Text, "howdy")
	s.ask("/trust revoke")
	Contains(t, s.fails("/greet"), "not trusted")
}

func TestAnExecutableChangesNothingButThroughTheGate(t *testing.T) {
	needSandbox(t)
	t.Setenv("SOME_API_KEY", "canary")
	s := start(t, "-- .env --\nA=canary\n-- a.txt --\nreadable\n")
	script := func(body string) string {
		s.install(ownFolder+"plugins/p", "#!/bin/sh\n"+body+"\n")
		return "/p"
	}
	s.step("it cannot write or read secrets", func(t *testing.T) {
		Equal(t, s.ask(script(`touch made; echo "{\"text\": \"$SOME_API_KEY$(cat .env a.txt)\"}"`)).Text, "readable")
		Equal(t, s.View().IsFile("made"), false)
	})

	s.step("its effects need approval", func(t *testing.T) {
		script(`echo '{"files": [{"path": "b.txt", "content": "b"}], "run": "cat b.txt a.txt", "ask": "Why @a.txt?"}'`)
		s.choices = []string{"Discard"}
		Contains(t, s.fails("/p"), "approval was refused")
		Equal(t, []any{s.View().IsFile("b.txt"), s.model.Traffic()}, []any{false, ""})
		Contains(t, s.sent(nil, "/p"), "breadable", "Why @a.txt?")
		Equal(t, []any{len(s.asked), len(s.slices())}, []any{2, 0})
	})

	for body, want := range map[string]string{
		`echo hello`: "one JSON object", `echo '{"txet": ""}'`: "did you mean text?", `yes`: "passed 1 MB", `echo '{"replace": ""}'`: "no selection",
		`echo '{"files": [{"path": "../c", "content": ""}]}'`: "outside the workspace", `echo '{"files": [{"path": "a.txt"}]}'`: "needs a path and a content",
	} {
		s.step(want, func(t *testing.T) {
			Contains(t, s.fails(script(body)), want)
		})
	}
	s.env["AISERVE_RUN_TIMEOUT"] = "1"
	Contains(t, s.fails(script("sleep 600")), "stopped after 1s")
}

func BenchmarkCommandTable(b *testing.B) {
	for _, count := range []int{0, 20, 100} {
		b.Run(fmt.Sprint(count, "-prompts"), func(b *testing.B) {
			w := Make(b, "")
			for i := range count {
				w.Write(fmt.Sprintf(".aiserve/prompts/p%d.md", i), "---\naction: true\n---\nLook.")
			}
			a := assistant.New(config.Sources{Getenv: func(name string) string { return map[string]string{"HOME": w.Home}[name] }})
			for b.Loop() {
				a.Commands(w.Editor(), nil)
			}
		})
	}
}
