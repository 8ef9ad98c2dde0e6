package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "aiserve/assistant/workspace/workspacetest"
)

// step is one thing that the model asks for. Its kind says which other fields count.
type step struct {
	kind        string // "search", "read", "edit" or "run"
	text        string // the regular expression to find in Go files, or the command
	path        string
	first, last int
	hunks       []hunk
	want        string // what the result must hold, which no call holds
}

// hunk replaces whole lines that occur once in their file.
type hunk struct{ before, after string }

func searchStep(expression, want string) step {
	return step{kind: "search", text: expression, want: want}
}

func readStep(path string, first, last int, want string) step {
	return step{kind: "read", path: path, first: first, last: last, want: want}
}

func editStep(path string, hunks ...hunk) step { return step{kind: "edit", path: path, hunks: hunks} }

func runStep(command, want string) step { return step{kind: "run", text: command, want: want} }

const (
	giteaModule   = "code.gitea.io/gitea@v1.26.0"
	giteaQuestion = "Add a function to modules/container that returns a set's elements in order, with a test. Use it wherever we sort the result of Values."

	setFile      = "modules/container/set.go"
	setTestFile  = "modules/container/set_test.go"
	layeredFile  = "modules/assetfs/layered.go"
	labelFile    = "models/issues/label.go"
	packagesFile = "routers/web/user/package.go"
)

// giteaTask answers giteaQuestion in 30 steps, with one mistake that a test run finds.
var giteaTask = []step{
	searchStep(`type Set\[`, "map[T]struct{}"),
	readStep(setFile, 1, 80, "Union constructs a new set"),
	searchStep(`\.Values\(\)`, "labelQueryParams.Values()"),
	searchStep(`func Sorted`, "cmp.Ordered](values S)"),
	readStep("modules/util/slice.go", 1, 80, "func KeysOfMap"),
	readStep(setTestFile, 1, 50, `SetOf("key6", "key7")`),
	runStep("go test -count=1 ./modules/container", "ok  \tcode.gitea.io/gitea/modules/container"),
	editStep(setFile,
		hunk{`import "maps"`, "import (\n\t\"cmp\"\n\t\"maps\"\n\t\"slices\"\n)"},
		hunk{"\treturn keys\n}", "\treturn keys\n}\n\n// Sorted gets a list of all elements in the set, in ascending order.\n" +
			"func Sorted[T cmp.Ordered](s Set[T]) []T {\n\tvalues := s.Values()\n\tslices.Sort(values)\n\treturn values\n}"}),
	editStep(setTestFile, hunk{
		"func TestSet(t *testing.T) {",
		"func TestSorted(t *testing.T) {\n\tassert.Equal(t, []int{1, 2, 3}, Sorted(SetOf(3, 1, 2)))\n}\n\nfunc TestSet(t *testing.T) {",
	}),
	runStep("go test -count=1 -v ./modules/container", "--- PASS: TestSorted"),
	searchStep(`sort\.Strings\(`, "sort.Strings(files)"),
	readStep(layeredFile, 130, 215, "func (l *LayeredFS) ListAllFiles"),
	editStep(layeredFile, hunk{
		"\t\t}\n\t}\n\tfiles := fileSet.Values()\n\tsort.Strings(files)\n\treturn files, nil",
		"\t\t}\n\t}\n\treturn container.Sorted(fileSet), nil",
	}),
	editStep(layeredFile, hunk{"\tfiles := fileSet.Values()\n\tsort.Strings(files)\n\treturn files, nil", "\treturn container.Sorted(fileSet), nil"}),
	runStep("go test -count=1 ./modules/assetfs", "imported and not used"),
	readStep(layeredFile, 1, 40, "github.com/fsnotify/fsnotify"),
	editStep(layeredFile, hunk{"\t\"slices\"\n\t\"sort\"", "\t\"slices\""}),
	runStep("go test -count=1 ./modules/assetfs", "ok  \tcode.gitea.io/gitea/modules/assetfs"),
	searchStep(`slices\.Sort\(`, "slices.Sort(labelQuerySliceStrings)"),
	readStep(labelFile, 1, 180, "avoid the crawlers"),
	editStep(labelFile, hunk{
		"\tlabelQuerySliceStrings := labelQueryParams.Values()\n" +
			"\tslices.Sort(labelQuerySliceStrings) // the sort is still needed because the underlying map of Set doesn't guarantee order",
		"\tlabelQuerySliceStrings := container.Sorted(labelQueryParams)",
	}),
	editStep(labelFile, hunk{"\t\"slices\"\n\t\"strconv\"", "\t\"strconv\""}),
	searchStep(`util\.Sorted\(`, "util.Sorted(groups.Values())"),
	readStep(packagesFile, 200, 295, "groups := make(container.Set[string])"),
	editStep(packagesFile,
		sortedPageData("Branches", "Repositories", "Architectures"), sortedPageData("Repositories", "Architectures"),
		sortedPageData("Distributions", "Components", "Architectures"), sortedPageData("Groups", "Architectures")),
	searchStep(`container\.Sorted\(`, "container.Sorted(distributions)"),
	readStep(packagesFile, 220, 290, "container.Sorted(groups)"),
	runStep("gofmt -l "+strings.Join([]string{setFile, setTestFile, layeredFile, labelFile, packagesFile}, " ")+" | wc -l | sed 's/$/ to format/'", "0 to format"),
	searchStep(`Sorted\(\w+\.Values\(\)\)|func Sorted`, "func Sorted[T cmp.Ordered]"),
	runStep("git diff --stat", "5 files changed"),
}

// sortedPageData rewrites a block of packagesFile that puts sorted sets into the page's data.
func sortedPageData(keys ...string) hunk {
	before, after := "\t\t}\n", "\t\t}\n"
	for _, key := range keys {
		start, set := "\n\t\tctx.Data[\""+key+"\"] = ", strings.ToLower(key)
		before += start + "util.Sorted(" + set + ".Values())"
		after += start + "container.Sorted(" + set + ")"
	}
	return hunk{before, after}
}

// patch is an edit in the format of the peers' apply_patch tools.
func (s step) patch() string {
	patch := "*** Begin Patch\n*** Update File: " + s.path + "\n"
	for _, h := range s.hunks {
		patch += "@@\n"
		before, after := strings.Split(h.before, "\n"), strings.Split(h.after, "\n")
		for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
			patch += " " + before[0] + "\n"
			before, after = before[1:], after[1:]
		}
		for _, line := range before {
			patch += "-" + line + "\n"
		}
		for _, line := range after {
			patch += "+" + line + "\n"
		}
	}
	return patch + "*** End Patch\n"
}

// doWithoutAgent makes the task's edits and runs its commands. It returns the time of the commands,
// which no agent can avoid.
func doWithoutAgent(b *testing.B, root string, env []string) (commands time.Duration) {
	for _, s := range giteaTask {
		switch s.kind {
		case "edit":
			path := filepath.Join(root, s.path)
			text := strings.Join(linesOf(b, path), "\n")
			for _, h := range s.hunks {
				Equal(b, strings.Count(text, h.before), 1)
				text = strings.Replace(text, h.before, h.after, 1)
			}
			OK(b, os.WriteFile(path, []byte(text), 0o600))
		case "run":
			command, started := exec.Command("bash", "-c", s.text), time.Now()
			command.Dir, command.Env = root, env
			output, _ := command.CombinedOutput() // one of them is meant to fail
			commands += time.Since(started)
			Contains(b, string(output), s.want)
		}
	}
	return commands
}
