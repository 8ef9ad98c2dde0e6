package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/llm/model/modeltest"
	"aiserve/assistant/support/marker"
	. "aiserve/assistant/workspace/workspacetest"
)

const (
	wholePayment  = "def pay(order):\n    check(order)\n    reserve(order)\n    charge(order)\n    ship(order)\n    return order\n"
	elidedPayment = "def pay(order):\n    check(order, True)\n    # 原有代码\n    return order\n"
	guardedView   = "@login_required\ndef admin(user):\n    return user.name\n"
	bareView      = "def admin(user):\n    return user.title\n"

	writeWorkflow = `-- write.yaml --
steps:
  - {type: ai_call, prompt: be strict, var: reply}
  - {type: extract_code, from: '{{ reply }}', var: code}
  - {type: write_file, path: a.py, content: '{{ code }}'}
`
	editWorkflow = "-- edit.yaml --\nsteps:\n  - type: edit\n    path: a.py\n    prompt: "
)

func pythonReply(code string) modeltest.Script {
	return modeltest.Code("python", strings.TrimSuffix(code, "\n"))
}

func TestAnElisionIsPutToTheUserInAnyMode(t *testing.T) {
	t.Parallel()
	reply, call := pythonReply(elidedPayment), modeltest.Call("edit", replacements("a.py", wholePayment, elidedPayment))
	for name, test := range map[string]struct {
		earlier, message string
		scripts          []modeltest.Script
	}{
		"a rewrite":          {"", "/edit be strict", []modeltest.Script{reply, reply, reply}},
		"the tool":           {"", "Be strict.", []modeltest.Script{call, call, call}},
		"a workflow":         {"", "/workflow edit.yaml", []modeltest.Script{reply, reply, reply}},
		"a workflow's write": {"", "/workflow write.yaml", []modeltest.Script{reply}},
		"/apply":             {"How?", "/apply", []modeltest.Script{reply}},
		"/write":             {"How?", "/write a.py", []modeltest.Script{reply}},
	} {
		for answer, want := range map[string]string{"Apply": elidedPayment, "Discard": wholePayment} {
			t.Run(name+" "+answer, func(t *testing.T) {
				t.Parallel()
				s := start(t, "-- a.py --\n$0"+wholePayment+writeWorkflow+editWorkflow+"be strict\n", test.scripts...)
				s.ask("/mode accept-edits")
				if test.earlier != "" {
					s.at(s.Marked, test.earlier)
				}
				s.beforeApproval = func() {
					if strings.Contains(s.asked[len(s.asked)-1], "Apply the edit") {
						s.choices = []string{answer}
					}
				}
				_, _ = s.try(t.Context(), command.Message{Text: test.message, Location: s.Marked}) // a workflow fails if its edit is discarded
				Contains(t, s.asked, "removes 3 lines (3 to 5) of a.py", "# 原有代码")
				Equal(t, s.Read("a.py"), want)
			})
		}
	}
}

func TestAKeptElisionIsAskedAboutAgain(t *testing.T) {
	t.Parallel()
	s := start(t, "-- a.py --\n$0"+wholePayment, pythonReply(elidedPayment))
	s.ask("/mode accept-edits")
	s.at(s.Marked, "How?")
	s.choices = []string{"Discard", "Discard"}
	s.ask("/apply")
	s.ask("/apply")
	Contains(t, s.asked, "removes 3 lines")
	Equal(t, s.Read("a.py"), wholePayment)
}

func TestARepairedElisionNeedsNoApproval(t *testing.T) {
	t.Parallel()
	strict := strings.Replace(wholePayment, "check(order)", "check(order, True)", 1)
	s := start(t, "-- a.py --\n$0"+wholePayment, pythonReply(elidedPayment), pythonReply(strict))
	s.ask("/mode accept-edits")
	s.at(s.Marked, "/edit be strict")
	Equal(t, s.asked, nil)
	Equal(t, s.Read("a.py"), strict)
}

func TestTheUsersWordsDecideWhetherADecoratorGoes(t *testing.T) {
	t.Parallel()
	for instruction, kept := range map[string]string{"use the title": "@login_required\n", "use the title and drop login_required": ""} {
		for name, messages := range map[string][]string{
			"a rewrite": {"/edit " + instruction}, "/apply": {instruction, "/apply"}, "/write": {instruction, "/write a.py"}, "a workflow": {"/workflow edit.yaml"},
		} {
			t.Run(name+" "+instruction, func(t *testing.T) {
				t.Parallel()
				s := start(t, "-- a.py --\n$0"+guardedView+editWorkflow+instruction+"\n", pythonReply(bareView))
				for _, message := range messages {
					s.at(s.Marked, message)
				}
				Equal(t, s.Read("a.py"), kept+bareView)
				Equal(t, strings.Contains(s.notices(), "left out: login_required"), kept != "")
			})
		}
	}
}

func TestAMarkerIsNeverSaved(t *testing.T) {
	t.Parallel()
	call := modeltest.Call("create", `{"path":"copy.txt","content":"`+marker.DroppedResult+`"}`)
	s := start(t, "", call, call, call)
	s.ask("Copy it.")
	Contains(t, s.model.Last().Question(), "aiserve's marker")
	Equal(t, s.asked, nil)
	Equal(t, s.View().IsFile("copy.txt"), false)
}

func TestAFileIsReadHoweverItsNameIsComposed(t *testing.T) {
	t.Parallel()
	s := start(t, "-- cafe\u0301.txt --\nespresso\n", modeltest.Call("read_file", "{\"path\":\"caf\u00e9.txt\"}"))
	Contains(t, s.sent(nil, "Read it."), "espresso")
}
