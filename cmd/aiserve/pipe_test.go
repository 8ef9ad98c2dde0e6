package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestStandardInputIsContextOrElseTheQuestion(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.step("text", func(t *testing.T) {
		s.input = "\uFEFFpanic: one\r\ntwo\r\n"
		s.run(0, "ask", "why?")
		Contains(t, s.model.Last().Question(), "panic: one\ntwo", "why?")
		s.input = "what is it?\n"
		s.run(0, "ask", "cart.go:4")
		Contains(t, s.model.Last().Question(), "line 4", "what is it?")
		s.input = "Gr\xf6\xdfe\n"
		_, notices := s.run(0, "ask", "why?")
		Contains(t, notices, "Standard input is not UTF-8")
		Contains(t, s.model.Last().Question(), "Standard input is not UTF-8")
	})

	for input, want := range map[string]string{"\x00\x01": "not text", strings.Repeat("a", 16<<20+1): "16 MB at most"} {
		s.step(want, func(t *testing.T) {
			s.input = input
			_, stderr := s.run(1, "ask", "why?")
			Contains(t, stderr, want)
		})
	}
}

func TestASlowPipelineIsWaitedForAndAForgottenPipeIsNot(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows who holds a pipe")
	}
	t.Run("a forgotten pipe", func(t *testing.T) {
		t.Parallel()
		forgotten := newShell(t).command("ask", "why?")
		_, err := forgotten.StdinPipe()
		OK(t, err)
		output, err := forgotten.CombinedOutput()
		OK(t, err)
		Contains(t, string(output), "passed over", "ok\n")
	})
	t.Run("a slow pipeline", func(t *testing.T) {
		t.Parallel()
		s := newShell(t)
		slow := exec.Command("/bin/sh", "-c", `cat | "$0" ask why`, s.command().Path)
		slow.Dir, slow.Env = s.Root, s.env
		in, _ := slow.StdinPipe()
		stderr, _ := slow.StderrPipe()
		OK(t, slow.Start())
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		Contains(t, line, "Waiting for standard input")
		_, _ = io.WriteString(in, "late output")
		OK(t, in.Close())
		OK(t, slow.Wait())
		Contains(t, s.model.Last().Question(), "late output")
	})
}

func TestJSONEndsWithAResultOrAnError(t *testing.T) {
	t.Parallel()
	const text = "One\x1b\u009b\x7f <two>"
	s := newShell(t, modeltest.Say(text))
	s.step("a result", func(t *testing.T) {
		stdout, stderr := s.run(0, "ask", "--json", "why?")
		Contains(t, gjson.Get(stdout, "..#.type"), `["start","context","text",`, `"result"]`)
		Equal(t, gjson.Get(stdout, `..#(type=="result").text`).Str+stderr, text)
		Lacks(t, stdout, "\x1b", "\u009b", "\x7f")
	})

	s.step("an error", func(t *testing.T) {
		stdout, _ := s.run(1, "ask", "--json", "missing.go:3", "why?")
		Equal(t, stdout, `{"type":"error","text":"there is no file missing.go"}`+"\n")
	})
}

func TestCodePrintsCompleteCodeOrNothing(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("Here:\r\n```py\r\nimport os\r\n```\r\n```py\nprint(os.name)\n```\nRun:\n```sh\npython a\n```"),
		modeltest.Say("I cannot."), modeltest.Say("```sh\nrm -r /tm"), func(w *modeltest.Writer) { w.Text("```sh\nls\n```\nAnd"); w.Finish("length") })
	stdout, stderr := s.run(0, "ask", "--code", "a script")
	Equal(t, stdout, "import os\n\nprint(os.name)\n")
	Contains(t, stderr, "block 3 was left out")
	for _, c := range []struct {
		status int
		reason string
	}{{1, "I cannot.\naiserve: the reply has no code block"}, {1, "inside a code block"}, {3, "cut off"}} {
		s.step(c.reason, func(t *testing.T) {
			stdout, stderr = s.run(c.status, "ask", "--code", "a script")
			Equal(t, stdout, "")
			Contains(t, stderr, c.reason)
		})
	}
}

func TestChatTakesAFileOfQuestionsAndApprovesNothing(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Call("edit", `{"edits":[{"path":"sub/price.go","old":"42","new":"43"}]}`), modeltest.Say("Left."), modeltest.Say("Why?"))
	s.step("questions and commands", func(t *testing.T) {
		s.input = "change it\r\n\r\ny\r\n/info\r\n/context @price.go\r\nquit\r\nunread"
		stdout, stderr := s.run(0, "chat")
		Contains(t, stdout, "> change it\n", "Left.", "> y\n", "Turns: 2")
		Lacks(t, stdout, "\x1b", "unread")
		Lacks(t, stdout[strings.Index(stdout, "> /context"):], "Sent ")
		Contains(t, stderr, "Not approved")
		Contains(t, s.Read("sub/price.go"), "42")
	})

	s.step("a failure sets the status", func(t *testing.T) {
		s.input = "/edit"
		s.run(1, "chat")
	})
}

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.run(0, "ask", "First question.")
	for args, want := range map[string]string{
		"ask /rev": "/review\tReview", "chat @Pri": "@Price\tsub/price.go", "ask --mode ": "read-only", "chat --session ": "\tFirst question.", "chat --model ": "scripted",
		"context @Pri": "@Price", "export ": "\tFirst question.",
	} {
		s.step(args, func(t *testing.T) {
			stdout, _ := s.run(0, append([]string{"__complete"}, strings.Split(args, " ")...)...)
			Contains(t, stdout, want)
		})
	}
}

func TestServeOnStandardInputAndOverHTTP(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("One."), modeltest.Pause("Half", nil))
	s.step("standard input", func(t *testing.T) {
		s.input = `{"jsonrpc":"2.0","id":1,"method":"aiserve/chat","params":{"text":"why?"}}`
		stdout, _ := s.run(0, "serve")
		Equal(t, gjson.Get(stdout, "..#(id==1).result.text").Str, "One.")
	})

	s.step("HTTP", func(t *testing.T) {
		command := s.command("serve", "--http", "0")
		stderr, _ := command.StderrPipe()
		OK(t, command.Start())
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		token := strings.TrimSpace(s.Read("~/.local/state/aiserve/token"))
		Lacks(t, line, token)
		url, _, _ := strings.Cut(line[strings.Index(line, "http://127.0.0.1:"):], ",")
		request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(s.input))
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Accept": {"text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		OK(t, err)
		defer func() { _ = response.Body.Close() }()
		events := bufio.NewScanner(response.Body)
		for events.Scan() && !strings.Contains(events.Text(), "Half") {
		}
		OK(t, command.Process.Signal(os.Interrupt))
		for events.Scan() && !strings.Contains(events.Text(), `"result"`) {
		}
		Contains(t, events.Text(), `"text":"Half","finish":"cancelled"`)
		OK(t, command.Wait())
	})
}

func TestAFailedRunHasAnExitStatus(t *testing.T) {
	t.Parallel()
	if sandbox.Name() == "" {
		t.Skip("with no sandbox, every command needs approval")
	}
	s := newShell(t)
	s.run(0, "ask", "--mode", "auto", "/run true")
	s.run(5, "ask", "--mode", "auto", "/run false")
	s.run(5, "ask", "--mode", "auto", "/run ```sh\nexit 3\n```")
	result, _ := s.run(5, "ask", "--mode", "auto", "--json", "/run false")
	Contains(t, result, `"failed":true`)
}
