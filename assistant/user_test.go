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
	"aiserve/assistant/command"
	"aiserve/assistant/config"
	"aiserve/assistant/event"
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
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) // The settings of whoever runs the tests must not reach a commit.
	m.Run()
}

// user is one person with one conversation, over the real stack and a scripted model.
type user struct {
	*Workspace
	t                           *testing.T
	model                       *modeltest.Server
	env                         map[string]string
	assistant                   *assistant.Assistant
	editor                      workspace.Editor
	conversation                string
	events                      []event.Event // of the last turn
	choices                     []string      // the user's next answers; with none, the first choice
	asked                       []string      // in the last turn
	beforeApproval, beforeApply func()
	mu                          sync.Mutex // for editor, which a script may type in
	onEvent                     func(event.Event)
}

func start(t *testing.T, archive string, scripts ...modeltest.Script) *user {
	s := &user{Workspace: Make(t, archive), t: t, model: modeltest.New(t, scripts...)}
	s.env = map[string]string{"HOME": s.Home, "AISERVE_BASE_URL": s.model.URL, "AISERVE_MODEL": "scripted", "AISERVE_LOCAL_SERVERS": s.model.URL, "AISERVE_ANSWER_CACHE": "false"}
	s.editor = s.Editor()
	s.restart()
	t.Cleanup(func() { s.assistant.Close() })
	return s
}

func (s *user) step(name string, run func(*testing.T)) { s.Step(&s.t, name, run) }

func (s *user) restart() {
	if s.assistant != nil {
		s.assistant.Close()
	}
	s.assistant = assistant.New(config.Sources{Getenv: func(name string) string { return s.env[name] }})
}

func (s *user) Emit(e event.Event) {
	s.events = append(s.events, e)
	if s.onEvent != nil {
		s.onEvent(e)
	}
}

func (s *user) Approve(_ context.Context, approval event.Approval) event.Decision {
	s.asked = append(s.asked, fmt.Sprintf("{%s %v}", approval.Question, approval.Labels()))
	if s.beforeApproval != nil {
		s.beforeApproval()
	}
	if len(s.choices) == 0 {
		return event.Decision{Choice: event.Yes}
	}
	label := s.choices[0]
	s.choices = s.choices[1:]
	return event.Decision{Choice: approval.ChoiceFor(label)}
}

func (s *user) Apply(_ context.Context, document *workspace.Document, text string) error {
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

func (s *user) now() workspace.Editor {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.editor
}

func (s *user) buffer(name string) string { return s.now().Document(s.URI(name)).Text }

// splice goes by positions, as the wire does.
func (s *user) splice(uri string, splice edit.Splice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	document := s.editor.Document(uri)
	where := s.editor.Encoding.Range(document.Text, splice.Start, splice.End)
	s.editor = s.editor.Change(uri, document.Version+1, []workspace.Change{{Range: &where, Text: splice.Text}})
}

// typeBefore inserts text in a buffer, before the first place that holds mark.
func (s *user) typeBefore(name, mark, text string) {
	at := strings.Index(s.buffer(name), mark)
	s.splice(s.URI(name), edit.Splice{Start: at, End: at, Text: text})
}

func (s *user) try(ctx context.Context, message command.Message) (assistant.Outcome, error) {
	return s.tryAs(ctx, s, message)
}

func (s *user) tryAs(ctx context.Context, host event.Host, message command.Message) (assistant.Outcome, error) {
	s.events, s.asked = nil, nil
	outcome, err := s.assistant.Run(ctx, assistant.Turn{Message: message, Conversation: s.conversation, Editor: s.now(), Now: s.now}, host)
	s.conversation = outcome.Conversation
	return outcome, err
}

func (s *user) at(location *workspace.Location, text string) assistant.Outcome {
	s.t.Helper()
	outcome, err := s.try(s.t.Context(), command.Message{Text: text, Location: location})
	OK(s.t, err)
	return outcome
}

func (s *user) ask(text string) assistant.Outcome {
	s.t.Helper()
	return s.at(nil, text)
}

// sent asks, and returns the message that carried the question.
func (s *user) sent(location *workspace.Location, text string) string {
	s.t.Helper()
	s.at(location, text)
	return s.model.Last().Question()
}

func (s *user) fails(text string) error {
	s.t.Helper()
	_, err := s.try(s.t.Context(), command.Message{Text: text})
	if err == nil {
		s.t.Fatalf("%q did not fail", text)
	}
	return err
}

func (s *user) line(name string, line int) *workspace.Location {
	at := workspace.Position{Line: line - 1}
	return &workspace.Location{URI: s.URI(name), Range: workspace.Range{Start: at, End: at}}
}

func (s *user) open(name, text string) {
	s.editor = s.editor.Open(workspace.Document{URI: s.URI(name), Text: text})
}

// all returns the last turn's events of one type.
func all[E event.Event](s *user) (found []E) {
	for _, each := range s.events {
		if typed, ok := each.(E); ok {
			found = append(found, typed)
		}
	}
	return found
}

// last returns the last turn's latest event of one type, or an empty one.
func last[E event.Event](s *user) (found E) {
	for _, found = range all[E](s) {
		continue
	}
	return found
}

func (s *user) notices() (text string) {
	for _, notice := range all[event.Notice](s) {
		text += notice.Text + "\n"
	}
	return text
}

func (s *user) slices() []slice.Slice {
	return append(all[event.Context](s), event.Context{})[0].Slices
}

// stored is every byte that aiserve has written, apart from the journal, which may hold secrets.
func (s *user) stored() string {
	s.assistant.Close()
	var all strings.Builder
	OK(s.t, filepath.WalkDir(s.Path("~/.local"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "journal" {
			return fs.SkipDir
		}
		text, _ := os.ReadFile(path)
		all.Write(text)
		return err
	}))
	return all.String()
}
