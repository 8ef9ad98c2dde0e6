package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// site is one installation at work in one root.
type site struct {
	program, root, home string
	model               *modeltest.Server
}

func (s site) command(b *testing.B, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.Context(), s.program, args...)
	command.Dir, command.Env = s.root, []string{
		"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "AISERVE_BASE_URL=" + s.model.URL, "AISERVE_LOCAL_SERVERS=" + s.model.URL,
		"AISERVE_ANSWER_CACHE=false", "AISERVE_MODE=accept-edits", "AISERVE_SERVICE_TOKEN=" + serviceToken,
	}
	return command
}

const serviceToken = "the-token-of-this-benchmark"

// caller makes one request through some interface, and returns its result.
type caller func(method string, params object) gjson.Result

// fronts starts each interface.
var fronts = []struct {
	name       string
	start      func(*testing.B, site) caller
	hasMethods bool // it has every aiserve/* method, and not only turns
}{{"LSP", overLSP, true}, {"JSON-RPC", overLines, true}, {"HTTP", overHTTP, true}, {"ACP", overACP, false}, {"shell", overShell, false}}

func (s site) start(b *testing.B, args ...string) (command *exec.Cmd, in io.Writer, out, log *bufio.Reader) {
	command = s.command(b, args...)
	in, _ = command.StdinPipe()
	stdout, _ := command.StdoutPipe()
	stderr, _ := command.StderrPipe()
	OK(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() })
	return command, in, bufio.NewReader(stdout), bufio.NewReader(stderr)
}

func overLSP(b *testing.B, s site) caller { return s.startLSP(b, lspOptions{}).result }

// result is the server as a caller.
func (s *server) result(method string, params object) gjson.Result {
	var result json.RawMessage
	s.call(method, params, &result)
	return gjson.ParseBytes(result)
}

func encodeRequest(method string, params object) []byte { return encodeNumbered(1, method, params) }

func encodeNumbered(id int64, method string, params object) []byte {
	encoded, _ := json.Marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	return append(encoded, '\n')
}

// resultIn passes over events.
func resultIn(b *testing.B, lines *bufio.Reader) gjson.Result {
	return resultAfter(b, lines, func(gjson.Result) {})
}

func resultAfter(b *testing.B, lines *bufio.Reader, notified func(gjson.Result)) gjson.Result {
	for {
		line, err := lines.ReadString('\n')
		OK(b, err)
		message := gjson.Parse(line)
		if message.Get("id").Exists() {
			Equal(b, message.Get("error").Raw, "")
			return message.Get("result")
		}
		notified(message)
	}
}

// overLines matches responses to requests by their ids, so that a request can be made during a turn.
func overLines(b *testing.B, s site) caller {
	_, in, out, _ := s.start(b, "serve")
	var (
		lastID  atomic.Int64
		waiting sync.Map // from an id to the channel for its response
		ended   = make(chan struct{})
	)
	go func() {
		defer close(ended)
		for line, err := out.ReadString('\n'); err == nil; line, err = out.ReadString('\n') {
			message := gjson.Parse(line)
			if response, found := waiting.LoadAndDelete(message.Get("id").Int()); found {
				response.(chan gjson.Result) <- message
			}
		}
	}()
	return func(method string, params object) gjson.Result {
		id, response := lastID.Add(1), make(chan gjson.Result, 1)
		waiting.Store(id, response)
		_, err := in.Write(encodeNumbered(id, method, params))
		OK(b, err)
		select {
		case message := <-response:
			Equal(b, message.Get("error").Raw, "")
			return message.Get("result")
		case <-ended:
			b.Fatal("the service has ended")
			return gjson.Result{}
		}
	}
}

// listen starts the service, and returns the function that posts a request to it.
func (s site) listen(b *testing.B) (*os.Process, func(method string, params object) ([]byte, error)) {
	command, _, _, log := s.start(b, "serve", "--http", "0")
	line, _ := log.ReadString('\n')
	url, _, _ := strings.Cut(line[strings.Index(line, "http://"):], ",")
	return command.Process, func(method string, params object) ([]byte, error) {
		request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(encodeRequest(method, params)))
		request.Header = http.Header{"Authorization": {"Bearer " + serviceToken}, "Accept": {"application/x-ndjson"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		return io.ReadAll(response.Body)
	}
}

func overHTTP(b *testing.B, s site) caller {
	_, post := s.listen(b)
	return func(method string, params object) gjson.Result {
		lines, err := post(method, params)
		OK(b, err)
		return resultIn(b, bufio.NewReader(bytes.NewReader(lines)))
	}
}

// overACP starts a session for each turn, unless the turn names a conversation. The result has the turn's text.
func overACP(b *testing.B, s site) caller {
	_, in, out, _ := s.start(b, "acp")
	var text strings.Builder
	call := func(method string, params object) gjson.Result {
		_, err := in.Write(encodeRequest(method, params))
		OK(b, err)
		return resultAfter(b, out, func(update gjson.Result) { text.WriteString(update.Get("params.update.content.text").Str) })
	}
	call("initialize", object{"protocolVersion": 1})
	resumed := map[string]bool{}
	return func(method string, params object) gjson.Result {
		if method != "aiserve/chat" {
			return gjson.Result{}
		}
		id, _ := params["conversation"].(string)
		if id == "" {
			id = call("session/new", object{"cwd": s.root, "mcpServers": []any{}}).Get("sessionId").Str
		} else if !resumed[id] {
			resumed[id] = call("session/resume", object{"cwd": s.root, "sessionId": id}).Exists()
		}
		prompt := []object{{"type": "text", "text": params["text"]}}
		if at, ok := params["location"].(workspace.Location); ok {
			prompt = append(prompt, object{"type": "resource_link", "name": "", "uri": fmt.Sprint(at.URI, "#L", at.Range.Start.Line+1)})
		}
		text.Reset()
		stop := call("session/prompt", object{"sessionId": id, "prompt": prompt}).Get("stopReason").Str
		result, _ := json.Marshal(object{"text": text.String(), "finish": strings.Replace(stop, "end_turn", "stop", 1)})
		return gjson.ParseBytes(result)
	}
}

// overShell starts a process for each turn. It has no other methods.
func overShell(b *testing.B, s site) caller {
	return func(method string, params object) gjson.Result {
		if method != "aiserve/chat" {
			return gjson.Result{}
		}
		args := []string{"ask", "--json"}
		if id, _ := params["conversation"].(string); id != "" {
			args = append(args, "--session", id)
		}
		if at, ok := params["location"].(workspace.Location); ok {
			args = append(args, fmt.Sprint(workspace.PathOf(at.URI), ":", at.Range.Start.Line+1))
		}
		output, err := s.command(b, append(args, "--", params["text"].(string))...).Output()
		if err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		return gjson.GetBytes(output, `..#(type=="result")`)
	}
}
