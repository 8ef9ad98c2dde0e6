package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	twoFiles = "-- a.py --\nA = 1\n-- b.py --\nB = 1\n"
	saving   = `{"experimental":{"aiserveSave":true}}`
	onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

var editBoth = modeltest.Call("edit", `{"edits":[{"path":"a.py","old":"A = 1","new":"A = 2"},{"path":"b.py","old":"B = 1","new":"B = 2"}]}`)

// panel is one conversation, as a plugin holds it.
type panel struct {
	*editor
	conversation string
	token        int
}

// begin starts a turn. Its events are those of the panel's latest token.
func (p *panel) begin(params object) int {
	p.token++
	params["conversation"], params["partialResultToken"] = p.conversation, p.token
	return p.start("aiserve/chat", params)
}

// chat runs a turn, and returns its whole response.
func (p *panel) chat(params object) gjson.Result {
	p.t.Helper()
	response := p.response(p.begin(params))
	p.conversation = p.event("start").Get("conversation").Str
	return response
}

func (p *panel) say(text string) gjson.Result { return p.chat(object{"text": text}) }

func (p *panel) events(kind string) (events []gjson.Result) {
	for _, message := range p.matching(func(m gjson.Result) bool {
		return m.Get("params.token").Int() == int64(p.token) && m.Get("params.value.type").Str == kind
	}) {
		events = append(events, message.Get("params.value"))
	}
	return events
}

// event waits for the latest turn's first event of a kind.
func (p *panel) event(kind string) gjson.Result {
	p.t.Helper()
	Eventually(p.t, "the event "+kind, func() bool { return len(p.events(kind)) > 0 })
	return p.events(kind)[0]
}

func (p *panel) ask(method string, params object) gjson.Result {
	p.t.Helper()
	params["conversation"] = p.conversation
	return p.call(method, params)
}

// reload starts the server anew, and returns the stored turns.
func (p *panel) reload() gjson.Result {
	p.leave()
	p.editor = connect(p.t, p.Workspace, p.model, p.quirks)
	p.initialize(p.URI(""))
	return p.ask("aiserve/transcript", object{}).Get("turns")
}

func TestTheStateIsWhatTheNextQuestionUses(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	slowEdit := func(w *modeltest.Writer) {
		<-release
		editBoth(w)
	}
	p := &panel{editor: launch(t, twoFiles, quirks{}, slowEdit, modeltest.Say("Done."))}
	Equal(t, p.ask("aiserve/state", object{}).Get("[model,mode]").Raw, `["scripted","approve"]`)

	turn := p.begin(object{"text": "raise both", "approvals": true})
	p.event("context")
	p.conversation = p.event("start").Get("conversation").Str
	Equal(t, p.ask("aiserve/switch", object{"mode": "auto"}).Get("mode").Str, "auto")
	close(release)
	p.response(turn)
	Equal(t, p.Read("b.py"), "B = 2\n")

	p.Write("~/.config/aiserve/config.toml", fmt.Sprintf("[models.other]\nbase_url = %q\nmodel = \"scripted\"\n", p.model.URL))
	p.say("/model other")
	Equal(t, len(p.reload().Array()), 1)
	Equal(t, p.ask("aiserve/state", object{}).Get("[model,mode]").Raw, `["other","auto"]`)
}

func TestLeavingReadOnlyModeCountsDuringATurn(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{})}
	p.conversation = p.ask("aiserve/switch", object{"mode": "read-only"}).Get("conversation").Str
	release := make(chan struct{})
	p.model.Then(func(w *modeltest.Writer) {
		<-release
		modeltest.Call("read_file", `{"path":"a.py"}`)(w)
	}, editBoth)
	turn := p.begin(object{"text": "raise both"})
	p.event("context")
	p.ask("aiserve/switch", object{"mode": "accept-edits"})
	close(release)
	p.response(turn)
	Lacks(t, p.model.Requests()[0].Body, `"name":"edit"`)
	Contains(t, p.model.Requests()[1].Body, `"name":"edit"`)
	Equal(t, p.Read("a.py"), "A = 2\n")
}

func TestOnlyABufferWithNothingOfTheUsersIsSaved(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ capabilities, typed, onDisk, unsaved string }{
		"clean":          {saving, "", "A = 2\n", "[]"},
		"with typing":    {saving, "# mine\n", "A = 1\n", `[["a.py"]]`},
		"with no plugin": {"", "", "A = 1\n", `[["a.py"]]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &panel{editor: launch(t, twoFiles, quirks{capabilities: test.capabilities}, editBoth, modeltest.Say("Done."))}
			p.typeIn(p.open("a.py"), "", test.typed)
			p.say("raise both")
			Equal(t, p.Read("a.py")+p.Read("b.py"), test.onDisk+"B = 2\n")
			Equal(t, fmt.Sprint(p.seen("$/progress", "value.unsaved")), test.unsaved)
			p.say("/undo turn")
			Equal(t, p.Read("a.py")+p.buffer(p.URI("a.py")), "A = 1\nA = 1\n"+test.typed)
		})
	}
}

func TestAnEarlierTurnsChangesAreListedAndUndone(t *testing.T) {
	t.Parallel()
	again := modeltest.Call("edit", `{"edits":[{"path":"a.py","old":"A = 2","new":"A = 3\nC = 3"}]}`)
	create := modeltest.Call("edit", `{"edits":[{"path":"c.py","old":"","new":"C = 1\n"}]}`)
	p := &panel{editor: launch(t, twoFiles, quirks{}, editBoth, again, modeltest.Say("Done."), create, modeltest.Say("Made."))}
	p.say("raise both")
	first := p.event("changes")
	Equal(t, first.Get("files.#.[path,status,added,removed]").Raw, `[["a.py","changed",2,1],["b.py","changed",1,1]]`)
	Contains(t, first.Get("files.0.diff").Str, "-A = 1\n+A = 3\n")
	p.say("add c")
	Equal(t, p.event("changes").Get("files.0.status").Str, "created")

	p.say("/undo turn " + first.Get("id").Str)
	Equal(t, p.event("changes").Get("[id,undone]").Raw, fmt.Sprintf("[%s,true]", first.Get("id").Raw))
	Equal(t, p.Read("a.py")+p.Read("b.py")+p.Read("c.py"), "A = 1\nB = 1\nC = 1\n")
	turns := p.reload()
	Equal(t, turns.Get(`#.events.#(type=="changes").[files.#,undone]`).Raw, `[[2,true],[1]]`)
	Contains(t, turns.Get("2").Raw, `"local":true`, "is undone")
}

func TestAProposalOutlastsLaterQuestions(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{}, editBoth, modeltest.Say("As you wish."), modeltest.Say("Hello."))}
	turn := p.begin(object{"text": "raise both", "approvals": true})
	p.call("aiserve/approve", object{"approval": p.event("approval").Get("approval").Int(), "choice": "Discard"})
	p.conversation = p.response(turn).Get("result.conversation").Str
	id := p.event("proposal").Get("id").Str
	p.say("hi")
	Equal(t, p.reload().Get(`0.events.#(type=="proposal").id`).Str, id)

	p.say("/apply proposal " + id)
	Equal(t, p.Read("a.py"), "A = 2\n")
	Equal(t, p.event("proposal").Get("[id,kept]").Raw, fmt.Sprintf("[%q,false]", id))
	Lacks(t, p.reload().Raw, `"proposal"`)
	Contains(t, p.say("/apply proposal "+id).Get("error.message").Str, "keeps no proposal")
}

func TestAStepThatIsStoppedAtItsApprovalWasNotRefused(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{}, editBoth)}
	turn := p.begin(object{"text": "raise both", "approvals": true})
	p.event("approval")
	p.notify("$/cancelRequest", object{"id": turn})
	p.response(turn)
	p.conversation = p.event("start").Get("conversation").Str
	Equal(t, p.reload().Get(`0.events.#(type=="tool")#.status`).Raw, `["running","failed"]`)
}

func TestAReloadShowsWhatTheLiveTurnsShowed(t *testing.T) {
	t.Parallel()
	refusal := modeltest.Fail(401, `{"error":{"message":"Incorrect key"}}`)
	p := &panel{editor: launch(t, twoFiles, quirks{}, modeltest.Say("One."), modeltest.Say("Two."), refusal)}
	p.say("/run echo first-$((1+1))")
	p.say("explain @a.py")
	p.say("and @a.py again?")
	context := p.event("context")
	Contains(t, context.Raw, `"earlier":true`)
	live := p.say("third").Get("error.data")
	Equal(t, live.Get("[kind,actions]").Raw, `["key",["setup"]]`)

	turns := p.reload()
	Contains(t, turns.Get("0").Raw, `"local":true`, `"status":"done"`, "first-2")
	Equal(t, turns.Get("2.events.0").Raw, context.Raw)
	Equal(t, turns.Get("3.error").Raw, live.Raw)
	Lacks(t, turns.Get("3.events").Raw, "interrupted")
}

func TestAFirstQuestionIsAnsweredAfterTheSetUp(t *testing.T) {
	t.Parallel()
	const key = "sk-0123456789abcdefghij"
	p := &panel{editor: launch(t, twoFiles, quirks{noModel: true}, modeltest.Fail(401, "no"), modeltest.Say("ok"), modeltest.Say("A dot."), modeltest.Say("Nothing."))}
	p.Write("~/.config/aiserve/config.toml", "# mine\nmax_steps = 9\n[models.x]\nmodel = \"y\"\n")
	Equal(t, p.ask("aiserve/state", object{}).Get("error.kind").Str, "no_model")
	failure := p.chat(object{"text": "what is this?", "images": []object{{"name": "dot.png", "data": onePixel}}})
	Equal(t, failure.Get("error.data.actions").Raw, `["setup"]`)
	stored := p.reload().Get("0")
	Equal(t, stored.Get("[text,images,error.kind]").Raw, `["what is this?",["dot.png"],"no_model"]`)

	Contains(t, p.ask("aiserve/setup", object{}).Get("providers.#.name").Raw, "anthropic", "other")
	choice := object{"provider": "other", "url": p.model.URL, "key": key, "model": "scripted"}
	Equal(t, p.response(p.start("aiserve/connect", choice)).Get("error.data.kind").Str, "key")
	Lacks(t, p.Read("~/.config/aiserve/config.toml"), "base_url")
	Equal(t, p.ask("aiserve/connect", choice).Get("model").Str, "scripted")
	Contains(t, p.Read("~/.config/aiserve/config.toml"), "# mine\nmax_steps = 9\n[models.x]\nmodel = \"y\"\n", "model = 'scripted'")
	info, err := os.Stat(filepath.Join(p.Home, ".config", "aiserve", ".env"))
	OK(t, err)
	Equal(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows", true)

	Equal(t, p.say("/retry").Get("result.text").Str, "A dot.")
	Equal(t, p.event("context").Get("images").Raw, `["dot.png"]`)
	Contains(t, p.model.Traffic(), onePixel, key)
	p.model.Forget()
	p.chat(object{"text": "and now?", "from": p.event("context").Get("turn").Str, "images": []object{}})
	Lacks(t, p.model.Traffic(), onePixel)
}

func TestSetUpReplacesAProvidersKeyAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	const key = `sk-$HOME#"0123456789abcdef`
	p := &panel{editor: launch(t, twoFiles, quirks{noModel: true})}
	p.Write("~/.config/aiserve/config.toml", "rules = ['''\nmodel = 1\n''']\r\nModel = 'old' # was\r\n")
	p.Write("~/.config/aiserve/.env", "export OPENAI_API_KEY=stale\nOTHER=1")
	connection := p.ask("aiserve/connect", object{"provider": "openai", "url": p.model.URL, "key": key + "\n", "model": "scripted"})
	Equal(t, connection.Get("[model,warning]").Raw, `["openai/scripted"]`)
	Equal(t, p.Read("~/.config/aiserve/config.toml"), "rules = ['''\nmodel = 1\n''']\nmodel = 'openai/scripted'\n")
	Contains(t, p.Read("~/.config/aiserve/.env"), "# export OPENAI_API_KEY=stale\nOTHER=1\n")
	p.say("hi")
	Equal(t, p.model.Last().Header.Get("Authorization"), "Bearer "+key)
}

func TestSetUpOffersARunningServer(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{noModel: true})}
	p.model.SetPage("/v1/nothing/models", `{"data":[{"id":"tiny"}]}`)
	Equal(t, p.ask("aiserve/setup", object{}).Get("models.#.name").Raw, `["tiny"]`)
	failure := p.response(p.start("aiserve/connect", object{"model": "tiny"})) // It lists the model, and answers no question.
	Contains(t, failure.Get("error.message").Str, "404")
	Equal(t, p.ask("aiserve/status", object{}).Get("model").Str, "")
}

func TestSetUpSendsNoOtherKeyToTheChosenServer(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{})}
	other := modeltest.New(t)
	response := p.response(p.start("aiserve/connect", object{"provider": "other", "url": other.URL, "key": "sk-0123456789abcdefghij"}))
	Contains(t, response.Get("error.message").Str, "base_url is also set in the environment")
	Equal(t, p.model.Traffic()+other.Traffic(), "")
}

func TestAQueuedSelectionFollowsLaterEdits(t *testing.T) {
	t.Parallel()
	const text = "def a():\n    return 1\n\ndef b():\n    return 2\n"
	p := &panel{editor: launch(t, "-- a.py --\n"+text, quirks{}, modeltest.Code("python", "def b():\n    return 3"))}
	uri := p.open("a.py")
	p.typeIn(uri, "def a", "import os\n\n\n")
	selection := workspace.Location{URI: uri, Range: workspace.Range{Start: workspace.Position{Line: 3}, End: workspace.Position{Line: 5}}}
	p.chat(object{"text": "/edit return 3", "location": selection, "locationText": text})
	Equal(t, p.buffer(uri), "import os\n\n\n"+strings.Replace(text, "2", "3", 1))

	gone := p.response(p.begin(object{"text": "/edit x", "location": selection, "locationText": "def a():\n    return 1\n\nclass Gone:\n    pass\n\ndef b():\n    return 3\n"}))
	Contains(t, gone.Get("error.data.text").Str, "has been removed")
}

func TestEachBlockOfADiffHasItsOwnVerdict(t *testing.T) {
	t.Parallel()
	near := modeltest.Call("edit", `{"edits":[{"path":"a.txt","old":"one","new":"ONE"},{"path":"a.txt","old":"six","new":"SIX"}]}`)
	p := &panel{editor: launch(t, "-- a.txt --\none\n2\n3\n4\n5\nsix\n", quirks{}, near, modeltest.Say("Done."))}
	turn := p.begin(object{"text": "shout", "approvals": true})
	approval := p.event("approval")
	Equal(t, approval.Get("files.0.hunks.#.before").Raw, "[[0,1],[5,1]]")
	p.call("aiserve/approve", object{"approval": approval.Get("approval").Int(), "choice": "Apply", "hunks": object{"a.txt": []int{1}}})
	p.response(turn)
	Equal(t, p.Read("a.txt"), "one\n2\n3\n4\n5\nSIX\n")
}

func TestACommandIsShownAsCodeWithNothingHidden(t *testing.T) {
	t.Parallel()
	p := &panel{editor: launch(t, twoFiles, quirks{})}
	p.begin(object{"text": "/run if true; then\n    echo  a \nfi # \u202e", "approvals": true})
	Equal(t, p.event("approval").Get("command").Str, "if true; then\n    echo  a‹1 blank›\nfi # ‹U+202E›")
}

func TestASliceOpensItsOwnLine(t *testing.T) {
	t.Parallel()
	const client = "class Client:\n    def close(self):\n        pass\n\n    def send(self):\n        pass\n"
	p := &panel{editor: launch(t, "-- c.py --\n"+client, quirks{}, modeltest.Say("It sends."))}
	p.say("explain @Client.send")
	Equal(t, p.event("context").Get(`slices.#(symbol=="Client.send").[lines.0.0,line]`).Raw, "[1,5]")
}

func TestMentionsAreCompleted(t *testing.T) {
	t.Parallel()
	e := launch(t, "-- c.py --\nclass ClientState: pass\nclass Client: pass\n-- my notes/to do.md --\nx\n", quirks{})
	for typed, want := range map[string]string{
		"see @Client":      `["@Client","@Client"]`,
		"看看@ClientS":       `["@ClientS","@ClientState"]`,
		"read @my notes/t": `["@my notes/t","@\"my notes/to do.md\""]`,
		`read @"to d`:      `["@\"to d","@\"my notes/to do.md\""]`,
		"@Client and more": `["@Client and more"]`,
		"me@Client":        `[""]`,
		"/mode":            `["/mode","/mode"]`,
	} {
		Equal(t, e.call("aiserve/complete", object{"text": typed}).Get("[word,items.0.text]").Raw, want)
	}
}

func TestMarkupFindsRealFilesAndNestedFences(t *testing.T) {
	t.Parallel()
	e := launch(t, "-- httpx/_client.py --\n-- httpx/__init__.py --\n-- Makefile --\n-- my docs/a b.md --\n", quirks{})
	for text, want := range map[string]string{
		"定义在httpx/_client.py:340中":          `[["httpx/_client.py:340",340,340]]`,
		"see my docs/a b.md:2-4.":           `[["my docs/a b.md:2-4",2,4]]`,
		"(Makefile:3) httpx/__init__.py:7":  `[["httpx/__init__.py:7",7,7],["Makefile:3",3,3]]`,
		"`_client.py:9`":                    `[["_client.py:9",9,9]]`,
		"example.com:8080 or GNUMakefile:3": `[]`,
	} {
		Equal(t, e.call("aiserve/markup", object{"text": text, "paths": []string{"httpx/_client.py"}}).Get("links.#.[text,line,endLine]").Raw, want)
	}
	blocks := e.call("aiserve/markup", object{"text": "So:\n```md\n```go\nx\n```\n```\n```sh\nls"}).Get("blocks.#.[first,last,language,closed]")
	Equal(t, blocks.Raw, `[[1,5,"md",true],[6,7,"sh",false]]`)
}

func TestAFunctionThatTheModelSawInItsFileCanBeApplied(t *testing.T) {
	t.Parallel()
	const file = "def a():\n    return 1\n\n\ndef b():\n    return 2\n"
	answer := modeltest.Code("python", "def b():\n    return 3")
	for question, scripts := range map[string][]modeltest.Script{
		"mend @m.py": {answer}, "hi": {modeltest.Call("read_file", `{"path":"m.py","line":4}`), answer},
	} {
		t.Run(question, func(t *testing.T) {
			t.Parallel()
			p := &panel{editor: launch(t, "-- m.py --\n"+file, quirks{}, scripts...)}
			p.say(question)
			p.Replace("m.py", "return 2", "return 22")
			Contains(t, p.say("/apply").Get("error.message").Str, "b has changed")
			p.Write("m.py", "import os\n"+file)
			Equal(t, p.say("/apply").Get("error").Raw, "")
			Equal(t, p.Read("m.py"), "import os\n"+strings.Replace(file, "2", "3", 1))
		})
	}
}

func TestNewTestsFollowTheProjectsLayoutAndAreOpened(t *testing.T) {
	t.Parallel()
	const python, typescript = "import httpx\n\ndef test_f():\n    assert f()", "test('f', () => f());"
	for _, test := range []struct{ source, existing, code, want string }{
		{"httpx/_utils.py", "tests/test_utils.py", python, "tests/test_utils.py"},
		{"httpx/_client.py", "tests/client/test_client.py", python, "tests/client/test_client.py"},
		{"httpx/_auth.py", "tests/test_utils.py", python, "tests/test_auth.py"},
		{"app/cart.py", "app/user_test.py", python, "app/cart_test.py"},
		{"src/cart.ts", "test/user.spec.ts", typescript, "test/cart.spec.ts"},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			imports, _, _ := strings.Cut(test.code, "\n")
			p := &panel{editor: launch(t, fmt.Sprintf("-- %s --\nf = 1\n-- %s --\n%s\n", test.source, test.existing, imports), quirks{}, modeltest.Code("", test.code))}
			p.chat(object{"text": "/test", "location": object{"uri": p.URI(test.source)}})
			Equal(t, p.event("open").Get("path").Str, test.want)
			Contains(t, p.Read(test.want), test.code)
		})
	}
}
