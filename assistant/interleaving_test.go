package assistant_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"aiserve/assistant/command"
	"aiserve/assistant/event"
	"aiserve/assistant/llm/model/modeltest"
	. "aiserve/assistant/workspace/workspacetest"
)

// scenario is one turn of edits and commands, during which the user types and aiserve may die.
// The user types in the open file a.txt, and in closed files between turns.
type scenario struct {
	*typist
	closed []string // the closed files that the model may still edit
	edits  int
}

func (c *scenario) reset() {
	entries, _ := os.ReadDir(c.Root)
	for _, entry := range entries {
		OK(c.t, os.RemoveAll(c.Path(entry.Name())))
	}
	c.closed = []string{"0.txt", "b.txt", "sub/c.txt"} // One is written before the buffer, and two after it.
	for _, name := range append(c.closed, "a.txt") {
		c.Write(name, "first\n1\n2\n3\nsecond\n4\n5\n6\nthird\n")
	}
	c.open("a.txt", c.Read("a.txt"))
	c.conversation = ""
	c.model.Forget()
}

func (c *scenario) nextCall() []string {
	if len(c.closed) > 0 && c.random.IntN(12) == 0 {
		at := c.random.IntN(len(c.closed))
		lines := []string{"echo more >> %s", "sed -i s/5/five/ %s", "chmod 700 %s", "cp %s copy", "rm %s", "mkdir -p x/y && mv %s x/y/"}
		choice := c.random.IntN(len(lines))
		line := fmt.Sprintf(lines[choice], c.closed[at])
		if choice >= 4 {
			c.closed = slices.Delete(c.closed, at, at+1)
		}
		return []string{"run", callRun(line)}
	}
	word := []string{"first", "second", "third"}[c.edits]
	c.edits++
	triples := []string{fmt.Sprint("new/", word), "", word}[:3*c.random.IntN(2)]
	for _, name := range append(slices.Clip(c.closed), "a.txt") {
		if c.random.IntN(2) == 0 {
			triples = append(triples, name, word, strings.ToUpper(word)+"\nadded")
		}
	}
	return []string{"edit", replacements(triples...)}
}

// run sends a message. The user types at each pause, and aiserve may die at any event.
func (c *scenario) run(text string) (died bool) {
	left := c.random.IntN(250) // A turn has far fewer events, so most turns survive.
	countDown := func(step int) {
		left -= step
		if left < 0 {
			runtime.Goexit()
		}
	}
	c.onEvent = func(e event.Event) {
		if _, isStart := e.(event.Start); !isStart {
			countDown(1)
		}
	}
	c.beforeApproval, c.beforeApply = c.mayType, func() {
		countDown(15)
		c.mayType()
	}
	return c.dieDuring(text)
}

// files is the workspace, with the buffer in the place of its file.
func (c *scenario) files() map[string]string {
	files := c.tree()
	files["a.txt"] = c.buffer("a.txt")
	return files
}

func skeletons(files map[string]string) map[string]string {
	files = maps.Clone(files)
	for name, text := range files {
		files[name] = skeleton(text)
	}
	return files
}

func (c *scenario) checkTyping(seed int) {
	all := fmt.Sprint(c.files())
	for i := range c.typed {
		if strings.Count(all, string(rune(firstTyped+i))) != 1 {
			c.t.Fatalf("seed %d: typed character %d was lost or doubled in %q", seed, i, all)
		}
	}
}

// keptEarlierVersion reports whether a file was written after a kill, and its version from before the command is in the folder that a notice names.
func (c *scenario) keptEarlierVersion(notices string) bool {
	match := earlierVersionNotice.FindStringSubmatch(notices)
	if match == nil {
		return false
	}
	earlier, err := os.ReadFile(filepath.Join(match[2], match[1]))
	return err == nil && strings.Contains(string(earlier), "1\n2\n3\n")
}

func TestNoWorkIsLostAmongEditsCommandsKillsAndUndo(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	const casesPerWorkspace = 250 // A long run would otherwise pile up more conversations than anybody has.
	counts, end := map[string]int{}, *firstCase+*cases
	for first := *firstCase; first < end; first += casesPerWorkspace {
		t.Run(fmt.Sprint("from seed ", first), func(t *testing.T) { runScenarios(t, first, min(first+casesPerWorkspace, end), counts) })
	}
	t.Log(counts)
	if counts["checked"]-counts["undo refused"] < *cases/2 || len(counts) < 5 {
		t.Errorf("the cases do not cover every outcome: %v", counts)
	}
}

func runScenarios(t *testing.T, first, end int, counts map[string]int) {
	s := start(t, "")
	for seed := first; seed < end; seed++ {
		c := &scenario{typist: &typist{user: s, random: rand.New(rand.NewPCG(uint64(seed), 2)), ending: "\n"}}
		c.reset()
		original := c.files()
		var calls []string
		for range 1 + c.random.IntN(3) {
			calls = append(calls, c.nextCall()...)
		}
		s.model.Then(modeltest.Call(calls...))
		if c.run("Go.") {
			counts["killed"]++
			time.Sleep(clockTick) // Nobody types in the very moment of a kill.
		}
		if slices.Contains(calls, "run") {
			counts["with a command"]++
		}
		if len(c.closed) > 0 && c.random.IntN(3) == 0 {
			c.Write(c.closed[0], string(rune(firstTyped+c.typed))+"\n"+c.Read(c.closed[0]))
			c.typed++
		}
		c.checkTyping(seed)
		if maps.Equal(skeletons(c.files()), skeletons(original)) {
			continue // An undo would reach an earlier case's turn.
		}

		if c.run("/undo turn") {
			counts["undo killed"]++
		}
		notices := s.notices()
		if before := c.files(); !maps.Equal(skeletons(before), skeletons(original)) {
			_, err := s.try(t.Context(), command.Message{Text: "/undo turn"})
			switch {
			case c.keptEarlierVersion(notices + s.notices()):
				counts["earlier version kept"]++
			case err == nil && !maps.Equal(skeletons(c.files()), skeletons(original)):
				t.Fatalf("seed %d: after %q, undo gave\n%q", seed, calls, c.files())
			case err != nil && (c.typed == 0 || !maps.Equal(c.files(), before)):
				t.Fatalf("seed %d: after %q, undo failed with %v, and left\n%q", seed, calls, err, c.files())
			case err != nil:
				counts["undo refused"]++
			}
		}
		c.checkTyping(seed)
		counts["checked"]++
	}
}
