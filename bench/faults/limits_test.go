package faults

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const megabyte = 1 << 20

// capped is a site whose processes die past 768 MB of data or 10 s of CPU, which is a measure
// of "quickly" that holds on a busy machine.
func capped(t *testing.T) *site {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts mapped memory against the cap")
	}
	s := newSite(t)
	s.caps = "ulimit -d 786432 && ulimit -t 10 && "
	return s
}

// huge makes a file of 8 GB that takes no space.
func (s *site) huge(name, start string) {
	s.Write(name, start)
	OK(s.t, os.Truncate(s.Path(name), 8<<30))
}

// says runs a turn, and returns its error, its notices and what the model was sent. The server must still answer after it.
func (s *site) says(text string) string {
	p := s.start()
	_, err := p.chat(object{"text": text})
	said := fmt.Sprint(err, "\n", p.told(), "\n", s.model.Traffic())
	s.model.Forget()
	if _, err := p.chat(object{"text": "are you there?"}); err != nil {
		p.leave()
		s.t.Fatalf("after %.300q: %v; %v", said, err, p.command.ProcessState)
	}
	return said
}

func TestInputPastALimitIsRefusedQuicklyInLittleMemory(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	for name, test := range map[string]struct {
		prepare    func(*site)
		text, want string
	}{
		"a file":               {func(s *site) { s.huge("big.go", "package shop\n") }, "read @big.go", "larger than 16 MB"},
		"an image":             {func(s *site) { s.huge("big.png", png) }, "/image big.png what?", "larger than 5 MB"},
		"an import":            {func(s *site) { s.huge("big.json", "[") }, "/import big.json", "64 MB at most"},
		"an import's nesting":  {func(s *site) { s.Write("deep.json", strings.Repeat("[", 16*megabyte)) }, "/import deep.json", "not valid JSON"},
		"an import's messages": {func(s *site) { s.Write("many.json", "["+strings.Repeat(`{"role":"user"},`, megabyte)+"{}]") }, "/import many.json", "100,000 messages"},
		"a database to try":    {func(s *site) { s.huge("big.db", "SQLite format 3\x00") }, "/run big.db\n```sql\nSELECT 1\n```", "larger than 1 GB"},
		"rules":                {func(s *site) { s.huge("AGENTS.md", "x"); s.huge(".env", "A=") }, "hello", "AGENTS.md was not sent"},
		"a workflow":           {func(s *site) { s.Write("~/.config/aiserve/workflows/big.yaml", strings.Repeat("- ", megabyte)) }, "/workflow big", "256 KB"},
		"a question":           {func(*site) {}, strings.Repeat("why @a is it? ", megabyte/2), "its middle was cut"},
		"words of a search":    {func(*site) {}, "/search " + strings.Repeat("word ", 100_000), "16 words at most"},
		"the nesting of code":  {func(s *site) { s.Write("deep.py", "x = "+strings.Repeat("(", 200_000)+strings.Repeat(")", 200_000)) }, "see @deep.py", "x = ((("},
		"a bundle on one line": {func(s *site) { s.Write("bundle.js", strings.Repeat("f(x);", megabyte)) }, "see @bundle.js", "f(x);f(x);"},
	} {
		t.Run(name, func(t *testing.T) {
			s := capped(t)
			test.prepare(s)
			Contains(t, s.says(test.text), test.want)
		})
	}
}

func TestALongReplyWithinTheLimitIsReadInLinearTime(t *testing.T) {
	s := capped(t)
	s.model.Then(modeltest.Code("go", strings.Repeat("x++\n", 500_000)))
	p := s.start()
	conversation := p.ask("", "count").Conversation
	p.leave()
	exported, err := s.command("export", conversation).Output()
	OK(t, err)
	Equal(t, bytes.Count(exported, []byte("x++\n")), 500_000)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAMessagePastALimitIsRefusedAndTheNextIsAnswered(t *testing.T) {
	const next = `{"jsonrpc":"2.0","id":7,"method":"nothing"}`
	header := func(length int) io.Reader {
		return strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", length))
	}
	nested := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"initializationOptions":` + strings.Repeat("[", 8*megabyte) + strings.Repeat("]", 8*megabyte) + "}}"
	lsp, lines := []string{"--stdio"}, []string{"serve"}
	for name, test := range map[string]struct {
		args  []string
		input []io.Reader
		want  string
	}{
		"size":               {lsp, []io.Reader{header(1 << 30), io.LimitReader(zeros{}, 1<<30), header(len(next))}, "64 MB at most"},
		"nesting":            {lsp, []io.Reader{header(len(nested)), strings.NewReader(nested), header(len(next))}, `"error"`},
		"a script's size":    {lines, []io.Reader{io.LimitReader(zeros{}, 1<<30), strings.NewReader("\n")}, "64 MB at most"},
		"a script's nesting": {lines, []io.Reader{strings.NewReader(strings.Replace(nested, "initialize", "aiserve/chat", 1) + "\n")}, `"error"`},
	} {
		t.Run(name, func(t *testing.T) {
			command := capped(t).command(test.args...)
			command.Stdin = io.MultiReader(append(test.input, strings.NewReader(next))...)
			output, _ := command.CombinedOutput()
			first, _, answered := strings.Cut(string(output), `"id":7`)
			Contains(t, first, test.want)
			Equal(t, answered, true)
		})
	}
}

func TestAPipePastItsLimitIsRefused(t *testing.T) {
	command := capped(t).command("ask", "what is this?")
	command.Stdin = zeros{}
	output, _ := command.CombinedOutput()
	Contains(t, string(output), "16 MB at most")
}
