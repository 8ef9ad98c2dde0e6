package assistant_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/gate/edit"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

var (
	cases     = flag.Int("cases", 200, "how many cases each property test tries")
	firstCase = flag.Int("first-case", 0, "the seed of the first case")
)

// The user types only characters that occur once, so each can be looked for afterwards.
const firstTyped = 0x1F300

func byUser(r rune) bool { return r >= firstTyped }

// skeleton is text without the user's characters and line breaks.
func skeleton(text string) string {
	return strings.Map(func(r rune) rune {
		if byUser(r) || r == '\r' || r == '\n' {
			return -1
		}
		return r
	}, text)
}

type typist struct {
	*user
	random *rand.Rand
	ending string
	typed  int
}

func (u *typist) mayType() {
	for u.random.IntN(3) == 0 {
		text := u.buffer("a.txt")
		at := u.editor.Encoding.Offset(text, workspace.Position{Line: u.random.IntN(strings.Count(text, "\n") + 1), Character: u.random.IntN(6)})
		keys := string(rune(firstTyped+u.typed)) + []string{"", "", u.ending}[u.random.IntN(3)]
		u.splice(u.URI("a.txt"), edit.Splice{Start: at, End: at, Text: keys})
		u.typed++
	}
}

// reply changes, drops and adds lines of old, but keeps what the user had typed there.
func (u *typist) reply(old string) (code string) {
	for line := range strings.Lines(strings.TrimRight(workspace.Decode(old), "\n") + "\n") {
		switch choice := u.random.IntN(5); {
		case choice == 0 && !strings.ContainsFunc(line, byUser):
		case choice == 1:
			code += "é" + line
		case choice == 2:
			code += line + []string{"new", "same", "}"}[u.random.IntN(3)] + "\n"
		default:
			code += line
		}
	}
	return code
}

func (u *typist) check(seed int) {
	text := u.buffer("a.txt")
	for i := range u.typed {
		if strings.Count(text, string(rune(firstTyped+i))) != 1 {
			u.t.Fatalf("seed %d: typed character %d was lost or doubled in %q", seed, i, text)
		}
	}
	if bare := strings.ReplaceAll(text, u.ending, ""); strings.ContainsAny(bare, "\r\n") {
		u.t.Fatalf("seed %d: line endings are mixed in %q", seed, text)
	}
}

func TestNoTypedCharacterIsLostAndUndoInvertsApply(t *testing.T) {
	t.Parallel()
	s, counts := start(t, "-- a.txt --\n"), map[string]int{}
	s.env["AISERVE_TOOLS"] = "false"
	for seed := *firstCase; seed < *firstCase+*cases; seed++ {
		u := &typist{user: s, random: rand.New(rand.NewPCG(uint64(seed), 1)), ending: []string{"\n", "\r\n"}[seed%2]}
		text := ""
		for range 3 + u.random.IntN(16) {
			text += []string{"same", "}", "中é", fmt.Sprint("line", len(text))}[u.random.IntN(4)] + u.ending
		}
		s.conversation, s.choices = "", [][]string{nil, nil, nil, {""}, {"Choose hunks", "Apply", "Skip"}}[u.random.IntN(5)]
		s.model.Forget()
		text += []string{"", "end"}[u.random.IntN(2)]
		s.open("a.txt", text)
		u.mayType()

		lines := strings.Count(s.buffer("a.txt"), "\n")
		first := u.random.IntN(lines)
		where := workspace.Range{Start: workspace.Position{Line: first}, End: workspace.Position{Line: first + 1 + u.random.IntN(lines+1-first)}}
		start, end := s.editor.Encoding.Offsets(s.buffer("a.txt"), where)
		old := s.buffer("a.txt")[start:end]
		if strings.TrimSpace(old) == "" {
			continue
		}
		s.model.Then(func(w *modeltest.Writer) {
			u.mayType()
			modeltest.Code("", u.reply(old))(w)
		})
		var before string
		s.beforeApproval, s.beforeApply = u.mayType, func() {
			u.mayType()
			before = s.buffer("a.txt")
		}
		s.at(&workspace.Location{URI: s.URI("a.txt"), Range: where}, "/edit change it")
		u.check(seed)
		if !strings.Contains(s.notices(), "Changed a.txt") {
			counts["refused"]++
			Equal(t, skeleton(s.buffer("a.txt")), skeleton(text))
			continue
		}

		applied, edited, typed := before, s.buffer("a.txt"), u.typed
		u.mayType()
		if _, err := s.try(t.Context(), command.Message{Text: "/undo"}); err != nil && u.typed == typed {
			t.Fatalf("seed %d: %v", seed, err)
		} else if u.check(seed); err != nil {
			counts["undo refused"]++
		} else if counts["undone"]++; u.typed == typed && s.buffer("a.txt") != applied || skeleton(s.buffer("a.txt")) != skeleton(applied) {
			t.Fatalf("seed %d: undo gave\n%q\nand before the edit it was\n%q\nand after it\n%q", seed, s.buffer("a.txt"), applied, edited)
		}
	}
	t.Log(counts)
	if counts["undone"] < *cases/5 || counts["refused"] == 0 || counts["undo refused"] == 0 {
		t.Errorf("the cases do not cover every outcome: %v", counts)
	}
}
