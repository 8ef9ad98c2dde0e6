package tool

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"aiserve/assistant/code/index"
	"aiserve/assistant/workspace"
	"aiserve/assistant/workspace/redact"
	. "aiserve/assistant/workspace/workspacetest"
)

func TestReadingToolsSayWhatTheySkipped(t *testing.T) {
	t.Parallel()
	w := Make(t, `-- .gitignore --
lib/
-- web/lib/util.ts --
export function tracked() {}
-- .circleci/config.yml --
image: pinned
-- keys/.env --
A=canary
-- app.py --
def unused(): pass
-- page.html --
{{ unused() }}
-- genuine.txt --
`+"\uFFFD\n")
	w.Commit(".")
	w.Write("web/lib/built.js", "canary")
	w.Write(".cache/x.py", "def cached(): pass\n")
	w.Write("node_modules/x/y.js", "dependency")
	w.Write("logo.png", "\x00")
	w.Write("old.py", "def size(): return 'Gr\xf6\xdfe'\n")
	w.Write("wide.txt", "\xfe\xff\x00w\x00i\x00d\x00e")
	w.Write("huge.log", strings.Repeat("line\n", 2000))
	OK(t, os.Truncate(w.Path("huge.log"), workspace.MaxFileBytes+1))
	w.Link("alias.py", "app.py")
	var files index.Index
	t.Cleanup(files.Close)

	for name, c := range map[string]struct {
		tool, arguments string
		want            []string
		notices         int
	}{
		"a tracked file under a pattern": {"search", `{"query": "tracked"}`, []string{"web/lib/util.ts:1"}, 0},
		"its declaration":                {"definition", `{"symbol": "tracked"}`, []string{"web/lib/util.ts:1"}, 0},
		"its folder":                     {"list_dir", `{"path": "web/lib"}`, []string{"util.ts", "1 withheld path (git ignores it)"}, 0},
		"a tracked hidden folder":        {"search", `{"query": "pinned"}`, []string{".circleci/config.yml:1"}, 0},
		"nothing": {"search", `{"query": "canary"}`, []string{
			"Nothing was found", ".cache (", "node_modules (", "logo.png (", "huge.log (it is larger", "alias.py (", "hold secrets", "git ignores it",
		}, 0},
		"a skipped folder, by its path": {"search", `{"query": "dependency", "path": "node_modules"}`, []string{"y.js:1"}, 0},
		"a missing folder":              {"search", `{"query": "a", "path": "nowhere"}`, []string{"does not exist"}, 0},
		"a binary, by its path":         {"search", `{"query": "a", "path": "logo.png"}`, []string{"binary file"}, 0},
		"a folder of secrets":           {"list_dir", `{"path": "keys"}`, []string{"nothing that can be listed", "1 withheld path"}, 0},
		"a declaration out of sight":    {"definition", `{"symbol": "cached"}`, []string{"Not searched", ".cache ("}, 0},
		"a use in a template":           {"references", `{"symbol": "unused"}`, []string{"No use could be confirmed", "page.html"}, 0},
		"an outline of no language":     {"outline", `{"path": "genuine.txt"}`, []string{"no language"}, 0},
		"UTF-16":                        {"search", `{"query": "wide"}`, []string{"wide.txt:1"}, 0},
		"a word that Latin-1 hides":     {"search", `{"query": "Größe"}`, []string{"old.py (it is not UTF-8"}, 0},
		"a hit in Latin-1":              {"search", `{"query": "size"}`, []string{"old.py is not UTF-8"}, 1},
		"reading Latin-1":               {"read_file", `{"path": "old.py"}`, []string{"old.py is not UTF-8"}, 1},
		"reading U+FFFD itself":         {"read_file", `{"path": "genuine.txt"}`, []string{"\uFFFD"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			tools := Builtin()
			tool := tools[slices.IndexFunc(tools, func(each Tool) bool { return each.Name == c.tool })]
			env := Env{Files: files.Snapshot(t.Context(), w.View()), Masker: redact.New(nil), Limit: 2000}
			plan, err := tool.Prepare(t.Context(), env, c.arguments)
			result := fmt.Sprint(plan.Result, err)
			Contains(t, result, c.want...)
			Lacks(t, result, "canary", ".env", "built.js")
			Equal(t, len(plan.Notices), c.notices)
		})
	}
}

func TestSearchGivesItsTotal(t *testing.T) {
	t.Parallel()
	w := Make(t, "-- few.txt --\nrare\n")
	for i := range 100 {
		w.Write(fmt.Sprintf("notes/%02d.txt", i), strings.Repeat("common\n", 9))
	}
	w.Write("z.txt", strings.Repeat("common\n", 600))
	for arguments, want := range map[string]string{
		`{"query": "common"}`:                  `1500 hits in 101 files, the most in z.txt (600), notes/00.txt (9)`,
		`{"query": "common", "path": "notes"}`: `900 hits in 100 files`,
		`{"query": "common", "path": "z.txt"}`: `600 hits in 1 file. To get any that are not shown, narrow the query or read the file.`,
	} {
		plan, err := prepare(t, w.View(), "search", arguments)
		OK(t, err)
		Contains(t, plan.Result, want)
	}
	plan, err := prepare(t, w.View(), "search", `{"query": "rare"}`)
	OK(t, err)
	Lacks(t, plan.Result, "1 hit")
}
