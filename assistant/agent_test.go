package assistant_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"aiserve/assistant"
	"aiserve/assistant/model"
	"aiserve/assistant/model/modeltest"
	"aiserve/assistant/sandbox"
	"aiserve/assistant/sqlite"
	"aiserve/assistant/tokens"
	. "aiserve/assistant/workspace/workspacetest"
)

// use has the model make calls, and returns their results.
func (s *session) use(namesAndArguments ...string) (results []string) {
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

func command(line string) string {
	arguments, _ := json.Marshal(map[string]string{"command": line})
	return string(arguments)
}

func TestTheReadingTools(t *testing.T) {
	s := start(t, shop)
	s.open("price.go", strings.Replace(s.Read("price.go"), "9 / 10", "unsaved", 1))
	Equal(t, s.use(
		"read_file", fmt.Sprintf(`{"path":%q,"line":7}`, s.Path("price.go")), "list_dir", `{"path":"."}`, "outline", `{"path":"price.go"}`,
		"search", `{"query":"Discounted("}`, "search", `{"query":"(?i)UNSAVED|nothing","regex":true,"path":"price.go"}`,
		"definition", `{"symbol":"shop.Item"}`, "references", `{"symbol":"Total"}`,
	), []string{
		"price.go, lines 7-8:\n\treturn it.Cents * unsaved\n}\n", "cart.go\ngo.mod\nprice.go\n",
		"3: type Item struct{ Cents int }\n6: func Discounted(it Item) int {\n",
		"cart.go:9: sum += Discounted(it)\nprice.go:6: func Discounted(it Item) int {\n", "price.go:7: return it.Cents * unsaved\n",
		"price.go:3\ntype Item struct{ Cents int }\n",
		"The nearest uses of Total (cart.go), one for each declaration; search finds every mention:\ncart.go:14: func Print(items []Item) { fmt.Println(Total(items)) }\n",
	})
	Equal(t, []int{len(s.asked), len(s.model.Requests())}, []int{0, 2})

	s.typeBefore("price.go", "package", "// Typed.\n")
	Contains(t, s.sent(nil, "So?"), "changed since you read or wrote them, so read them again if they matter: price.go")
}

func TestToolsStayInsideAndOutOfSecrets(t *testing.T) {
	s := start(t, "-- .env --\nA=canary\n-- .gitignore --\nout/\n-- out/a.txt --\ncanary\n-- ~/private.txt --\ncanary\n-- key.py --\nKEY = '"+token+"'\n")
	s.Link("link", s.Home)
	s.Link("alias.txt", ".env")
	s.open(".env", "A=canary-unsaved\n")
	for _, path := range []string{".env", "alias.txt", "out/a.txt", "../home/private.txt", s.Path("~/private.txt"), "link/private.txt", "link/new.txt"} {
		for _, result := range s.use("read_file", fmt.Sprintf(`{"path":%q}`, path), "create", fmt.Sprintf(`{"path":%q,"content":"x"}`, path),
			"search", fmt.Sprintf(`{"query":"A","path":%q}`, path)) {
			Contains(t, result, "Error: ")
		}
	}
	Contains(t, s.use("search", `{"query":"cana"}`, "search", `{"query":"`+token[:12]+`"}`), "[Nothing was found.", " Nothing was found.")
	Contains(t, s.use("list_dir", `{"path":"link"}`, "read_file", `{"path":"key.py"}`), "outside the workspace", "KEY = 'MASKED_")
	Lacks(t, s.model.Traffic()+s.stored(), "canary", token)
}

func TestMalformedCallsComeBackAsErrors(t *testing.T) {
	results := start(t, shop).use("read_file", `{"path":`, "readfile", `{}`, "search", `{"query":"(","regex":true}`, "run", `{}`, "edit", `{"path":"cart.go","old":"sum"}`,
		"edit", replacements("cart.go", "sum", "x"), "create", `{"path":"cart.go","content":"x"}`)
	for i, want := range []string{"not valid", "did you mean read_file?", "missing closing", `"command" is missing`, `"new" is missing`, "in 3 places", "exists already"} {
		Contains(t, results[i], "Error: ", want)
	}
}

func TestLoopsAreStopped(t *testing.T) {
	s := start(t, "", slices.Repeat([]modeltest.Script{modeltest.Call("list_dir", `{"path":"."}`), modeltest.Call("list_dir", `{ "path": "." }`)}, 5)...)
	Equal(t, []any{s.ask("Go.").Finish, len(s.model.Requests())}, []any{model.Interrupted, 4})
	Contains(t, s.notices(), "kept repeating")

	s.model.Forget()
	for i := range 100 {
		s.model.Then(modeltest.Call("search", fmt.Sprintf(`{"query":"%d"}`, i)))
	}
	s.ask("Go.")
	Equal(t, len(s.model.Requests()), 40)
}

func TestLargeResultsNeverWedgeAConversation(t *testing.T) {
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
	s := start(t, "", modeltest.Call("create", `{"path":"a.txt","content":"a"}`, "create", `{"path":"b.txt","content":"b"}`))
	ctx, cancel := context.WithCancel(t.Context())
	s.beforeApproval = cancel
	outcome, err := s.try(ctx, assistant.Turn{Text: "Go."})
	OK(t, err)
	Equal(t, outcome.Finish, model.Cancelled)
	s.ask("So?")
	Contains(t, s.model.Last().Prompt(), "not applied", "There is no result")
	Equal(t, s.View().IsFile("a.txt") || s.View().IsFile("b.txt"), false)
}

func TestWhatAServerWantsBackGoesOnlyToIt(t *testing.T) {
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
	s := start(t, shop)
	s.ask("/mode read-only")
	Contains(t, s.use("create", `{"path":"a.txt","content":"a"}`, "run", command("touch b")), "[Error: the mode is read-only", " Error: the mode is read-only")
	Lacks(t, s.model.Last().Body, `"name":"edit"`)
	_, err := s.try(t.Context(), assistant.Turn{Text: "/edit x", Location: s.Marked})
	Contains(t, err, "read-only")

	s.ask("/mode accept-edits")
	s.choices = []string{"", ""}
	results := s.use("create", `{"path":"a.txt","content":"a"}`, "run", command("touch b"), "create", `{"path":".gitignore","content":"!x"}`)
	Equal(t, results, []string{"The edit was applied.", "Error: the user did not approve it", "Error: the edit was not applied: the user did not approve it"})
	Equal(t, []bool{s.View().IsFile("a.txt"), s.View().IsFile("b")}, []bool{true, false})
	Contains(t, s.fails("/mode acept-edits"), "did you mean accept-edits?")
}

func TestAlwaysAllowCoversOneExactCommandInOneWorkspace(t *testing.T) {
	needSandbox(t)
	t.Setenv("SOME_API_KEY", "canary")
	s := start(t, "-- key.txt --\n"+token+"\n")
	s.choices = []string{"Always allow"}
	line := "cat key.txt; echo $SOME_API_KEY; exit 3"
	Contains(t, s.use("run", command(line)), "MASKED_", "(exit status 3)")
	s.restart()
	s.use("run", command(line))
	Equal(t, len(s.asked), 0)

	s.choices = []string{"", "", ""}
	s.use("run", command(line+" && touch x"), "run", command(line+"\n\x1b[2Ktouch x"), "run", fmt.Sprintf(`{"command":%q,"network":true}`, line))
	Contains(t, s.asked, "&& touch x", `\n\x1b[2Ktouch x`, "WITH THE NETWORK")
	Lacks(t, s.model.Traffic(), "canary", token)

	other := start(t, "")
	other.env["HOME"] = s.Home
	other.use("run", command(line))
	Equal(t, len(other.asked), 1)
}

func TestATrustedCheckSendsFailuresBackABoundedNumberOfTimes(t *testing.T) {
	needSandbox(t)
	s, _, _ := editing(t, modeltest.Code("go", newTotal))
	s.Write(".aiserve/config.toml", `check = "grep 'sum := 2' cart.go || { echo want two; exit 1; }"`)
	s.at(s.Marked, "/edit start later")
	Equal(t, len(s.model.Requests()), 1)

	s.ask("/trust")
	starting := func(n string) modeltest.Script { return modeltest.Code("go", strings.Replace(newTotal, "1", n, 1)) }
	s.model.Then(starting("3"), starting("2"))
	s.at(s.Marked, "/edit start later")
	Contains(t, s.model.Last().Question(), "want two", "sum := 3")
	Contains(t, s.buffer("cart.go"), "sum := 2")

	s.model.Forget()
	s.model.Then(starting("4"), starting("5"), starting("6"), starting("7"))
	s.at(s.Marked, "/edit start later")
	Contains(t, s.notices(), "still fails")
	Equal(t, len(s.model.Requests()), 3)
}

func TestRunFeedsAShellBlockBack(t *testing.T) {
	needSandbox(t)
	s := start(t, "", modeltest.Code("console", "$ cat missing.txt\nhello"), modeltest.Code("sh", "echo hello"))
	s.ask("How?")
	s.ask("/run")
	Contains(t, s.asked, "sandbox: cat missing.txt [")
	Contains(t, s.model.Last().Question(), "No such file", "It failed")
	s.ask("/run")
	Equal(t, len(s.model.Requests()), 2)
	Contains(t, s.sent(nil, "Thanks."), "hello\n(exit status 0)")
}

func TestSQLRunsOnACopy(t *testing.T) {
	s := start(t, "-- .gitignore --\n*.db\n")
	db, err := sqlite.Open(s.Path("shop.db"), "journal_mode(wal)")
	OK(t, err)
	defer func() { _ = db.Close() }()
	_, err = db.Exec("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, NULL), (2, 'x')")
	OK(t, err)

	s.model.Then(modeltest.Code("sql", "DELETE FROM t WHERE a = 2; SELECT * FROM t;"), modeltest.Code("sql", "VACUUM INTO '"+s.Path("out")+"'"))
	s.ask("How?")
	s.ask("/run shop.db")
	Contains(t, s.events, "a | b\n1 | NULL")
	var rows int
	OK(t, db.QueryRow("SELECT count(*) FROM t").Scan(&rows))
	Equal(t, rows, 2)

	s.ask("/run")
	Contains(t, s.model.Last().Question(), "no such table")
	s.ask("/run")
	Equal(t, s.View().IsFile("out"), false)
	Contains(t, s.fails("/run ../home/x.db\n```sql\nSELECT 1\n```"), "no file of this workspace")
}

func mcpServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet.me"}, func(_ context.Context, _ *mcp.CallToolRequest, in struct {
		Name string `json:"name"`
	},
	) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello " + in.Name + os.Getenv("MCP_ONLY_KEY") + " " + token}}}, nil, nil
	})
	return server
}

func serveMCP() {
	_ = os.WriteFile("started", nil, 0o600)
	_ = mcpServer().Run(context.Background(), &mcp.StdioTransport{})
}

func TestMCPServersNeedTrustAndPassTheGate(t *testing.T) {
	self, _ := os.Executable()
	handler := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		Equal(t, r.Header.Get("X-Team"), "blue")
		return mcpServer()
	}, nil)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	s := start(t, fmt.Sprintf(`-- .aiserve/config.toml --
mcp.local = {command = [%q], env = {RUN_AS_MCP_SERVER = "1"}}
mcp.web = {url = %q, headers = {X-Team = "blue"}}
mcp.broken = {command = ["no-such-program"]}
`, self, web.URL))
	s.ask("Hello.")
	s.ask("/trust")
	Equal(t, s.View().IsFile("started"), false)

	t.Setenv("MCP_ONLY_KEY", "canary")
	s.choices = []string{"Run", "Run", ""}
	results := s.use("local__greet_me", `{"name":"Ann"}`, "web__greet_me", `{"name":"Bo"}`, "local__greet_me", `{"name":"Cy"}`)
	Contains(t, results[0], "Hello Ann MASKED_")
	Contains(t, results[1], "Hello Bo")
	Contains(t, results[2], "did not approve")
	Contains(t, s.asked, `greet.me on the MCP server local: {"name":"Ann"}`)
	Contains(t, s.notices(), `"broken" is not available`)
}
