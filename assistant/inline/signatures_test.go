package inline

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/code/index"
	"aiserve/assistant/llm/model"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

// typist asks for the signatures of one document as it changes.
type typist struct {
	*Workspace
	code   index.Index
	cache  signatureCache
	editor workspace.Editor
	uri    string
	budget int
}

func newTypist(t *testing.T, name string, budget int) *typist {
	p := &typist{Workspace: Make(t, library), budget: budget}
	t.Cleanup(p.code.Close)
	Eventually(t, "the index", func() bool { p.code.Snapshot(t.Context(), p.View()); return p.code.Status().Ready })
	p.uri = p.URI(name)
	p.editor = p.Editor().Open(workspace.Document{URI: p.uri})
	return p
}

// keystroke sets the document's text, in which | is the cursor.
func (p *typist) keystroke(text string) keystroke {
	before, after, _ := strings.Cut(text, "|")
	p.editor = p.editor.Change(p.uri, 0, []workspace.Change{{Text: before + after}})
	view := workspace.NewView(p.editor, p.Root, p.Home, nil)
	return keystroke{&p.code, view, redact.New(nil), p.budget, p.editor.Document(p.uri), before, after}
}

// gap refreshes with no time limit, so that the machine's speed does not matter.
func (p *typist) gap(t *testing.T, text string) model.Gap {
	at := p.keystroke(text)
	p.cache.refresh(t.Context(), at)
	gap := model.Gap{Before: at.before}
	p.cache.addTo(t.Context(), &gap, at)
	return gap
}

const library = `-- store.go --
package shop

type Store struct{}

func (s *Store) Insert(id int) error { return nil }
-- log.go --
package shop

type Logger struct{}

func (l *Logger) Flush(password string) {}

func logger() *Logger { return nil }
-- lib.py --
def first(): pass
`

const save = "package shop\n\nfunc save(s *Store) {\n\t%s\n}\n\nfunc other() {}\n"

func TestWhichTypingKeepsTheSignatures(t *testing.T) {
	const python, callback = "import lib\n\ndef run():\n    a = 1\n    %s\n\ndef other(): pass\n", "test('a', () => {\n  %s\n})\n"
	for name, c := range map[string]struct {
		file, frame, then string
		kept              bool
	}{
		"more lines":             {"a.go", save, "if s != nil {\n\t\tlogger().|", true},
		"a new function":         {"a.go", save, "}\n\nfunc next() {\n\t|", false},
		"an indented body":       {"a.py", python, "if a:\n        lib.|", true},
		"an empty indented body": {"a.py", "class A:\n    def run(self):\n        %s\n", "a = 1\n        b|", true},
		"a new indented body":    {"a.py", python, "pass\ndef next():\n    |", false},
		"code in no function":    {"a.ts", callback, "a()\n  b(|", true},
		"far on in no function":  {"a.ts", callback, strings.Repeat("a()\n  ", 30) + "|", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTypist(t, c.file, 1000)
			p.gap(t, fmt.Sprintf(c.frame, "|"))
			first := p.cache.latest.Load().Signatures
			p.gap(t, fmt.Sprintf(c.frame, c.then))
			Equal(t, p.cache.latest.Load().Signatures == first, c.kept)
		})
	}
}

func TestMembersThatTheSignaturesLackGoAboveTheCursor(t *testing.T) {
	p := newTypist(t, "a.go", 40)
	first := p.gap(t, fmt.Sprintf(save, "|"))
	Lacks(t, fmt.Sprint(first.Files), "Flush")
	then := p.gap(t, fmt.Sprintf(save, "logger().|"))
	Equal(t, fmt.Sprint(then.Files), fmt.Sprint(first.Files))
	Contains(t, then.Before, "{\n\t// func (l *Logger) Flush(password string)\n\tlogger().")
}

func TestSignaturesFollowTheirFiles(t *testing.T) {
	p, text := newTypist(t, "a.go", 1000), fmt.Sprintf(save, "|")
	Contains(t, fmt.Sprint(p.gap(t, text).Files), "Insert(id int)")
	p.Replace("store.go", "id int", "id string")
	Contains(t, fmt.Sprint(p.gap(t, text).Files), "Insert(id string)")

	p.Write(".gitignore", "store.go\n")
	var gap model.Gap
	p.cache.addTo(t.Context(), &gap, p.keystroke(text)) // before any refresh
	Lacks(t, fmt.Sprint(gap.Files), "Insert")
	Lacks(t, fmt.Sprint(p.gap(t, text).Files), "Insert")
}
