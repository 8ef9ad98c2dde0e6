package serve

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	token  = "the-token-of-this-test"
	status = `{"jsonrpc":"2.0","id":1,"method":"aiserve/status"}`
)

var rename = modeltest.Call("edit", `{"edits":[{"path":"cart.go","old":"shop","new":"store"}]}`)

type fixture struct {
	*Workspace
	*HTTP
	t     *testing.T
	model *modeltest.Server
	url   string
}

func begin(t *testing.T, scripts ...modeltest.Script) *fixture {
	f := &fixture{t: t, Workspace: Make(t, "-- cart.go --\npackage shop\n"), model: modeltest.New(t, scripts...)}
	env := map[string]string{"HOME": f.Home, "AISERVE_BASE_URL": f.model.URL, "AISERVE_LOCAL_SERVERS": f.model.URL, "AISERVE_MODEL": "scripted", "AISERVE_ANSWER_CACHE": "false"}
	a := assistant.New(config.Sources{Getenv: func(name string) string { return env[name] }})
	t.Cleanup(a.Close)
	f.HTTP = &HTTP{Server: &Server{Assistant: a, Root: f.Root}, Token: token, MaxTurns: 200, Patience: time.Minute}
	return f
}

func (f *fixture) step(name string, run func(*testing.T)) { f.Step(&f.t, name, run) }

func (f *fixture) listen() *fixture {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	OK(f.t, err)
	f.url = "http://" + listener.Addr().String() + "/rpc"
	var serving sync.WaitGroup
	ctx := f.t.Context()
	serving.Go(func() { _ = f.Serve(ctx, smallBuffers{listener}) })
	f.t.Cleanup(serving.Wait)
	return f
}

// smallBuffers makes a client that has stopped reading felt at once, however much the system would hold back.
type smallBuffers struct{ net.Listener }

func (l smallBuffers) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err == nil {
		err = connection.(*net.TCPConn).SetWriteBuffer(4096)
	}
	return connection, err
}

func chat(id int, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"aiserve/chat","params":{%s}}`, id, params)
}

// reply is a response that is read a message at a time.
type reply struct {
	*bufio.Reader
	status int
	hangUp func()
}

func (f *fixture) post(body string, changes ...func(*http.Request)) reply {
	ctx, cancel := context.WithCancel(f.t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.url, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {jsonLines}}
	for _, change := range changes {
		change(request)
	}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // the context closes it
	if err != nil {
		f.t.Error(err)
		return reply{bufio.NewReader(strings.NewReader("")), 0, cancel}
	}
	return reply{bufio.NewReader(response.Body), response.StatusCode, cancel}
}

func header(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

// until returns the first message that holds part, or "".
func (r reply) until(part string) string {
	for {
		if line, err := r.ReadString('\n'); strings.Contains(line, part) || err != nil {
			return line
		}
	}
}

func (r reply) rest() string {
	text, _ := io.ReadAll(r)
	return string(text)
}

func TestAScriptThatClosesItsInputStillGetsItsAnswers(t *testing.T) {
	t.Parallel()
	f := begin(t, rename, modeltest.Say("Left ", "alone."))
	var out strings.Builder
	f.Lines(t.Context(), strings.NewReader("\uFEFF"+status+"\r\n\r\nnonsense\n"+`{"jsonrpc":"2.0","method":"hello"}`+"\n"+
		strings.Repeat("x", 64<<20)+"\n"+chat(7, `"text":"Rename it.","approvals":true`)), &out)
	Contains(t, out.String(), `"roots"`, `"code":-32700`, "64 MB at most", `"token":7`, `"type":"approval"`, `"text":"Left alone.","finish":"stop"`)
	Equal(t, strings.Count(out.String(), `"error"`), 2)
	Equal(t, f.Read("cart.go"), "package shop\n")
}

func TestAScriptCancelsAndApproves(t *testing.T) {
	t.Parallel()
	f := begin(t, modeltest.Pause("Half", nil), rename)
	in, send := io.Pipe()
	answers, out := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { f.Lines(t.Context(), in, out) })
	r := reply{Reader: bufio.NewReader(answers)}
	say := func(message, until string) string {
		go func() { _, _ = fmt.Fprintln(send, message) }()
		return r.until(until)
	}
	Contains(t, say(chat(1, `"text":"Why?","partialResultToken":"own"`), "Half"), `"token":"own"`)
	Contains(t, say(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}}`, `"result"`), `"cancelled"`)
	say(chat(2, `"text":"Rename it.","approvals":true`), `"approval"`)
	say(`{"jsonrpc":"2.0","id":3,"method":"aiserve/approve","params":{"approval":1,"choice":"Apply"}}`, `"finish"`)
	go r.rest()
	OK(t, send.Close())
	serving.Wait()
	OK(t, out.Close())
	Equal(t, f.Read("cart.go"), "package store\n")
}

func TestAcceptPicksTheFormOfTheResponse(t *testing.T) {
	t.Parallel()
	f := begin(t).listen()
	question := strings.ReplaceAll(chat(1, `"text":"Why?"`), ",", ",\r\n  ")
	plain := f.post(question, header("Accept", "*/*")).rest()
	Equal(t, gjson.Valid(plain) && gjson.Get(plain, "result.text").Str == "ok", true)
	events := strings.Split(strings.TrimSpace(f.post(question, header("Accept", eventStream)).rest()), "\n\n")
	Contains(t, events[0], `data: {"jsonrpc":"2.0","method":"$/progress"`, `"start"`)
	Contains(t, events[len(events)-1], "data: {", `"finish":"stop"`)
	Contains(t, f.post(chat(1, `"text":""`)).rest(), "-32602", "the question is empty")
	Contains(t, f.post(chat(1, `"text":"Why?","location":{"uri":"cart.go"}`)).rest(), "-32602", "is no URI")
	Contains(t, f.post(`{"id":1,"method":"aiserve/status"}`).rest(), "-32600", "one object with")
	Contains(t, f.post(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`).rest(), "-32601")
}

func TestBadRequestsAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	f := begin(t).listen()
	question, large := chat(1, `"text":"Why?"`), strings.Repeat(" ", maxBodyBytes+1)
	for _, c := range []struct {
		status       int
		reason, body string
		change       func(*http.Request)
	}{
		{401, "Bearer TOKEN", question, func(r *http.Request) { r.Header.Del("Authorization") }},
		{401, "Bearer TOKEN", question, header("Authorization", "Bearer "+token[1:])},
		{401, "Bearer TOKEN", question, header("Authorization", "Basic "+token)},
		{403, "Host", question, func(r *http.Request) { r.Host = "localhost.example" }},
		{403, "Origin", question, header("Origin", "https://example.com")},
		{403, "Origin", question, header("Origin", "null")},
		{404, "/rpc", question, func(r *http.Request) { r.URL.Path = "/" }},
		{405, "POST", question, func(r *http.Request) { r.Method = "PUT" }},
		{406, "Accept", chat(1, `"text":"Why?","approvals":true`), header("Accept", "*/*")},
		{400, "not one JSON value", question + question, func(*http.Request) {}},
		{400, "one request", "[" + question + "]", func(*http.Request) {}},
		{413, "16 MB", large, header("Expect", "100-continue")},
		{413, "16 MB", large, func(r *http.Request) { r.ContentLength = -1 }},
	} {
		f.step(fmt.Sprint(c.status, " ", c.reason), func(t *testing.T) {
			r := f.post(c.body, c.change)
			Contains(t, fmt.Sprint(r.status, r.rest()), fmt.Sprint(c.status, "{"), c.reason)
		})
	}
	Equal(t, f.model.Traffic(), "")
	for _, host := range []string{"localhost:1", "LOCALHOST", "[::1]:1"} {
		f.step(host, func(t *testing.T) {
			Equal(t, f.post(status, func(r *http.Request) { r.Host = host }).status, 200)
		})
	}
}

func TestOnlyLoopbackIsAnAddress(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"7878": "127.0.0.1:7878", ":0": "127.0.0.1:0", "localhost:1": "127.0.0.1:1", "[::1]:1": "[::1]:1",
		"0.0.0.0:1": "not a loopback", "[::]:1": "not a loopback", "example.com:1": "not a loopback", "": "not a port", "localhost": "not a port", "70000": "not a port",
	} {
		t.Run(given, func(t *testing.T) {
			t.Parallel()
			address, err := Loopback(given)
			Contains(t, fmt.Sprint(address, err), want)
		})
	}
}

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	t.Parallel()
	env := map[string]string{"HOME": t.TempDir()}
	sources := config.Sources{Getenv: func(name string) string { return env[name] }}
	t.Run("a stored token", func(t *testing.T) {
		first, place, err := Token(sources)
		OK(t, err)
		again, _, _ := Token(sources)
		Equal(t, again, first)
		info, err := os.Stat(place)
		OK(t, err)
		Equal(t, info.Mode().Perm(), 0o600)
	})

	t.Run("a short one from the environment", func(t *testing.T) {
		env[tokenVariable] = "short"
		_, _, err := Token(sources)
		Contains(t, err, tokenVariable, "16 characters")
	})
}

func TestAnEditIsRefusedUnlessItIsApproved(t *testing.T) {
	t.Parallel()
	f := begin(t, rename, modeltest.Say("No?"), rename)
	f.MaxTurns = 1
	f.listen()
	f.step("with no approvals", func(t *testing.T) {
		Contains(t, f.post(chat(1, `"text":"Rename it."`)).rest(), "Nothing was changed")
		Equal(t, f.Read("cart.go"), "package shop\n")
	})

	f.step("approved", func(t *testing.T) {
		turn := f.post(chat(2, `"text":"Rename it.","approvals":true`))
		id := gjson.Get(turn.until(`"approval"`), "params.value.approval").Raw
		Contains(t, f.post(`{"jsonrpc":"2.0","id":3,"method":"aiserve/approve","params":{"approval":`+id+`,"choice":"Apply"}}`).rest(), `"result":null`)
		Contains(t, turn.rest(), "Changed cart.go")
		Equal(t, f.Read("cart.go"), "package store\n")
	})
}

func TestAClientThatLeavesOrStopsReadingEndsOnlyItsOwnTurn(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	flood := func(w *modeltest.Writer) {
		for range 1000 { // six times as large in JSON
			w.Text(strings.Repeat("\x01", 1000))
		}
		<-w.Request.Context().Done()
	}
	f := begin(t, modeltest.Pause("Stays", release, " on."), modeltest.Pause("Leaves", nil), flood)
	f.MaxTurns, f.Patience = 2, 2*time.Second
	stays := f.listen().post(chat(1, `"text":"One"`))
	stays.until("Stays")
	leaves := f.post(chat(1, `"text":"Two"`))
	leaves.until(`"text":"Leaves"`)
	Equal(t, f.post(chat(1, `"text":"Three"`)).status, 429)

	leaves.hangUp()
	Eventually(t, "the turn that was hung up on", func() bool { return len(f.turns) == 1 })
	small := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { _ = got.Conn.(*net.TCPConn).SetReadBuffer(4096) }}
	deaf := f.post(chat(1, `"text":"Four"`), func(r *http.Request) { *r = *r.WithContext(httptrace.WithClientTrace(r.Context(), small)) })
	Equal(t, deaf.status, 200)
	Eventually(t, "the turn that nobody reads", func() bool { return len(f.turns) == 1 })
	close(release)
	Contains(t, stays.rest(), `"text":"Stays on.","finish":"stop"`)
}

func TestTwoHundredTurnsAtOnceEachGetTheirOwnEvents(t *testing.T) {
	t.Parallel()
	const turns, pieces = 200, 20
	f := begin(t).listen()
	var streaming, clients sync.WaitGroup
	streaming.Add(turns)
	piece := func(client string, n int) string { return fmt.Sprintf("%s.%d ", client, n) }
	for i := range turns {
		f.model.Then(func(w *modeltest.Writer) {
			_, client, _ := strings.Cut(f.model.Requests()[i].Question(), "Client ")
			for n := range pieces {
				if w.Text(piece(client, n)); n == 0 {
					streaming.Wait() // until every client has its first piece
				}
			}
			w.Finish("stop")
		})
	}
	for i := range turns {
		clients.Go(func() {
			r := f.post(chat(1, fmt.Sprintf(`"text":"Client %d"`, i))) // the same id for all
			first := r.until(`"type":"text"`)
			streaming.Done()
			var got, want, result string
			for line := range strings.Lines(first + r.rest()) {
				if result = gjson.Get(line, "result.text").Str; gjson.Get(line, "params.value.type").Str == "text" {
					got += gjson.Get(line, "params.value.text").Str
				}
			}
			for n := range pieces {
				want += piece(fmt.Sprint(i), n)
			}
			if got != want || result != want {
				t.Errorf("client %d got the events %q and the result %q", i, got, result)
			}
		})
	}
	clients.Wait()
}
