package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	openingWord  = "Foremost"
	answerTokens = 500
	tokenTime    = time.Second / 50
)

// readingTime passes between the opening of the menu and the choice, unless the user is in a hurry.
const readingTime = 2 * time.Second

// firstWord times the Explain action of each server in Neovim, until the answer's first word is on the screen.
func (c contest) firstWord(b *testing.B, lspAI string) {
	var ours, theirs, oursFromStart, theirsFromStart []time.Duration
	for b.Loop() {
		f := c.functions[len(ours)]
		timed := func(program string, settings object) (fromChoice, fromStart time.Duration) {
			_, chosen, shown := c.explain(b, f, program, settings, readingTime)
			started, _, shownInAHurry := c.explain(b, f, program, settings, 0)
			return shown.Sub(chosen), shownInAHurry.Sub(started)
		}
		fromChoice, fromStart := timed(lspAI, lspAISettings(c.model))
		theirs, theirsFromStart = append(theirs, fromChoice), append(theirsFromStart, fromStart)
		fromChoice, fromStart = timed(c.program, aiserveSettings)
		ours, oursFromStart = append(ours, fromChoice), append(oursFromStart, fromStart)
	}
	report := func(suffix string, ours, theirs []time.Duration) {
		b.ReportMetric(milliseconds(ours), "aiserve"+suffix+"-ms")
		b.ReportMetric(milliseconds(theirs), "lsp-ai"+suffix+"-ms")
		b.ReportMetric(milliseconds(theirs)/milliseconds(ours), "x-sooner"+suffix)
	}
	report("", ours, theirs)
	report("-from-start", oursFromStart, theirsFromStart)
}

// explain starts Neovim with no plugin and an empty home folder, goes to a function, and picks Explain from the code actions.
// It selects nothing: after a menu in Visual mode, Neovim sleeps for four seconds to show its mode.
func (c contest) explain(b *testing.B, f function, program string, settings object, pause time.Duration) (started, chosen, shown time.Time) {
	initFile, err := filepath.Abs("testdata/init.lua")
	OK(b, err)
	config, err := json.Marshal(object{"cmd": []string{program, "--stdio"}, "root_dir": c.root, "init_options": settings})
	OK(b, err)
	command := site{"nvim", c.root, b.TempDir(), c.model}.command(b, "--clean", "-n", "-u", initFile, f.path())
	command.Env = append(command.Env, "LSP_CONFIG="+string(config))
	c.model.Then(pacedAnswer(c.model))

	started = time.Now()
	neovim := inTerminal(b, command)
	neovim.see("The server is attached.")
	neovim.press(fmt.Sprintf("%dG0gra", f.location.Range.Start.Line+1))
	menu := neovim.see("Type number")
	item := regexp.MustCompile(`(?m)^(\d+): (Ask AI: )?Explain *$`).FindStringSubmatch(menu)
	if item == nil {
		b.Fatalf("Explain is not in the menu:\n%s", menu)
	}
	time.Sleep(pause)
	chosen = time.Now()
	neovim.press(item[1] + "\r")
	screen := neovim.see(openingWord)
	shown = time.Now()

	if testing.Verbose() {
		b.Log("\n" + screen)
	}
	neovim.press("\x1b:qall!\r")
	neovim.wait()
	firstLine, _, _ := strings.Cut(f.text(b), "\n")
	Contains(b, c.model.Last().Question(), firstLine)
	return started, chosen, shown
}

// lspAISettings leave it nothing to do but call the model: no crawling and no embeddings.
func lspAISettings(model *modeltest.Server) object {
	return object{
		"memory": object{"file_store": object{}},
		"models": object{"scripted": object{"type": "open_ai", "chat_endpoint": model.URL + "/chat/completions", "model": "scripted", "auth_token": "none"}},
		"actions": []object{{"action_display_name": "Explain", "model": "scripted", "parameters": object{
			"max_tokens": answerTokens, "max_context": peerBudget, "messages": []object{{"role": "user", "content": "Explain this.\n{CODE}"}},
		}}},
	}
}

// pacedAnswer writes at the same pace for everybody, and streams if it is asked to.
func pacedAnswer(model *modeltest.Server) modeltest.Script {
	return func(w *modeltest.Writer) {
		streams, whole := gjson.Get(model.Last().Body, "stream").Bool(), ""
		for n, token := 1, openingWord; n <= answerTokens && w.Request.Context().Err() == nil; n, token = n+1, " word" {
			time.Sleep(time.Until(w.Arrived.Add(time.Duration(n) * tokenTime)))
			if whole += token; streams {
				w.Text(token)
			}
		}
		if streams {
			w.Finish("stop")
		} else {
			w.Raw(fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%q}}]}`, whole))
		}
	}
}
