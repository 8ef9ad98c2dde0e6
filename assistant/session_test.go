package assistant_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"aiserve/assistant"
	"aiserve/assistant/code/slice"
	"aiserve/assistant/config"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/gate/sandbox"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const shop = `-- go.mod --
module shop
-- cart.go --
package shop

import "fmt"

// Total adds up.
func Total(items []Item) int {
	sum := 0
	for _, it := range items {
		sum += $0Discounted(it)
	}
	return sum
}

func Print(items []Item) { fmt.Println(Total(items)) }
-- price.go --
package shop

type Item struct{ Cents int }

// Discounted takes a tenth off.
func Discounted(it Item) int {
	return it.Cents * 9 / 10
}
`

func TestMain(m *testing.M) {
	sandbox.Init()
	if os.Getenv("RUN_AS_MCP_SERVER") != "" {
		serveMCP()
		return
	}
	m.Run()
}

// session is one user with one conversation, over the real stack and a scripted model.
type session struct {
	*Workspace
	t                           *testing.T
	model                       *modeltest.Server
	env                         map[string]string
	assistant                   *assistant.Assistant
	editor                      workspace.Editor
	conversation                string
	events                      []assistant.Event // of the last turn
	choices                     []string          // the user's next answers; with none, the first choice
	asked                       []string          // in the last turn
	beforeApproval, beforeApply func()
	mu                          sync.Mutex // for editor, which a script may type in
	onEvent                     func(assistant.Event)
}

func start(t *testing.T, archive string, scripts ...modeltest.Script) *session {
	s := &session{Workspace: Make(t, archive), t: t, model: modeltest.New(t, scripts...)}
	s.env = map[string]string{"HOME": s.Home, "AISERVE_BASE_URL": s.model.URL, "AISERVE_MODEL": "scripted", "AISERVE_LOCAL_SERVERS": s.model.URL, "AISERVE_ANSWER_CACHE": "false"}
	s.editor = s.Editor()
	s.restart()
	return s
}

func (s *session) restart() {
	if s.assistant != nil {
		s.assistant.Close()
	}
	s.assistant = assistant.New(config.Sources{Getenv: func(name string) string { return s.env[name] }})
	s.t.Cleanup(s.assistant.Close)
}

func (s *session) Emit(event assistant.Event) {
	if s.events = append(s.events, event); s.onEvent != nil {
		s.onEvent(event)
	}
}

func (s *session) Approve(_ context.Context, approval assistant.Approval) (decision assistant.Decision) {
	if s.asked = append(s.asked, fmt.Sprintf("{%s %v}", approval.Question, approval.Choices)); s.beforeApproval != nil {
		s.beforeApproval()
	}
	if len(s.choices) == 0 {
		return assistant.Decision{Choice: approval.Choices[0]}
	}
	decision.Choice, s.choices = s.choices[0], s.choices[1:]
	return decision
}

func (s *session) Apply(_ context.Context, document *workspace.Document, text string) error {
	if s.beforeApply != nil {
		s.beforeApply()
	}
	if s.now().Document(document.URI) != document {
		return workspace.ErrMoved
	}
	for _, splice := range slices.Backward(edit.Splices(document.Text, text)) {
		s.splice(document.URI, splice)
	}
	return nil
}

func (s *session) now() workspace.Editor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.editor
}

func (s *session) buffer(name string) string { return s.now().Document(s.URI(name)).Text }

// splice goes by positions, as the wire does.
func (s *session) splice(uri string, splice edit.Splice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	document := s.editor.Document(uri)
	where := s.editor.Encoding.Range(document.Text, splice.Start, splice.End)
	s.editor = s.editor.Change(uri, document.Version+1, []workspace.Change{{Range: &where, Text: splice.Text}})
}

// typeBefore inserts text in a buffer, before the first place that holds mark.
func (s *session) typeBefore(name, mark, text string) {
	at := strings.Index(s.buffer(name), mark)
	s.splice(s.URI(name), edit.Splice{Start: at, End: at, Text: text})
}

func (s *session) try(ctx context.Context, turn assistant.Turn) (assistant.Outcome, error) {
	s.events, s.asked, turn.Editor, turn.Now, turn.Conversation = nil, nil, s.now(), s.now, s.conversation
	outcome, err := s.assistant.Run(ctx, turn, s)
	s.conversation = outcome.Conversation
	return outcome, err
}

func (s *session) at(location *workspace.Location, text string) assistant.Outcome {
	s.t.Helper()
	outcome, err := s.try(s.t.Context(), assistant.Turn{Text: text, Location: location})
	OK(s.t, err)
	return outcome
}

func (s *session) ask(text string) assistant.Outcome {
	s.t.Helper()
	return s.at(nil, text)
}

// sent asks, and returns the message that carried the question.
func (s *session) sent(location *workspace.Location, text string) string {
	s.t.Helper()
	s.at(location, text)
	return s.model.Last().Question()
}

func (s *session) fails(text string) error {
	s.t.Helper()
	_, err := s.try(s.t.Context(), assistant.Turn{Text: text})
	if err == nil {
		s.t.Fatalf("%q did not fail", text)
	}
	return err
}

func (s *session) line(name string, line int) *workspace.Location {
	at := workspace.Position{Line: line - 1}
	return &workspace.Location{URI: s.URI(name), Range: workspace.Range{Start: at, End: at}}
}

func (s *session) open(name, text string) {
	s.editor = s.editor.Open(workspace.Document{URI: s.URI(name), Text: text})
}

func (s *session) notices() (text string) {
	for _, event := range s.events {
		if event.Type == assistant.NoticeEvent {
			text += event.Text + "\n"
		}
	}
	return text
}

func (s *session) slices() []slice.Slice {
	for _, event := range s.events {
		if event.Type == assistant.ContextEvent {
			return event.Slices
		}
	}
	return nil
}

// stored is every byte that aiserve has written.
func (s *session) stored() string {
	s.assistant.Close()
	var all strings.Builder
	OK(s.t, filepath.WalkDir(s.Path("~/.local"), func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		all.Write(text)
		return err
	}))
	return all.String()
}
