package assistant_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/llm/tokens"
	. "aiserve/assistant/workspace/workspacetest"
)

// use has the model make calls, and returns their results.
func (s *user) use(namesAndArguments ...string) (results []string) {
	s.t.Helper()
	s.model.Then(modeltest.Call(namesAndArguments...))
	s.ask("Go.")
	for _, message := range slices.Backward(s.model.Last().Messages) {
		if message.Role != "tool" {
			break
		}
		results = slices.Insert(results, 0, message.Content)
	}
	return results
}

func needSandbox(t *testing.T) {
	if sandbox.Name() == "" && os.Getenv("CI") == "" {
		t.Skip("this computer has no sandbox")
	}
}

func callRun(line string) string {
	arguments, _ := json.Marshal(map[string]string{"command": line})
	return string(arguments)
}

func TestTheReadingTools(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.step("answer from unsaved buffers, unasked", func(t *testing.T) {
		s.open("price.go", strings.Replace(s.Read("price.go"), "9 / 10", "unsaved", 1))
		Equal(t, s.use(
			"read_file", fmt.Sprintf(`{"path":%q,"line":7}`, s.Path("price.go")), "list_dir", `{"path":"."}`, "outline", `{"path":"price.go"}`,
			"search", `{"query":"Discounted("}`, "search", `{"query":"(?i)UNSAVED|nothing","regex":true,"path":"price.go"}`,
			"definition", `{"symbol":"shop.Item"}`, "references", `{"symbol":"Total"}`,
		), []string{
			"price.go, lines 7-8 of 8:\n7\t\treturn it.Cents * unsaved\n8\t}\n", "cart.go\ngo.mod\nprice.go\n",
			"3: type Item struct{ Cents int }\n6: func Discounted(it Item) int {\n",
			"cart.go:9: sum += Discounted(it)\nprice.go:6: func Discounted(it Item) int {\n", "price.go:7: return it.Cents * unsaved\n",
			"price.go:3\ntype Item struct{ Cents int }\n",
			"Total (cart.go:6) has 1 use in 1 file:\ncart.go:14: func Print(items []Item) { fmt.Println(Total(items)) }\n" +
				"[… Not checked: comments, strings, withheld and very large files, dependencies, and untracked hidden folders. …]",
		})
		Equal(t, []int{len(s.asked), len(s.model.Requests())}, []int{0, 2})
	})

	s.step("a later change is pointed out", func(t *testing.T) {
		s.typeBefore("price.go", "package", "// Typed.\n")
		Contains(t, s.sent(nil, "So?"), "changed since you read or wrote them, so read them again if they matter: price.go")
	})
}

func TestToolsStayInsideAndOutOfSecrets(t *testing.T) {
	t.Parallel()
	s := start(t, "-- .env --\nA=canary\n-- .gitignore --\nout/\n-- out/a.txt --\ncanary\n-- ~/private.txt --\ncanary\n-- key.py --\nKEY = '"+token+"'\n")
	s.Link("link", s.Home)
	s.Link("alias.txt", ".env")
	s.open(".env", "A=canary-unsaved\n")
	for _, path := range []string{".env", "alias.txt", "out/a.txt", "../home/private.txt", s.Path("~/private.txt"), "link/private.txt", "link/new.txt"} {
		s.step(path, func(t *testing.T) {
			for _, result := range s.use("read_file", fmt.Sprintf(`{"path":%q}`, path), "create", fmt.Sprintf(`{"path":%q,"content":"x"}`, path),
				"search", fmt.Sprintf(`{"query":"A","path":%q}`, path)) {
				Contains(t, result, "Error: ")
			}
		})
	}
	Contains(t, s.use("search", `{"query":"cana"}`, "search", `{"query":"`+token[:12]+`"}`), "[Nothing was found.", " Nothing was found.")
	Contains(t, s.use("list_dir", `{"path":"link"}`, "read_file", `{"path":"key.py"}`), "outside the workspace", "KEY = 'MASKED_")
	Lacks(t, s.model.Traffic()+s.stored(), "canary", token)
}

func TestMalformedCallsComeBackAsErrors(t *testing.T) {
	t.Parallel()
	results := start(t, shop).use("read_file", `{"path":`, "readfile", `{}`, "search", `{"query":"(","regex":true}`, "run", `{}`, "edit", `{"path":"cart.go","old":"sum"}`,
		"edit", replacements("cart.go", "sum", "x"), "create", `{"path":"cart.go","content":"x"}`)
	for i, want := range []string{"not valid", "did you mean read_file?", "missing closing", `"command" is missing`, `"new" is missing`, "in 3 places", "exists already"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			Contains(t, results[i], "Error: ", want)
		})
	}
}

func TestARepeatedReadGoesOnIfTheUserHasChangedItsResult(t *testing.T) {
	t.Parallel()
	list := modeltest.Call("list_dir", `{"path":"."}`)
	s := start(t, "", list, list, list)
	s.model.Then(func(w *modeltest.Writer) {
		s.Write("new.txt", "")
		list(w)
	})
	Equal(t, s.ask("Go.").Finish, model.Stop)
	Contains(t, s.model.Last().Prompt(), "new.txt")
}

func TestASecretThatIsWrittenDuringATurnIsMasked(t *testing.T) {
	t.Parallel()
	const first, second = "ZqK1k8Jd7Hs6Gf5", "Wp4Rt9Lm2Xc7Vb3"
	s := start(t, "")
	s.model.Then(func(w *modeltest.Writer) {
		s.Write("sub/.env", "K_PASSWORD="+first+"\n")
		s.Write("out.txt", "login failed for "+first+"\n")
		modeltest.Call("read_file", `{"path":"out.txt"}`)(w)
	}, func(w *modeltest.Writer) {
		s.Write(".env", "K_PASSWORD="+second+"\n")
		s.assistant.Steer(s.conversation, "try "+second)
		modeltest.Say("Well.")(w)
	})
	s.ask("/new")
	s.ask("Go.")
	Contains(t, s.model.Last().Prompt(), "login failed for MASKED_", "try MASKED_")
	Lacks(t, s.model.Last().Prompt(), first, second)
}

func TestLoopsAreStopped(t *testing.T) {
	t.Parallel()
	s := start(t, "", slices.Repeat([]modeltest.Script{modeltest.Call("list_dir", `{"path":"."}`), modeltest.Call("list_dir", `{ "path": "." }`)}, 5)...)
	s.step("a repeated call", func(t *testing.T) {
		Equal(t, []any{s.ask("Go.").Finish, len(s.model.Requests())}, []any{model.Interrupted, 4})
		Contains(t, s.notices(), "kept repeating")
	})

	s.step("endless different calls", func(t *testing.T) {
		s.model.Forget()
		s.env["AISERVE_MAX_STEPS"] = "40"
		for i := range 100 {
			s.model.Then(modeltest.Call("search", fmt.Sprintf(`{"query":"%d"}`, i)))
		}
		s.ask("Go.")
		Equal(t, len(s.model.Requests()), 40)
	})
}

func TestLargeResultsNeverWedgeAConversation(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.model.SetWindow(6000)
	s.Write("big.txt", strings.Repeat("some words on a line\n", 50_000)+strings.Repeat("x", 3<<20))
	for i := range 12 {
		s.model.Then(modeltest.Call("read_file", fmt.Sprintf(`{"path":"big.txt","line":%d}`, 1+i*5000)))
	}
	s.ask("Read it all.")
	s.ask("So?")
	Contains(t, s.model.Requests()[1].Question(), "more lines: read on from line")
	Contains(t, s.model.Last().Prompt(), "Read it all.", "dropped to fit")
	for _, request := range s.model.Requests() {
		if size := tokens.Estimate(request.Prompt()); size > 4500 {
			t.Fatalf("a request has %d tokens", size)
		}
	}
}

func TestAModelWithNoToolsStillChatsAndEdits(t *testing.T) {
	t.Parallel()
	s, _, after := editing(t)
	s.use("list_dir", `{"path":"."}`)
	s.model.Then(modeltest.Fail(400, `{"error":"this model does not support tools"}`), modeltest.Code("go", newTotal))
	s.at(s.Marked, "/edit start at one")
	Equal(t, s.buffer("cart.go"), after)
	s.ask("Thanks.")
	Equal(t, len(s.model.Requests()), 5)
	Lacks(t, s.model.Last().Body, `"tools"`, "tool_calls")
}

func TestACancelBetweenACallAndItsResultIsRepairedAndNothingIsRunLater(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Call("create", `{"path":"a.txt","content":"a"}`, "create", `{"path":"b.txt","content":"b"}`))
	ctx, cancel := context.WithCancel(t.Context())
	s.beforeApproval = cancel
	outcome, err := s.try(ctx, command.Message{Text: "Go."})
	OK(t, err)
	Equal(t, outcome.Finish, model.Cancelled)
	s.ask("So?")
	Contains(t, s.model.Last().Prompt(), "not applied", "There is no result")
	Equal(t, s.View().IsFile("a.txt") || s.View().IsFile("b.txt"), false)
}

func TestWhatAServerWantsBackGoesOnlyToIt(t *testing.T) {
	t.Parallel()
	s := start(t, "", func(w *modeltest.Writer) {
		w.Event(`{"choices":[{"delta":{"reasoning_content":"hm","tool_calls":[{"id":"a","function":{"name":"list_dir"},"extra_content":{"signature":"s"}}]}}]}`)
		w.Finish("stop")
	})
	s.ask("Go.")
	Contains(t, s.model.Last().Body, `"reasoning_content":"hm"`, `"extra_content":{"signature":"s"}`)
	s.env["AISERVE_MODEL"] = "other"
	s.ask("So?")
	Lacks(t, s.model.Last().Body, "reasoning_content", "extra_content")
}

func TestModes(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	s.step("read-only", func(t *testing.T) {
		s.ask("/mode read-only")
		Contains(t, s.use("create", `{"path":"a.txt","content":"a"}`, "run", callRun("touch b")), "[Error: the mode is read-only", " Error: the mode is read-only")
		Lacks(t, s.model.Last().Body, `"name":"edit"`)
		_, err := s.try(t.Context(), command.Message{Text: "/edit x", Location: s.Marked})
		Contains(t, err, "read-only")
	})

	s.step("accept-edits", func(t *testing.T) {
		s.ask("/mode accept-edits")
		s.choices = []string{"", ""}
		results := s.use("create", `{"path":"a.txt","content":"a"}`, "run", callRun("touch b"), "create", `{"path":".gitignore","content":"!x"}`)
		Equal(t, results, []string{"The edit was applied.", "Error: approval was refused", "Error: the edit was not applied: approval was refused"})
		Equal(t, []bool{s.View().IsFile("a.txt"), s.View().IsFile("b")}, []bool{true, false})
		Contains(t, s.fails("/mode acept-edits"), "did you mean accept-edits?")
	})
}
