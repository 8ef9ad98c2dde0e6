package tool

import (
	"testing"

	"aiserve/assistant/code/index"
	"aiserve/assistant/support/marker"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func envWith(t *testing.T, archive string) Env {
	files := new(index.Index)
	t.Cleanup(files.Close)
	return Env{Files: files.Peek(t.Context(), Make(t, archive).View()), Masker: redact.New(nil)}
}

// finished is what Finish says of a file's new text.
func finished(t *testing.T, name, before, after string) error {
	draft, err := envWith(t, "-- "+name+" --\n"+before).Draft(name)
	OK(t, err)
	draft.Text = after
	_, err = Finish(draft)
	return err
}

func TestEveryDialectOfJSONIsChecked(t *testing.T) {
	t.Parallel()
	const plain, commented, broken = "{\"a\": 1}\n", "// Why.\n{\"a\": \"//\", /* b */}\n", "// Why.\n{\"a\": 1 \"b\": 2}\n"
	for name, test := range map[string]struct {
		file, before, after string
		refused             bool
	}{
		"a notebook":                    {"a.ipynb", plain, `{"a": "print("x")"}`, true},
		"a new file":                    {"a.json", "", `{"a": 1`, true},
		"a comment in strict JSON":      {"package.json", plain, commented, true},
		"a first comment in a tsconfig": {"web/tsconfig.build.json", plain, commented, false},
		"in an editor's settings":       {".vscode/settings.json", plain, commented, false},
		"a broken tsconfig":             {"tsconfig.json", commented, broken, true},
		"broken JSONC":                  {"a.jsonc", plain, broken, true},
		"a file that had comments":      {"a.json", commented, "// More.\n" + commented, false},
		"which still may not break":     {"a.json", commented, broken, true},
		"one that was broken":           {"a.json", "{\"a\": {{x}}}\n", "{\"b\": {{x}}}\n", false},
		"one more line":                 {"a.jsonl", plain, plain + "\n" + plain, false},
		"a broken line":                 {"a.jsonl", plain, plain + "{\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Equal(t, IsDoubt(finished(t, test.file, test.before, test.after)), test.refused)
		})
	}
}

func TestAnElisionIsADoubtAndAMarkerIsNot(t *testing.T) {
	t.Parallel()
	err := finished(t, "a.py", "a()\nb()\nc()\n", "a()\n# etc\n")
	Equal(t, IsRemoval(err), true)
	Contains(t, err, "removes 2 lines (2 to 3) of a.py, where `# etc`")

	err = finished(t, "a.txt", "", marker.DroppedResult)
	Equal(t, IsDoubt(err), false)
	Contains(t, err, "marker")
}

func TestAFileIsFoundHoweverItsAccentsAreComposed(t *testing.T) {
	t.Parallel()
	env := envWith(t, "-- cafe\u0301/me\u0301nu.txt --\n-- \u00e9t\u00e9.txt --\n-- it’s.txt --\n-- .aiserveignore --\ncle\u0301.txt\n-- cle\u0301.txt --\n")
	for name, test := range map[string][2]string{
		"decomposed":         {"caf\u00e9/m\u00e9nu.txt", "cafe\u0301/me\u0301nu.txt"},
		"composed":           {"e\u0301te\u0301.txt", "\u00e9t\u00e9.txt"},
		"new, in its folder": {"caf\u00e9/new/a.txt", "cafe\u0301/new/a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			if env.Files.IsFile("\u0065\u0301te\u0301.txt") {
				t.Skip("this file system takes both spellings for one")
			}
			draft, err := env.Draft(test[0])
			OK(t, err)
			Equal(t, draft.Path, test[1])
		})
	}
	_, err := env.Draft("it's.txt")
	Contains(t, err, `it\u2019s.txt`)
	_, err = env.Draft("cl\u00e9.txt")
	Contains(t, err, ".aiserveignore")
}

func TestOneFileUnderTwoSpellingsIsOneDraft(t *testing.T) {
	t.Parallel()
	drafts, err := envWith(t, "-- a.txt --\none two\n").substituteAll([]replacement{{Path: "./a.txt", Old: "one", New: new("1")}, {Path: "a.txt", Old: "two", New: new("2")}})
	OK(t, err)
	Equal(t, len(drafts), 1)
	Equal(t, drafts[0].Text, "1 2\n")
}
