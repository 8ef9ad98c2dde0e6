package assistant_test

import (
	"fmt"
	"strings"
	"testing"

	"aiserve/assistant/command"
	"aiserve/assistant/workspace"
	. "aiserve/assistant/workspace/workspacetest"
)

// functions is a Python file of three lines for each function. The last ends in "# last of NAME".
func functions(name string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "\ndef %s_%d(x):\n    return x + %d\n", name, i, i)
	}
	return strings.TrimSuffix(text.String(), "\n") + " # last of " + name + "\n"
}

func TestNamedCodeGoesWholeWhenItFits(t *testing.T) {
	withWindow := func(t *testing.T, window string) *user {
		s := start(t, "")
		s.env["AISERVE_CONTEXT_WINDOW"] = window
		s.Git("init", "-q")
		for _, name := range []string{"a", "b", "c"} {
			s.Write("lib/"+name+".py", functions(name, 500))
		}
		s.Git("add", ".")
		return s
	}
	for name, question := range map[string]string{
		"files": "Compare @a.py @b.py @c.py", "a folder": "Explain @lib/", "a diff": "Explain @staged", "a review": "/changes staged", "a commit": "/commit",
	} {
		t.Run(name, func(t *testing.T) {
			s := withWindow(t, "128000")
			_, _ = s.try(t.Context(), command.Message{Text: question}) // whether the commit is made does not matter
			Contains(t, s.model.Last().Question(), "last of a", "last of b", "last of c")
		})
	}
	t.Run("a selection", func(t *testing.T) {
		s := withWindow(t, "128000")
		all := workspace.Location{URI: s.URI("lib/a.py"), Range: workspace.Range{End: workspace.Position{Line: 1500}}}
		Contains(t, s.sent(&all, "Explain."), "last of a")
	})
	t.Run("a file that has changed since", func(t *testing.T) {
		s := withWindow(t, "128000")
		s.sent(nil, "Explain @a.py")
		s.Replace("lib/a.py", "last of a", "end of a")
		Contains(t, s.sent(nil, "And now?"), "end of a")
	})
	t.Run("a large file takes what a small one leaves", func(t *testing.T) {
		s := withWindow(t, "24000")
		s.Write("small.txt", "few words\n")
		Contains(t, s.sent(nil, "Compare @a.py @small.txt"), "last of a", "few words")
	})
	t.Run("not past the window", func(t *testing.T) {
		s := withWindow(t, "8000")
		Lacks(t, s.sent(nil, "Explain @a.py"), "last of a")
		Contains(t, s.notices(), "a larger window")
	})
	t.Run("not past a context_tokens that is set", func(t *testing.T) {
		s := withWindow(t, "128000")
		s.env["AISERVE_CONTEXT_TOKENS"] = "6000"
		Lacks(t, s.sent(nil, "Explain @a.py"), "last of a")
		Contains(t, s.notices(), "raise context_tokens")
	})
}
