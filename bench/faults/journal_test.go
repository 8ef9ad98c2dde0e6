package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func (s *site) holds(name, text string) bool {
	data, _ := os.ReadFile(s.Path(name))
	return string(data) == text
}

func TestAnEditThatIsCutShortCanBeUndone(t *testing.T) {
	const files = 300
	for name, end := range map[string]func(*process){"by a kill": func(p *process) { p.kill() }, "by closing the editor": func(p *process) { p.leave() }} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			var edits []string
			for i := range files {
				s.Write(fmt.Sprintf("m/%03d.txt", i), "old\n")
				edits = append(edits, fmt.Sprintf(`{"path":"m/%03d.txt","old":"old","new":"new"}`, i))
			}
			s.model.Then(modeltest.Call("edit", `{"edits":[`+strings.Join(edits, ",")+`]}`))
			p := s.start()
			go func() { _, _ = p.chat(object{"text": "Go."}) }() // It fails when the process ends.
			Eventually(t, "the first writes", func() bool { return s.holds("m/002.txt", "new\n") })
			end(p)

			s.start().ask("", "/undo")
			written, err := filepath.Glob(filepath.Join(s.Path("m"), "*"))
			OK(t, err)
			Equal(t, len(written), files) // No draft is left.
			for i := range files {
				Equal(t, s.Read(fmt.Sprintf("m/%03d.txt", i)), "old\n")
			}
		})
	}
}

func TestACommandThatIsCutShortCanBeUndone(t *testing.T) {
	s := newSite(t)
	cart, price := s.Read("cart.go"), s.Read("price.go")
	p := s.start()
	go func() { _, _ = p.chat(object{"text": "/run rm cart.go; echo spoilt > price.go; sleep 60"}) }() // It fails when the process ends.
	Eventually(t, "the command's write", func() bool { return s.holds("price.go", "spoilt\n") })
	p.kill()
	s.start().ask("", "/undo")
	Equal(t, []string{s.Read("cart.go"), s.Read("price.go")}, []string{cart, price})
}

func TestTwoWindowsThatEditOneFileLoseNoEdit(t *testing.T) {
	s := newSite(t)
	second := newSite(t)
	second.Workspace, second.env["HOME"] = s.Workspace, s.Home
	sites, windows := []*site{s, second}, []*process{s.start(), second.start()}
	for round := range 150 {
		s.Write("shared.txt", "word0\n\n\nword1\n")
		var editing sync.WaitGroup
		for i, window := range windows {
			sites[i].model.Then(modeltest.Call("edit", fmt.Sprintf(`{"path":"shared.txt","old":"word%d","new":"edited%d"}`, i, i)))
			editing.Go(func() { _, _ = window.chat(object{"text": "Go."}) }) // A failure shows in the file.
		}
		editing.Wait()
		if got := s.Read("shared.txt"); got != "edited0\n\n\nedited1\n" {
			t.Fatalf("round %d left %q", round, got)
		}
	}
}
