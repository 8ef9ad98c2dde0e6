package assistant_test

import (
	"strings"
	"testing"

	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

const salesNotebook = `{
 "cells": [
  {
   "cell_type": "code",
   "metadata": {},
   "outputs": [{"output_type": "stream", "text": ["canary total\n"]}],
   "source": [
    "%matplotlib inline\n",
    "def monthly_total(rows):\n",
    "    return sum(rows[\"net\"])"
   ]
  }
 ],
 "metadata": {},
 "nbformat": 4,
 "nbformat_minor": 4
}
`

func withNotebook(t *testing.T) *user { return start(t, "-- sales.ipynb --\n"+salesNotebook) }

func TestANotebookIsReadWithoutItsOutputs(t *testing.T) {
	const source = `sum(rows["net"])`
	for name, read := range map[string]func(s *user){
		"a mention":                func(s *user) { s.ask("Explain @sales.ipynb") },
		"a folder":                 func(s *user) { s.ask("Explain @./") },
		"a question":               func(s *user) { s.ask("Where is the monthly total?") },
		"a selection":              func(s *user) { s.at(s.line("sales.ipynb", 9), "Explain.") },
		"a selection of an output": func(s *user) { s.open("sales.ipynb", salesNotebook+"\n"); s.at(s.line("sales.ipynb", 5), "Explain.") },
		"a diff":                   func(s *user) { s.Git("init", "-q"); s.Git("add", "."); s.ask("Explain @staged") },
		"read_file":                func(s *user) { s.use("read_file", `{"path": "sales.ipynb"}`) },
		"search":                   func(s *user) { s.use("search", `{"query": "\\[\"net\"]|y total", "regex": true}`) },
	} {
		t.Run(name, func(t *testing.T) {
			s := withNotebook(t)
			read(s)
			Contains(t, s.model.Last().Prompt(), source)
			Lacks(t, s.model.Traffic(), "canary")
		})
	}
	t.Run("outline", func(t *testing.T) {
		Contains(t, withNotebook(t).use("outline", `{"path": "sales.ipynb"}`)[0], "5: def monthly_total")
	})
	t.Run("a damaged one", func(t *testing.T) {
		s := withNotebook(t)
		s.Write("sales.ipynb", "<<<<<<< HEAD\n"+salesNotebook)
		Lacks(t, s.sent(nil, "Explain @sales.ipynb"), "canary")
		Contains(t, s.notices(), "not a valid notebook")
	})
}

func TestANotebookIsEditedByCell(t *testing.T) {
	edited := strings.Replace(salesNotebook, "net", "gross", 1)
	const call = `{"edits": [{"path": "sales.ipynb", "old": "rows[\"net\"]", "new": "rows[\"gross\"]"}]}`
	t.Run("by the tool, and undone after a run", func(t *testing.T) {
		s := withNotebook(t)
		s.use("edit", call)
		Equal(t, s.Read("sales.ipynb"), edited)
		Contains(t, s.diffs(), "\n+    return sum(rows[\"gross\"])\n")
		Lacks(t, s.sent(nil, "Thanks."), "canary", "have changed since")
		s.Replace("sales.ipynb", "canary", "newer")
		s.ask("/undo")
		Equal(t, s.Read("sales.ipynb"), strings.Replace(salesNotebook, "canary", "newer", 1))
	})
	t.Run("with its line endings", func(t *testing.T) {
		s := withNotebook(t)
		s.Write("sales.ipynb", "\uFEFF"+strings.ReplaceAll(salesNotebook, "\n", "\r\n"))
		s.use("edit", call)
		Equal(t, s.Read("sales.ipynb"), "\uFEFF"+strings.ReplaceAll(edited, "\n", "\r\n"))
	})
	t.Run("at a selection in its buffer", func(t *testing.T) {
		s := withNotebook(t)
		s.open("sales.ipynb", salesNotebook)
		s.model.Then(modeltest.Code("python", "def monthly_total(rows):\n    return sum(rows[\"gross\"])"))
		s.at(s.line("sales.ipynb", 9), "/edit Use the gross.")
		Equal(t, s.buffer("sales.ipynb"), edited)
		Lacks(t, s.model.Traffic(), "canary")
	})
	t.Run("a new cell with a magic", func(t *testing.T) {
		s := withNotebook(t)
		s.use("edit", `{"edits": [{"path": "sales.ipynb", "old": "\"net\"])", "new": "\"net\"])\n\n# %% [code]\n!pip install pandas"}]}`)
		Contains(t, s.Read("sales.ipynb"), "canary", "\"outputs\": [],\n   \"source\": [\n    \"!pip install pandas\"\n")
	})
}
