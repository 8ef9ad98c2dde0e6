package assistant_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	newTotal    = "// Total adds up.\nfunc Total(items []Item) int {\n\tsum := 1\n\tfor _, it := range items {\n\t\tsum += Discounted(it)\n\t}\n\treturn sum\n}"
	brokenTotal = "func Total(items []Item) int {\n\tfor _, it := range items\n\t\tsum += 1\n\t}\n}"
)

// editing has cart.go open, and returns what it holds before and after newTotal.
func editing(t *testing.T, scripts ...modeltest.Script) (s *user, before, after string) {
	s = start(t, shop, scripts...)
	before = s.Read("cart.go")
	s.open("cart.go", before)
	return s, before, strings.Replace(before, "sum := 0", "sum := 1", 1)
}

func (s *user) diffs() (diffs string) {
	for _, shown := range all[event.Edit](s) {
		diffs += shown.Diff
	}
	return diffs
}

func TestAnEditGoesToTheBufferOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	s, before, after := editing(t, modeltest.Code("go", newTotal))
	s.step("dismissed", func(t *testing.T) {
		s.choices = []string{""}
		s.beforeApproval = func() { Contains(t, s.diffs(), "--- a/cart.go", "-\tsum := 0\n+\tsum := 1\n") }
		s.at(s.Marked, "/edit start at one")
		Equal(t, s.buffer("cart.go"), before)
	})

	s.step("applied after a restart", func(t *testing.T) {
		s.restart()
		s.ask("/apply")
		Equal(t, []string{s.buffer("cart.go"), s.Read("cart.go")}, []string{after, before})
		Contains(t, s.sent(nil, "So?"), "was not applied", "The edit was applied", "sum := 1")
	})
}

func TestWithNoEditorAnEditGoesToTheDiskAndKeepsWhatItDidNotTouch(t *testing.T) {
	t.Parallel()
	s := start(t, shop, modeltest.Code("go", newTotal))
	raw := "\uFEFF" + strings.ReplaceAll(s.Read("cart.go"), "\n", "\r\n") + "// mixed\n// no end"
	s.Write("cart.go", raw)
	OK(t, os.Chmod(s.Path("cart.go"), 0o751))
	s.at(s.Marked, "/refactor")
	Equal(t, s.Read("cart.go"), strings.Replace(raw, "sum := 0", "sum := 1", 1))
	info, _ := os.Stat(s.Path("cart.go"))
	Equal(t, info.Mode().Perm(), 0o751)
	left, _ := os.ReadDir(s.Root)
	Equal(t, len(left), 3)
}

func TestTypingElsewhereIsMergedAtEveryMoment(t *testing.T) {
	t.Parallel()
	s, _, after := editing(t)
	s.model.Then(func(w *modeltest.Writer) {
		s.typeBefore("cart.go", "// Total", "var a = 1\n\n")
		modeltest.Code("go", newTotal)(w)
	})
	s.beforeApproval = func() { s.typeBefore("cart.go", "\n}\n\nfunc Print", " // b") }
	s.beforeApply = func() { s.beforeApply = nil; s.typeBefore("cart.go", "func Print", "// c\n") }
	s.at(s.Marked, "/edit start at one")
	Equal(t, s.buffer("cart.go"), strings.NewReplacer("// Total", "var a = 1\n\n// Total", "return sum", "return sum // b", "func Print", "// c\nfunc Print").Replace(after))
}

func TestAMovingTargetIsRefusedAndTheProposalIsKept(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		move   func(s *user)
		notice string
	}{
		"the same line": {func(s *user) { s.typeBefore("cart.go", "0\n", "77") }, "has changed at line 7"},
		"renamed": {func(s *user) {
			s.editor = s.Editor()
			OK(s.t, os.Rename(s.Path("cart.go"), s.Path("moved.go")))
		}, "moved or deleted"},
		"now a link": {func(s *user) {
			s.editor = s.Editor()
			OK(s.t, os.Rename(s.Path("cart.go"), s.Path("moved.go")))
			s.Link("cart.go", "moved.go")
		}, "become a link"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, before, after := editing(t, modeltest.Code("go", newTotal))
			s.beforeApproval = func() { test.move(s) }
			s.at(s.Marked, "/edit start at one")
			Contains(t, s.notices(), test.notice, "kept for /apply")

			s.beforeApproval = nil
			_ = os.Remove(s.Path("cart.go"))
			s.open("cart.go", before)
			s.ask("/apply")
			Equal(t, s.buffer("cart.go"), after)
		})
	}
}

func TestAnEditNeverRevertsWhatACommandWroteUnderAnOpenFile(t *testing.T) {
	t.Parallel()
	s, _, after := editing(t, modeltest.Code("go", newTotal))
	s.beforeApproval = func() { s.Replace("cart.go", "package shop", "package store") }
	s.at(s.Marked, "/edit start at one")
	Equal(t, s.buffer("cart.go"), strings.Replace(after, "package shop", "package store", 1))
}

func TestOnlyACompletePayloadIsApplied(t *testing.T) {
	t.Parallel()
	for notice, scripts := range map[string][]modeltest.Script{
		"cut off":             {func(w *modeltest.Writer) { w.Text("```go\n" + newTotal + "\n```"); w.Finish("length") }},
		"interrupted":         {func(w *modeltest.Writer) { w.Text("```go\n" + newTotal + "\n```") }},
		"no code block":       {modeltest.Say("I cannot do that.")},
		"/apply applies it":   {modeltest.Code("go", brokenTotal), modeltest.Code("go", brokenTotal), modeltest.Code("go", brokenTotal)},
		"stands for no known": {modeltest.Code("go", strings.Replace(newTotal, "1", "MASKED_0123456789", 1)), modeltest.Say("No.")},
	} {
		t.Run(notice, func(t *testing.T) {
			t.Parallel()
			s, before, _ := editing(t, scripts...)
			s.at(s.Marked, "/edit start at one")
			Contains(t, s.notices(), notice)
			Equal(t, []any{s.buffer("cart.go"), len(s.model.Requests()), len(s.asked)}, []any{before, len(scripts), 0})
		})
	}
}

func TestABrokenEditIsRepairedAndOldErrorsAreNotHeldAgainstIt(t *testing.T) {
	t.Parallel()
	s, _, after := editing(t, modeltest.Code("go", brokenTotal), modeltest.Say("<think>```go\nx\n```</think>```go\n"+newTotal+"\n```"))
	s.typeBefore("cart.go", "func Print", "var x = = 1\n\n")
	s.at(s.Marked, "/fix")
	Contains(t, s.model.Last().Question(), "adds a syntax error to cart.go")
	Equal(t, s.buffer("cart.go"), strings.Replace(after, "func Print", "var x = = 1\n\nfunc Print", 1))
}

func TestAMaskedValueIsRestoredAndSurvivesUndoAfterARestart(t *testing.T) {
	t.Parallel()
	original := "def headers():\n    return {\"token\": \"" + token + "\"}\n"
	s := start(t, "-- a.py --\n$0"+original)
	s.step("an edit that keeps the secret", func(t *testing.T) {
		s.model.Then(func(w *modeltest.Writer) {
			_, rest, _ := strings.Cut(s.model.Last().Question(), `"token": "`)
			modeltest.Code("python", "def headers():\n    return {\"auth\": \""+rest[:len("MASKED_0123456789")]+"\"}")(w)
		}, modeltest.Code("python", "def headers():\n    return {}"))
		s.at(s.Marked, "/edit rename the key")
		Equal(t, s.Read("a.py"), strings.Replace(original, `"token"`, `"auth"`, 1))
		Lacks(t, s.diffs(), token)
		s.restart()
		s.ask("/undo")
		Equal(t, s.Read("a.py"), original)
	})

	s.step("an edit that removes it", func(t *testing.T) {
		s.ask("/mode accept-edits")
		s.at(s.Marked, "/edit drop it")
		Contains(t, s.asked, "removes a secret")
		s.restart()
		s.ask("/undo")
		Equal(t, s.Read("a.py"), original)
		Lacks(t, s.model.Traffic()+s.stored(), token)
	})
}

func TestUndoTakesBackOnlyWhatAiserveDid(t *testing.T) {
	t.Parallel()
	s, before, _ := editing(t, modeltest.Code("go", newTotal), modeltest.Code("go", "package shop\n\nfunc TestTotal(t *testing.T) {}"))
	s.at(s.Marked, "/edit start at one")
	s.at(s.Marked, "/test")
	Contains(t, s.Read("cart_test.go"), "TestTotal")
	s.typeBefore("cart.go", "package", "// Typed later.\n")

	s.step("a created file goes only if it is unchanged", func(t *testing.T) {
		created := s.Read("cart_test.go")
		s.Write("cart_test.go", created+"// mine\n")
		Contains(t, s.fails("/undo"), "cart_test.go has changed")
		s.Write("cart_test.go", created)
		s.ask("/undo")
		Equal(t, s.View().IsFile("cart_test.go"), false)
	})

	s.step("an edit is undone from another conversation", func(t *testing.T) {
		first := s.conversation
		s.restart()
		s.conversation = ""
		s.ask("/undo")
		Equal(t, s.buffer("cart.go"), "// Typed later.\n"+before)
		s.conversation = first
		Contains(t, s.ask("/undo").Text, "no edit to take back")
		Contains(t, s.sent(nil, "So?"), "I have undone your edit to cart.go")
	})
}

func replacements(triples ...string) string {
	var edits []string
	for i := 0; i < len(triples); i += 3 {
		edits = append(edits, fmt.Sprintf(`{"path":%q,"old":%q,"new":%q}`, triples[i], triples[i+1], triples[i+2]))
	}
	return `{"edits":[` + strings.Join(edits, ",") + `]}`
}

func TestASetLandsWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	both := replacements("cart.go", "sum := 0", "sum := 1", "price.go", "9 / 10", "1 / 2")
	s, before, after := editing(t, modeltest.Call("edit", replacements("cart.go", "sum := 0", "sum := 1", "price.go", "absent", "x")))
	s.step("one edit does not match", func(t *testing.T) {
		s.ask("Go.")
		Contains(t, s.model.Last().Question(), "price.go: the text to replace is not in the file")
	})

	s.step("one file is read-only", func(t *testing.T) {
		OK(t, os.Chmod(s.Path("price.go"), 0o444))
		s.model.Then(modeltest.Call("edit", both))
		s.ask("Go.")
		Contains(t, s.model.Last().Question(), "not applied", "read-only")
		Equal(t, s.buffer("cart.go"), before)
	})

	s.step("both apply", func(t *testing.T) {
		OK(t, os.Chmod(s.Path("price.go"), 0o644))
		s.ask("/apply")
		Equal(t, s.buffer("cart.go"), after)
		Contains(t, s.Read("price.go"), "1 / 2")
	})
}

func TestSingleFilesAndHunksCanBeAccepted(t *testing.T) {
	t.Parallel()
	three := replacements("cart.go", "package shop", "package store", "cart.go", "Println", "Print", "price.go", "9 / 10", "1 / 2")
	s, before, _ := editing(t, modeltest.Call("edit", three))
	s.step("hunks", func(t *testing.T) {
		s.choices = []string{"Choose hunks", "Skip", "Apply", ""}
		s.ask("Go.")
		Equal(t, s.buffer("cart.go"), strings.Replace(before, "Println", "Print", 1))
		Contains(t, s.model.Last().Question(), "accepted only this part", "+func Print")
		Lacks(t, s.model.Last().Question()+s.Read("price.go"), "1 / 2")
	})

	s.step("files", func(t *testing.T) {
		s.ask("/undo")
		s.model.Then(modeltest.Call("edit", three))
		s.choices = []string{"Choose files", "Skip", "Apply"}
		s.ask("Go.")
		Equal(t, s.buffer("cart.go"), before)
		Contains(t, s.Read("price.go"), "1 / 2")
	})
}

func TestCodeBlocksOfAnAnswer(t *testing.T) {
	t.Parallel()
	reply := modeltest.Say("```go\n" + strings.TrimPrefix(newTotal, "// Total adds up.\n") + "\n```\nand\n```sh\ngo vet\n```\n")
	s, _, after := editing(t, reply, reply)
	s.step("apply", func(t *testing.T) {
		s.at(s.Marked, "How could it start at one?")
		s.ask("/apply")
		Equal(t, s.buffer("cart.go"), after)
	})

	s.ask("/write scripts/my check.sh 2")
	Equal(t, s.Read("scripts/my check.sh"), "go vet\n")
	for command, want := range map[string]string{
		"/write ../out.go": "outside the workspace", "/write .env": "secrets", "/write .aiserve/config.toml": "own settings", "/write x 3": "no complete code block 3",
	} {
		s.step(command, func(t *testing.T) {
			Contains(t, s.fails(command), want)
		})
	}

	s.step("apply after the code has changed", func(t *testing.T) {
		s.at(s.Marked, "Again?")
		s.typeBefore("cart.go", "\treturn sum", "\tsum++\n")
		Contains(t, s.fails("/apply"), "Total has changed since the model saw it")
	})
}

func TestAnUnsavedNewDocumentIsEditedInItsBuffer(t *testing.T) {
	t.Parallel()
	s := start(t, "", modeltest.Code("python", "x = 2"))
	s.editor = s.editor.Open(workspace.Document{URI: "untitled:1", LanguageID: "python", Text: "x = 1\n"})
	s.at(&workspace.Location{URI: "untitled:1"}, "/edit two")
	Equal(t, s.now().Document("untitled:1").Text, "x = 2\n")
}

func TestWhatCannotBeRewrittenIsRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	s := start(t, "-- big.txt --\n$0"+strings.Repeat("many words on a line\n", 2000)+"$1")
	s.model.SetWindow(4096)
	_, err := s.try(t.Context(), command.Message{Text: "/edit shorten", Location: s.Marked})
	Contains(t, err, "too many for this model to rewrite")
	Contains(t, s.fails("/edit anything"), "no cursor or selection")
	Contains(t, s.fails("/edit"), "what to change")
	Equal(t, len(s.model.Requests()), 0)
}

func TestNewTestsGoWhereTheProjectKeepsItsOwn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ others, want string }{
		"no tests yet":              {"", "src/shop/test_cart.py"},
		"its own, in a test folder": {"tests/shop/test_cart.py tests/test_other.py", "tests/shop/test_cart.py"},
		"others, in a test folder":  {"tests/test_other.py", "tests/test_cart.py"},
		"others, beside the code":   {"tests/test_other.py src/shop/test_price.py", "src/shop/test_cart.py"},
		"a namesake of other code":  {"tests/admin/test_cart.py", "src/shop/test_cart.py"},
		"tests in another language": {"tests/page.test.js", "src/shop/test_cart.py"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "-- src/shop/cart.py --\ndef total():\n    return $01\n", modeltest.Code("python", "def test_total():\n    assert total() == 1"))
			for other := range strings.FieldsSeq(c.others) {
				s.Write(other, "\n")
			}
			s.at(s.Marked, "/test")
			Contains(t, s.Read(c.want), "test_total")
		})
	}
}
