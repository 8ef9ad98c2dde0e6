package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestAMechanicalTaskGetsNoCodeForItsWords(t *testing.T) {
	t.Parallel()
	const archive = shop + "-- review.go --\npackage shop\n\n// Reviewed adds a comment line to the total of a file, and renames the sum.\nfunc Reviewed() { println(\"canary\") }\n"
	for task, sent := range map[string]string{
		"Add the comment line '// Reviewed in 2027.' to every Go file, one at a time.": "review.go",
		"Move review.go to the folder sum.":                                            "cart.go",
		"Rename the function Total to Sum, and commit.":                                "func Total(",
	} {
		t.Run(task, func(t *testing.T) {
			t.Parallel()
			question := start(t, archive).sent(nil, task)
			Contains(t, question, sent)
			Lacks(t, question, "canary")
		})
	}
	for _, task := range []string{"Add a way to mark all files as reviewed", "Why is a comment line added to every file?", "Rename Missing to Reviewed"} {
		t.Run(task, func(t *testing.T) {
			t.Parallel()
			Contains(t, start(t, archive).sent(nil, task), "canary")
		})
	}
}

func TestATaskThatNamesAFolderGetsNoWeakMatchesFromElsewhere(t *testing.T) {
	t.Parallel()
	const archive = `-- lib/sets/set.go --
package sets

// Values lists the elements of a set in any order.
func Values(set map[int]bool) (elements []int) { return nil }
-- web/menu.go --
package web

func draw(order int) { println("canary", order) }
`
	Contains(t, start(t, archive).sent(nil, "Sort the elements of the sets in order"), "func Values(", "canary")
	question := start(t, archive).sent(nil, "Sort the elements of lib/sets in order")
	Contains(t, question, "func Values(")
	Lacks(t, question, "canary")
}

func TestOnlySmallTalkGoesWithoutTheMap(t *testing.T) {
	t.Parallel()
	s := start(t, shop)
	for message, wantsMap := range map[string]bool{"Hi there!": false, "谢谢": false, "Hi, what is this?": true, "?": true} {
		s.conversation = ""
		Equal(t, strings.Contains(s.sent(nil, message), "cart.go"), wantsMap)
	}
}

func TestTheModelsOwnEditIsNotSentBackToIt(t *testing.T) {
	t.Parallel()
	edited := func(t *testing.T) *user {
		s := start(t, shop)
		s.model.Then(modeltest.Call("edit", replacements("cart.go", "sum := 0", "sum := 1")), modeltest.Call("edit", replacements("cart.go", "sum := 1", "sum := 2\n\tsum++")))
		s.at(s.line("cart.go", 7), "Start at three.")
		return s
	}
	t.Run("alone", func(t *testing.T) {
		t.Parallel()
		s := edited(t)
		before := s.model.Last().Prompt()
		Lacks(t, s.sent(nil, "Thanks."), "return sum")
		Equal(t, s.model.Last().Prompt()[:len(before)], before)
	})
	t.Run("with one of the user's", func(t *testing.T) {
		t.Parallel()
		s := edited(t)
		s.Replace("cart.go", "return sum", "return -sum")
		Contains(t, s.sent(nil, "Thanks."), "sum++", "return -sum")
	})
}

func TestANameIsFoundInTheLibraryThatTheQuestionNames(t *testing.T) {
	t.Parallel()
	const archive = "-- .venv/pyvenv.cfg --\n-- .venv/lib/python3.12/site-packages/ferry/__init__.py --\ndef set_sail(wanted): ...\n"
	for _, code := range []string{"from ferry import set_sail\n", "import ferry\nferry.set_sail(1)\n"} {
		s := start(t, archive+"-- a.py --\n"+code)
		Lacks(t, s.sent(nil, "Where do we call set_sail?"), "wanted")
		Contains(t, s.sent(nil, "In the installed ferry, what does set_sail take?"), "def set_sail(wanted)")
	}
}
