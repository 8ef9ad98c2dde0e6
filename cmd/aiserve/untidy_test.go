package main

import (
	"os"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestCodeLeavesOutADraftInUnopenedReasoning(t *testing.T) {
	t.Parallel()
	stdout, _ := newShell(t, modeltest.Say("```js\nwrong()\n```\n</think>\n```js\nright()\n```")).run(0, "ask", "--code", "x")
	Equal(t, stdout, "right()\n")
}

func TestCommitPrintsTheMessageAloneAndNoWordsForTheModel(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("Hm.\n</think>\nHere is the commit message:\n\n\"Add a cart\""))
	s.env = append(s.env, "PATH="+os.Getenv("PATH"))
	s.Git("init", "-q")
	s.Git("add", "sub/cart.go")
	stdout, stderr := s.run(1, "commit")
	Equal(t, stdout, "Add a cart\n")
	Contains(t, stderr, "nobody to ask")
	Lacks(t, stderr, "do what you can")
}

func TestAnExampleOfACallChangesNothingWhenNobodyCanBeAsked(t *testing.T) {
	t.Parallel()
	s := newShell(t, modeltest.Say("For example:\n\n"+`<tool_call>{"name":"create","arguments":{"path":"a.js","content":"x()\n"}}</tool_call>`))
	s.run(4, "ask", "--mode", "accept-edits", "How?")
	Equal(t, []bool{s.View().IsFile("a.js"), s.View().IsFile("sub/a.js")}, []bool{false, false})
	Contains(t, s.model.Last().Question(), "reply with the call alone")
}
