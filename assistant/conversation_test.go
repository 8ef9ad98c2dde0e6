package assistant_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"aiserve/assistant"
	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/session/history"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAConversationGoesOnAfterARestart(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Say("Noted: ", "teal."))
	s.step("in its own workspace", func(t *testing.T) {
		outcome := s.ask("My colour is teal.")
		Equal(t, outcome, assistant.Outcome{Conversation: s.conversation, Text: "Noted: teal.", Finish: model.Stop, Usage: model.Usage{Input: 900, Output: 40, Cached: 800}})
		s.restart()
		s.ask("Which colour?")
		first, second := s.model.Requests()[0].Messages, s.model.Last().Messages
		Equal(t, second[:len(first)+1], append(first, modeltest.Message{Role: "assistant", Content: "Noted: teal."}))
	})

	s.step("not in another", func(t *testing.T) {
		other := start(t, "")
		other.env["HOME"], other.conversation = s.Home, s.conversation
		Equal(t, errors.Is(other.fails("Go on."), event.ErrBadRequest), true)
	})
}

func TestTheSystemPromptIsLayeredAndOutlivesClear(t *testing.T) {
	t.Parallel()
	s := start(t, "-- AGENTS.md --\nUse tabs.\n-- ~/.config/aiserve/config.toml --\nrules = \"Be terse.\"\n-- ~/.config/aiserve/AGENTS.md --\nNo puns.\n")
	s.ask("The code word is heron.")
	s.ask("/CLEAR")
	s.ask("Hello again.")
	requests := s.model.Requests()
	Equal(t, len(requests), 2)
	Equal(t, requests[1].Messages[0], requests[0].Messages[0])
	Lacks(t, requests[1].Prompt(), "heron")
	_, rest, _ := strings.Cut(requests[1].Messages[0].Content, "language of the user's question")
	_, rest, _ = strings.Cut(rest, "Be terse.\nNo puns.")
	Contains(t, rest, "Use tabs.")
}

func TestAnIncompleteReplyKeepsItsTextAndSaysSo(t *testing.T) {
	t.Parallel()
	for finish, test := range map[model.Finish]struct {
		script      modeltest.Script
		user, model string
	}{
		model.Length:      {func(w *modeltest.Writer) { w.Text("Half"); w.Finish("length") }, "output limit", "cut off"},
		model.Interrupted: {func(w *modeltest.Writer) { w.Text("Half") }, "connection closed", "interrupted"},
		model.Cancelled:   {modeltest.Pause("Half", nil), "Stopped", "I cancelled"},
	} {
		t.Run(string(finish), func(t *testing.T) {
			t.Parallel()
			s := start(t, "", test.script)
			ctx, cancel := context.WithCancel(t.Context())
			s.onEvent = func(e event.Event) {
				if _, isText := e.(event.Text); isText && finish == model.Cancelled {
					cancel()
				}
			}
			outcome, err := s.try(ctx, command.Message{Text: "One."})
			OK(t, err)
			Equal(t, []any{outcome.Finish, outcome.Text}, []any{finish, "Half"})
			Contains(t, s.notices(), test.user)
			Contains(t, s.sent(nil, "Two."), test.model)
			Equal(t, s.model.Last().Messages[2].Content, "Half")
			cancel()
		})
	}
}

func TestTheQuestionAndAGrowingAnswerAreOnDiskBeforeTheEnd(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	stored := func() string {
		store := history.Store{Path: s.assistant.Sources().WorkspaceDir(s.Root) + "/history.db"}
		defer func() { _ = store.Close() }()
		conversations, _ := store.Conversations()
		entries, _ := store.Entries(append(conversations, history.Conversation{})[0].ID)
		var texts []string
		for _, entry := range entries {
			texts = append(texts, entry.Head().Text)
		}
		return fmt.Sprint(texts)
	}
	s.model.Then(func(w *modeltest.Writer) {
		if !strings.Contains(stored(), "First question.") {
			t.Error("the model was called before the question was stored")
		}
		w.Text("Half an answer")
		Eventually(t, "the half answer on disk", func() bool { return strings.Contains(stored(), "Half an answer") })
		w.Finish("stop")
	})
	s.ask("First question.")
}

func TestARateLimitIsWaitedOutInView(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.env["AISERVE_API_KEY"] = "a-key-that-is-echoed"
	s.model.Then(func(w *modeltest.Writer) {
		w.Header().Set("Retry-After", "0.01")
		modeltest.Fail(429, `{"error":{"message":"slow down, a-key-that-is-echoed"}}`)(w)
	}, modeltest.Say("Fine."))
	Equal(t, s.ask("Hello.").Text, "Fine.")
	Contains(t, s.notices(), "Trying again", "slow down, MASKED_")
	Equal(t, s.model.Requests()[0].Body, s.model.Last().Body)
}

func TestAnOverflowShrinksTheWindowAndTheTurnGoesOn(t *testing.T) {
	t.Parallel()
	for message, window := range map[string]string{
		"This model's maximum context length is 4096 tokens. However, you requested 9000 tokens": "4096",
		"request (9000 tokens) exceeds the available context size (3072 tokens)":                 "3072",
		"prompt is too long: 9000 tokens > 5000 maximum":                                         "5000",
		"Range of input length should be [1, 6000]":                                              "6000",
		"Your input exceeds the context window of this model":                                    "",
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			s := start(t, shop)
			s.ask("Old. " + strings.Repeat("word ", 8000))
			s.model.Then(modeltest.Fail(400, `{"error":"`+message+`"}`), modeltest.Say("Fits."))
			Equal(t, s.at(s.Marked, "New.").Text, "Fits.")
			Contains(t, s.notices(), "fitted to "+window)
			retried := s.model.Last().Prompt()
			Contains(t, retried, "func Total", "New.")
			Lacks(t, retried, "Old.")
			s.ask("Next.")
			Contains(t, s.model.Last().Prompt(), retried)
			Equal(t, len(s.model.Requests()), 4)
		})
	}
}

func TestFailuresGiveTheCauseAndTheCure(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.env["AISERVE_API_KEY"] = "not-the-right-one"
	for body, want := range map[string][]string{
		`401{"error":{"message":"Incorrect key not-the-right-one"}}`:       {"Incorrect key MASKED_", "check the key in AISERVE_API_KEY"},
		`404{"error":{"message":"model 'scripted' not found"}}`:            {"not found", "aiserve doctor"},
		`429{"error":{"type":"insufficient_quota","message":"no credit"}}`: {"no credit", "add credit"},
		`400{"error":{"message":"the request exceeds the context size"}}`:  {"exceeds", "context_window"},
	} {
		s.step(want[0], func(t *testing.T) {
			var status int
			_, _ = fmt.Sscan(body[:3], &status)
			s.model.Then(modeltest.Fail(status, body[3:]))
			Contains(t, s.fails("Hello."), want...)
		})
	}
	s.ask("Roles stay in order after all those.")

	s.step("an unreachable server and a bad setting", func(t *testing.T) {
		gone := httptest.NewServer(nil)
		gone.Close()
		s.env["AISERVE_BASE_URL"] = gone.URL
		Contains(t, s.fails("Hello."), "cannot reach", gone.URL, "start it")
		s.env["AISERVE_CONTEXT_TOKENS"] = "lots"
		Contains(t, s.fails("Hello."), "AISERVE_CONTEXT_TOKENS in the environment must be a whole number")
		Contains(t, s.ask("/help").Text, "/clear")
	})
}

func TestTheAnswerArrivesWhenNothingCanBeStored(t *testing.T) {
	t.Parallel()
	s := start(t, "-- ~/.local --\na file where a folder should be\n")
	Equal(t, s.ask("The code word is heron.").Text, "ok")
	Equal(t, strings.Count(s.notices(), "could not be saved"), 1)
	s.ask("Which word?")
	Contains(t, s.model.Last().Prompt(), "heron")
}

func TestOldTurnsAreTrimmedToTheWindowInAnyScript(t *testing.T) {
	t.Parallel()
	codec, _ := tokenizer.Get(tokenizer.Cl100kBase)
	for _, filler := range []string{strings.Repeat("alpha beta gamma ", 60), strings.Repeat("请解释这段代码为什么运行得这么慢。", 12)} {
		t.Run(string([]rune(filler)[:5]), func(t *testing.T) {
			t.Parallel()
			s := start(t, "")
			s.model.SetWindow(4096)
			s.env["AISERVE_TOOLS"], s.env["AISERVE_AUTO_COMPACT"] = "false", "false"
			for i := range 40 {
				s.ask(fmt.Sprintf("Note %d: %s", i, filler))
			}
			s.ask("Start. " + strings.Repeat(filler, 40) + " End.")
			Contains(t, s.notices(), "middle was cut")
			Contains(t, s.model.Last().Question(), "Start.", "End.")
			s.ask("Still there?")

			extended, requests := 0, s.model.Requests()
			for i, request := range requests {
				if count, _ := codec.Count(request.Prompt()); count > 4096*3/4 {
					t.Fatalf("request %d has %d tokens", i, count)
				}
				if i > 0 && strings.HasPrefix(request.Prompt(), requests[i-1].Prompt()) {
					extended++
				}
			}
			Contains(t, requests[39].Prompt(), "Note 35:")
			Lacks(t, requests[39].Prompt(), "Note 0:")
			if extended < 28 {
				t.Errorf("only %d requests extend the one before", extended)
			}
		})
	}
}

func TestCommandsAreLocal(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .aiserve/config.toml --\ntemperature = 0.5\n")
	first := s.ask("About herons").Conversation
	s.step("info", func(t *testing.T) {
		Contains(t, s.notices(), "not trusted")
		Contains(t, s.ask("/info").Text, "Turns: 1", "Messages: 2", "900 in (800 cached), 40 out", "scripted")
	})

	s.step("trust, list and switch", func(t *testing.T) {
		s.conversation = ""
		Contains(t, s.ask("/trust").Text, "temperature = 0.5")
		s.restart()
		s.ask("About egrets")
		Contains(t, s.model.Last().Body, `"temperature":0.5`)
		Contains(t, s.ask("/list").Text, "1. About egrets", "this one", "2. About herons")
		Contains(t, s.fails("/switch about"), "2 conversations match")
		for _, wanted := range []string{"2", "HERON", first} {
			s.conversation = ""
			Equal(t, s.ask("/switch "+wanted).Conversation, first)
		}
		Equal(t, len(s.model.Requests()), 2)
	})

	s.step("a path is a question", func(t *testing.T) {
		Contains(t, s.sent(nil, "/usr/bin/env fails, says me@example.com"), "/usr/bin/env fails, says me@example.com")
	})
}

func TestEveryActionAsksTheModelAboutTheSelection(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	for _, command := range s.assistant.Commands(s.editor, nil) {
		s.conversation = ""
		if command.Action != "" && command.Name != "undo" {
			Contains(t, s.sent(s.Marked, "/"+command.Name+" briefly"), "func Total(", "briefly")
			Contains(t, s.ask("/list").Text, command.Action+": Total (cart.go)")
		}
	}
}

func TestEachRootHasItsOwnHistory(t *testing.T) {
	t.Parallel()
	s := start(t, shop+"-- ~/second/b.py --\nB = 1\n-- ~/library/.git/HEAD --\n-- ~/library/deep/c.py --\nC = 1\n")
	s.step("a second root", func(t *testing.T) {
		s.editor.Roots = append(s.editor.Roots, s.Path("~/second"))
		Contains(t, s.sent(s.line("~/second/b.py", 1), "In the second"), "b.py\n")
		Contains(t, s.ask("/list").Text, "In the second")
	})

	s.step("a library outside the roots", func(t *testing.T) {
		s.conversation = ""
		Contains(t, s.sent(s.line("~/library/deep/c.py", 1), "In a library"), "deep/c.py\n")
		Lacks(t, s.model.Last().Body, "read_file")
		Lacks(t, s.ask("/list").Text, "In the second")
	})

	s.step("no root", func(t *testing.T) {
		s.editor.Roots, s.conversation = nil, ""
		s.at(s.line("~/library/deep/c.py", 1), "With no root")
		s.ask("Go on")
		Contains(t, s.model.Last().Prompt(), "C = 1")
		Lacks(t, s.model.Traffic(), s.Home)
	})
}

func TestGoingBackKeepsWhatTheUserWroteIntoAnEarlierTurn(t *testing.T) {
	t.Parallel()
	for _, back := range []string{"/fork 2", "/retry 2", "/redo 2 Other."} {
		t.Run(back, func(t *testing.T) {
			t.Parallel()
			s := start(t, "", modeltest.Say("The model's."))
			for _, text := range []string{"One.", "Two.", "Three.", "/amend 1 Mine.", "/amend 3 Left behind.", back, "So?"} {
				s.ask(text)
			}
			Contains(t, s.model.Last().Prompt(), "Mine.")
			Lacks(t, s.model.Last().Prompt(), "The model's.", "Left behind.")
		})
	}
}

func TestATitleIsFoundWithOrWithoutItsAccents(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.ask("/new Café Uber")
	Contains(t, s.ask("/search cafe über").Text, "Café Uber")
}

func TestInfoCountsOnlyWhatFitsTheWindow(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.second("small", "context_window = 1024")
	s.ask(strings.Repeat("word ", 5000))
	s.ask("/model small")
	var size int
	_, rest, _ := strings.Cut(strings.ReplaceAll(s.ask("/info").Text, ",", ""), "Tokens: about ")
	_, err := fmt.Sscan(rest, &size)
	OK(t, err)
	Equal(t, size < 1024, true)
}
