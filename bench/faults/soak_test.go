package faults

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
	"aiserve/lsp"
)

var soakTime = flag.Duration("soak", 0, "go on with the soak for this long")

// The servers run in the test's own process, so that -race and the runtime's counters see them.
func TestSoak(t *testing.T) {
	const leastRounds, actsInRound = 8, 12
	log.SetOutput(panicWatch{t})
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	s := newSite(t)
	s.model.SetWindow(8192) // so that conversations are summarised
	s.env["AISERVE_COMPLETION_MODEL"], s.env["AISERVE_ANSWER_CACHE"] = "scripted", "true"
	shared := new(conversations)
	var users []*user
	for i := range uint64(2) {
		window, served := s.inProcess()
		users = append(users, &user{window: window, assistant: served, site: s, random: rand.New(rand.NewPCG(*seed, i)), shared: shared})
	}

	var samples []usage
	calls, jobs := 0, 0
	for start := time.Now(); !t.Failed() && (len(samples) < leastRounds || time.Since(start) < *soakTime); {
		var working sync.WaitGroup
		for _, u := range users {
			working.Go(func() { u.work(actsInRound) })
		}
		working.Wait()
		for _, u := range users {
			u.rest()
			jobs += u.stopJobs()
		}
		Eventually(t, "the end of all jobs", func() bool { return s.jobProcesses() == 0 })
		calls += len(s.model.Requests())
		s.model.Forget()
		if samples = append(samples, measure()); len(samples)%50 == 0 {
			t.Logf("%v: %+v", time.Since(start).Round(time.Second), samples[len(samples)-1])
		}
	}
	if t.Failed() {
		return
	}
	// The first quarter fills the caches.
	quarter := len(samples) / 4
	early, late := least(samples[quarter:2*quarter]), least(samples[3*quarter:])
	t.Logf("%d acts, %d calls of the model, %d jobs left running by a round; second quarter %+v; last quarter %+v", len(samples)*actsInRound*len(users), calls, jobs, early, late)
	if calls < len(samples) {
		t.Error("hardly any turn got to the model")
	} else if late.heapKB > early.heapKB+2<<10 || late.residentKB > early.residentKB*5/4+32<<10 && !detectsRaces() || late.goroutines > early.goroutines+16 || late.descriptors > early.descriptors+16 {
		t.Error("something grows")
	}
	checkDatabases(t, s)
}

// detectsRaces reports whether the race detector is built in. Its own records are resident too, and grow.
func detectsRaces() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// inProcess opens a window on a server of its own in this process.
func (s *site) inProcess() (*window, *assistant.Assistant) {
	serverIn, toServer, err := os.Pipe()
	OK(s.t, err)
	fromServer, serverOut, err := os.Pipe()
	OK(s.t, err)
	a := assistant.New(config.Sources{Getenv: s.getenv})
	var serving sync.WaitGroup
	serving.Go(func() { lsp.Serve(s.t.Context(), serverIn, serverOut, a, "test") })
	s.t.Cleanup(func() {
		serving.Wait()
		a.Close()
		for _, end := range []*os.File{serverIn, toServer, fromServer, serverOut} {
			_ = end.Close()
		}
	})
	w := newWindow(s.t, fromServer, toServer)
	OK(s.t, w.initialize(s.Root))
	return w, a
}

// panicWatch fails the test on a panic that the server has survived.
type panicWatch struct{ t *testing.T }

func (p panicWatch) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("panic:")) || bytes.Contains(line, []byte("fatal error")) {
		p.t.Errorf("%.3000s", line)
	}
	return len(line), nil
}

// usage is what the process holds. What is resident includes tree-sitter's and SQLite's memory.
type usage struct{ heapKB, residentKB, goroutines, descriptors int }

func measure() usage {
	runtime.GC() // the second collection, below, empties the pools
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/dev/fd")
	return usage{int(memory.HeapAlloc >> 10), statusKB(os.Getpid(), "VmRSS"), runtime.NumGoroutine(), len(descriptors)}
}

// statusKB reads a line of /proc/PID/status, so it is 0 except on Linux.
func statusKB(pid int, field string) (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &size)
	return size
}

// least leaves out the background work that some samples catch: a leak raises the floor.
func least(samples []usage) usage {
	floor := samples[0]
	for _, u := range samples {
		floor = usage{min(floor.heapKB, u.heapKB), min(floor.residentKB, u.residentKB), min(floor.goroutines, u.goroutines), min(floor.descriptors, u.descriptors)}
	}
	return floor
}

// conversations is the few that both windows work in at once.
type conversations struct {
	mu  sync.Mutex
	ids [3]string
}

func (c *conversations) get(i int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ids[i]
}

func (c *conversations) set(i int, id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids[i] = id
}

// user works in one window, and waits for nothing until the round ends.
type user struct {
	*window
	assistant *assistant.Assistant
	site      *site
	random    *rand.Rand
	shared    *conversations
	waiting   sync.WaitGroup
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (u *user) work(acts int) {
	for range acts {
		uri := u.site.URI(pick(u.random, "cart.go", "price.go", "shop.py", "shop.ts"))
		u.open(uri)
		pick(u.random, u.types, u.types, u.asks, u.asks, u.asks, u.commands, u.commands, u.usesAnswerDocument, u.browses)(uri)
		time.Sleep(time.Duration(u.random.IntN(20)) * time.Millisecond)
	}
	u.waiting.Wait()
}

// rest ends the round's turns, so that all progress must end too.
func (u *user) rest() {
	Eventually(u.t, "the end of all progress", func() bool {
		var actions []object
		OK(u.t, u.call("textDocument/codeAction", object{"textDocument": object{"uri": u.site.URI("cart.go")}}, &actions))
		u.mu.Lock()
		defer u.mu.Unlock()
		return u.begun == u.ended && !strings.Contains(fmt.Sprint(actions), "Ask AI: Stop")
	})
	u.closeAll()
	u.expect(u.told())
}

// stopJobs stops the window's jobs, and counts them.
func (u *user) stopJobs() (count int) {
	for conversation, jobs := range u.assistant.Jobs().Running() {
		for _, job := range jobs {
			u.expect(u.call("aiserve/stopJob", object{"conversation": conversation, "job": job.ID}, nil))
			count++
		}
	}
	return count
}

// expect fails on what no use of aiserve should bring about. A refusal is no fault, nor is a wait for a lock.
func (u *user) expect(said any) {
	for line := range strings.Lines(fmt.Sprint(said)) {
		if strings.Contains(line, "internal error") || strings.Contains(line, "deadline") || strings.Contains(line, ".db: ") && !strings.Contains(line, "locked") && !strings.Contains(line, "journal") {
			u.t.Error(line)
		}
	}
}

func (u *user) send(method string, params object) {
	u.waiting.Go(func() { u.expect(u.call(method, params, nil)) })
}

func (u *user) somewhere(uri string) object {
	line := u.random.IntN(12)
	return object{"uri": uri, "range": object{"start": object{"line": line}, "end": object{"line": line + u.random.IntN(3)}}}
}

// identifier is new each time, so that whatever is cached by content must be dropped again.
func (u *user) identifier() string { return fmt.Sprintf("name%x", u.random.Uint32()) }

func (u *user) types(uri string) {
	line := u.random.IntN(12)
	for _, key := range pick(u.random, u.identifier()+"(", "// 价格 😀\n", "}\n", "\"") {
		u.change(uri, func(text string) (int, int, string) {
			lines := strings.SplitAfter(text, "\n")
			at := len(strings.Join(lines[:min(line, len(lines))], ""))
			return at, at, string(key)
		})
		u.send("textDocument/inlineCompletion", object{"textDocument": object{"uri": uri}, "position": object{"line": line, "character": 3}})
		u.send("textDocument/codeAction", object{"textDocument": object{"uri": uri}, "context": object{"triggerKind": 1 + u.random.IntN(2)}})
	}
	u.Notify("textDocument/didSave", object{"textDocument": object{"uri": uri}})
}

func (u *user) scriptReply() {
	words := slices.Repeat([]string{u.identifier() + " says 你好, and goes on at some length. "}, 1+u.random.IntN(60))
	u.site.model.Then(pick(u.random,
		modeltest.Say(words...), modeltest.Say(words...), slowly(words[:min(len(words), 8)]...), modeltest.Code("", u.identifier()+"()"),
		modeltest.Call("read_file", `{"path":"price.go"}`, "search", `{"query":"Total"}`),
		modeltest.Call("create", fmt.Sprintf(`{"path":"notes%d.txt","content":%q}`, u.random.IntN(5), u.identifier())),
		modeltest.Call("edit", `{"edits":[{"path":"price.go","old":"type Item","new":"// An item.\ntype Item"}]}`),
		u.site.startsJob("for i in 1 2 3 4; do seq 5000; echo $i > job.txt; sleep 0.4; done"),
		func(w *modeltest.Writer) { w.Text("and then the stream breaks") },
		modeltest.Fail(400, `{"error":{"message":"refused"}}`),
	))
}

func (u *user) asks(uri string) {
	u.turn(uri, pick(u.random, "what does this do?", "how does @price.go use Total in "+u.identifier(), "/explain", "/edit call "+u.identifier()))
}

func (u *user) commands(uri string) {
	u.turn(uri, pick(u.random,
		"/retry", "/retry 1", "/redo 2 why?", "/amend it adds", "/forget", "/forget", "/fork", "/fork 1", "/save one", "/load one", "/compact", "/compact",
		"/clear", "/undo", "/apply", "/continue", "/delete", "/new", "/rename "+u.identifier(), "/search says", "/info", "/usage", "/context", "/mode accept-edits",
		"/jobs", "/jobs 1", "/jobs stop all", "/jobs undo", "/run seq 3",
	))
}

// turn runs in a shared conversation, and one time in four is cancelled.
func (u *user) turn(uri, text string) {
	slot, token := u.random.IntN(len(u.shared.ids)), u.identifier()
	params := object{"text": text, "conversation": u.shared.get(slot), "location": u.somewhere(uri), "workDoneToken": token}
	u.scriptReply()
	u.waiting.Go(func() {
		outcome, err := u.chat(params)
		if u.expect(err); err == nil || strings.Contains(err.Error(), "has no conversation") {
			u.shared.set(slot, outcome.Conversation)
		}
	})
	if u.random.IntN(4) == 0 {
		time.Sleep(time.Duration(u.random.IntN(30)) * time.Millisecond)
		u.Notify("window/workDoneProgress/cancel", object{"token": token})
	}
}

func (u *user) usesAnswerDocument(uri string) {
	u.scriptReply()
	command, location := pick(u.random, "ask", "ask", "send", "send", "stop", "resume"), u.somewhere(uri)
	if open := slices.Sorted(maps.Keys(u.documents())); command == "send" {
		location = object{"uri": pick(u.random, open...)}
	}
	u.send("workspace/executeCommand", object{"command": "aiserve." + command, "arguments": []object{{"text": "explain " + u.identifier(), "location": location}}})
}

func (u *user) browses(string) {
	u.send("aiserve/conversations", object{"query": pick(u.random, "", "says", "你好"), "limit": 20})
	u.send("aiserve/transcript", object{"conversation": u.shared.get(0)})
	u.send("aiserve/jobOutput", object{"conversation": u.shared.get(0), "job": 1})
	u.send("aiserve/complete", object{"text": "see @To"})
}
