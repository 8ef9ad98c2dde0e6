package notebook_test

import (
	"strings"
	"testing"

	"aiserve/assistant/workspace/notebook"
	. "aiserve/assistant/workspace/workspacetest"
)

const name = "a.ipynb"

const stored = `{
 "cells": [
  {
   "cell_type": "markdown",
   "metadata": {},
   "source": "# Sales\n\n%% [code]"
  },
  {
   "cell_type": "code",
   "metadata": {"tags": [1.50]},
   "outputs": [{"text": ["printed\n"], "source": "no source"}],
   "source": [
    "name = \"caf\u00e9\"\n",
    "# %% [code] cell 1\n",
    "print(name)\n"
   ]
  }
 ],
 "metadata": {"kernelspec": {"language": "Python"}},
 "nbformat": 4,
 "nbformat_minor": 4
}
`

const cells = `
# %% [markdown] cell 1
# # Sales
#
## %% [code]

# %% [code] cell 2
name = "café"
## %% [code] cell 1
print(name)
`

func script(t *testing.T, text string) string {
	t.Helper()
	script, err := notebook.Readable(name, text)
	OK(t, err)
	return script
}

func TestReadable(t *testing.T) {
	t.Run("a notebook", func(t *testing.T) {
		_, body, _ := strings.Cut(script(t, stored), "\n")
		Equal(t, body, cells)
		Equal(t, notebook.Language(name, script(t, stored)), "python")
	})
	t.Run("a buffer that is a script already", func(t *testing.T) {
		Equal(t, script(t, "# %%\nx = 1\n"), "# %%\nx = 1\n")
	})
	for title, text := range map[string]string{
		"a merge conflict": "<<<<<<< HEAD\n" + stored, "cut short": stored[:len(stored)-9], "format 3": `{"worksheets": [` + stored + `]}`,
	} {
		t.Run(title, func(t *testing.T) {
			_, err := notebook.Readable(name, text)
			Equal(t, err, notebook.ErrDamaged)
		})
	}
}

func TestStored(t *testing.T) {
	const added = "{\n   \"cell_type\": \"markdown\",\n   \"metadata\": {},\n   \"source\": [\n    \"New\"\n   ]\n  }"
	for title, c := range map[string]struct{ old, new, oldJSON, newJSON string }{
		"nothing":         {},
		"a line":          {"print(name)", `print("<é>")`, "print(name)", `print(\"<é>\")`},
		"a lone string":   {"Sales", "Costs", "Sales", "Costs"},
		"one more line":   {"print(name)\n", "print(name)\nx\n", `(name)\n"`, `(name)\n",` + "\n    \"x\\n\""},
		"a cell at first": {"# %% [markdown] cell 1", "# %% [markdown]\n# New\n# %% [markdown] cell 1", "[\n  {", "[\n  " + added + ",\n  {"},
		"a cell at last":  {"print(name)\n", "print(name)\n\n# %% [markdown]\nNew\n", "}\n ]", "},\n  " + added + "\n ]"},
	} {
		t.Run(title, func(t *testing.T) {
			got, err := notebook.Stored(name, stored, strings.Replace(script(t, stored), c.old, c.new, 1))
			OK(t, err)
			Equal(t, got, strings.Replace(stored, c.oldJSON, c.newJSON, 1))
		})
	}
	for title, marker := range map[string]string{"removed": "", "renumbered": "# %% [code] cell 3", "of another kind": "# %% [raw] cell 2"} {
		t.Run("a cell that is "+title, func(t *testing.T) {
			_, err := notebook.Stored(name, stored, strings.Replace(script(t, stored), "# %% [code] cell 2", marker, 1))
			if err == nil {
				t.Fatal("the script was taken")
			}
			Contains(t, err.Error(), `"# %% [code] cell 2" must stay`)
		})
	}
	t.Run("a new file", func(t *testing.T) {
		got, err := notebook.Stored(name, "", "x = 1\n# %% [markdown]\n# Done\n")
		OK(t, err)
		Contains(t, got, `"id": "`, "\n  }\n ],")
		Contains(t, script(t, got), "cell 1\nx = 1\n\n# %% [markdown] cell 2\n# Done\n")
	})
}

func TestOffsets(t *testing.T) {
	n, err := notebook.Parse(name, stored)
	OK(t, err)
	for selected, want := range map[string]string{
		`caf\u00e9`: "café", "Sales": "Sales", "printed": "", "    \"print(name)\\n\"\n": "print(name)\n", stored: cells[len("\n# %% [markdown] cell 1\n"):],
	} {
		start := strings.Index(stored, selected)
		from, to := n.Offsets(start, start+len(selected))
		Equal(t, n.Script()[from:to], want)
	}
}

func FuzzAnEditKeepsTheRest(f *testing.F) {
	f.Add(stored, "x", 40)
	f.Add(`{"cells":[{"cell_type":"raw","source":["a\r","\n\n"]},{"source":[],"cell_type":"code"}]}`, "# %% [code]\n\"", 38)
	f.Fuzz(func(t *testing.T, text, more string, at int) {
		n, _ := notebook.Parse(name, text)
		if n == nil {
			return
		}
		same, err := notebook.Stored(name, text, n.Script())
		OK(t, err)
		Equal(t, same, text)
		if from, to := n.Offsets(at, at); from != to || to > len(n.Script()) {
			t.Errorf("%d became %d-%d", at, from, to)
		}
		if edited, err := notebook.Stored(name, text, n.Script()+more); err == nil {
			if again, _ := notebook.Parse(name, edited); again == nil {
				t.Errorf("no longer a notebook: %s", edited)
			}
		}
	})
}
