package assistant_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aiserve/assistant"
	"aiserve/assistant/config"
	"aiserve/assistant/model/modeltest"
	"aiserve/assistant/slice"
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

// session is one user with one conversation, over the real stack and a scripted model.
type session struct {
	*Workspace
	t            *testing.T
	model        *modeltest.Server
	env          map[string]string
	assistant    *assistant.Assistant
	editor       workspace.Editor
	conversation string
	events       []assistant.Event // of the last turn
	onEvent      func(assistant.Event)
}

func start(t *testing.T, archive string, scripts ...modeltest.Script) *session {
	s := &session{Workspace: Make(t, archive), t: t, model: modeltest.New(t, scripts...)}
	s.env = map[string]string{"HOME": s.Home, "AISERVE_BASE_URL": s.model.URL, "AISERVE_MODEL": "scripted"}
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

func (s *session) try(ctx context.Context, turn assistant.Turn) (assistant.Outcome, error) {
	s.events, turn.Editor, turn.Conversation = nil, s.editor, s.conversation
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
